#!/usr/bin/env bash
# The main job beside gzip -dc, and each stage alone.
# PEER='command' times another tool too, with the trace's path as its last word.
# SCALES='10' leaves out the largest input, which takes minutes to make.
# shellcheck source=scripts/bench/common.bash
source "$(dirname "$0")/common.bash"

# compare LABEL TRACE [OPTION]...: the runs alternate, so that a busy moment slows both alike.
compare() {
    local report run ours theirs
    printf -v report '%q ' tl-report -o "$scratch/report.xlsx" "${@:3}" "$2"
    for ((run = 0; run < ${RUNS:-5}; run++)); do
        echo "$(seconds "$report") $(seconds "gzip -dc ${2@Q}")"
    done >"$scratch/times"
    ours=$(cut -d' ' -f1 "$scratch/times" | middle)
    theirs=$(cut -d' ' -f2 "$scratch/times" | middle)
    row "$1" "$ours" "$theirs" "$(ratio "$ours" "$theirs")" "$(peak "$report")" \
        ${PEER:+"$(RUNS=1 median "$PEER ${2@Q}")"}
}

# stage LABEL INPUT COMMAND
stage() {
    local command="$3 ${2@Q}" time bytes
    time=$(median "$command")
    bytes=$(gzip -dcf "$2" | wc -c)
    row "$1" "$time" "$(ratio "$bytes" 1e6)" "$(ratio "$bytes" "${time}e6")" "$(peak "$command")"
}

row 'tl-report' seconds 'gzip -dc' ratio 'peak MB' ${PEER:+peer}
compare x1 "$(base_trace)"
for scale in ${SCALES:-10 100}; do
    compare "x$scale" "$(scaled "$scale")"
done
compare 'x10 with call stacks' "$(scaled 10)" --include-call-stack
for name in recsys-train b200-eager nccl-train; do
    [[ -f $traces/pytorch/$name.json.gz ]] && compare "$name" "$traces/pytorch/$name.json.gz"
done

echo
row 'each stage alone, on x10' seconds 'MB in' MB/s 'peak MB'
tl-parse "$(scaled 10)" | tee "$scratch/events.tl" | tl-tree | tee "$scratch/tree.tl" |
    tl-perf -o "$scratch/sheets.tl"
stage tl-parse "$(scaled 10)" tl-parse
stage 'tl-parse --threads 1' "$(scaled 10)" 'tl-parse --threads 1'
stage tl-tree "$scratch/events.tl" tl-tree
stage tl-perf "$scratch/tree.tl" tl-perf
stage tl-xlsx "$scratch/sheets.tl" "tl-xlsx -o ${scratch@Q}/report.xlsx"
