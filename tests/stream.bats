#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr.
# shellcheck disable=SC2016 # Programs for awk and other shells are in single quotes.
# Pipelines with grep and awk in them, and streams that were edited or cut off.

load helpers
load kineto

# refused LINE WORDS: tl-perf fails on standard input, naming the line and the remedy.
refused() {
    run -1 --separate-stderr tl-perf
    contains "$stderr" "standard input:$1: "
    contains "$stderr" "$2"
    [[ $output != *'#end'* ]]
}

@test "grep -v asks what there would be without collectives" {
    tl-parse "$SAMPLE" | grep -v nccl | tl-tree | tl-perf >s.tl
    same "$(cell gpu_timeline total_comm_time 'time ms' <s.tl)" 0.0
    same "$(cell gpu_timeline computation_time 'time ms' <s.tl)" 32.189
}

@test "kernel lines alone, with no headers, are a stream" {
    same "$(tl-parse "$SAMPLE" | grep ^kernel | busy)" 51.458219
    same "$(tl-tree "$SAMPLE" | grep ^kernel | busy)" 51.458219
}

@test "awk sums time by kernel, under mawk and gawk" {
    for awk in mawk gawk; do
        same "$(tl-parse "$SAMPLE" | "$awk" -F'\t' '$1=="kernel" {t[$9]+=$8} END {for (k in t) print t[k], k}' | sort -gr | sed -n 1p)" \
            '34615.9 ncclDevKernel_AllReduce_Sum_bf16_RING_LL'
    done
}

@test "a tree closes up where lines are cut from it" {
    tl-parse --frames "$SAMPLE" | tl-tree | grep -v ^py >cut.tl
    same "$(tl-perf cut.tl | rows)" "$(tl-perf "$SAMPLE" | rows)"
    same "$(tl-tree cut.tl | parents)" "$(tl-tree "$SAMPLE" | parents)"
    same "$(small_trace | tl-tree | grep -v ^api | tl-perf | columns ops_summary name total_direct_kernel_time_sum | xargs)" \
        'aten::mm|30.0 aten::relu|12.0'
}

@test "a model in awk reaches the workbook, under mawk and gawk" {
    cat >my-model.awk <<'END'
BEGIN { FS = OFS = "\t"; CONVFMT = OFMT = "%.17g" }
$9 == "aten::relu" { $0 = $0 OFS "category=mine" OFS "family=Mine" OFS "flops=" 3e9 OFS "moved=1048576" OFS "param.n=7" }
{ print }
END
    for awk in mawk gawk; do
        small_trace | tl-parse | tl-tree | "$awk" -f my-model.awk | tl-perf | tl-xlsx -o r.xlsx
        tl-parse r.xlsx >back.tl
        same "$(columns Mine name 'param: n' <back.tl)" 'aten::relu|7'
        near "$(cell Mine aten::relu 'TFLOPS/s_mean' <back.tl)" 250
        near "$(cell ops_summary_by_category mine total_direct_kernel_time_ms <back.tl)" 0.012
    done
}

@test "a saved tree gives the same report as its trace" {
    tl-parse "$SAMPLE" | tl-tree | gzip >t.tl.gz
    tl-perf t.tl.gz | cmp - <(tl-perf "$SAMPLE")
}

@test "awk and cut take one sheet with its header, under mawk and gawk" {
    for awk in mawk gawk; do
        same "$(small_trace | tl-perf | "$awk" -F'\t' '$2=="GEMM"' | cut -f3-6)" \
            "$(tabs <<<$'name|param: M|param: N|param: K\naten::mm|32|16|64')"
    done
}

@test "a blank after the last tag changes no figure" {
    tl-parse "$SAMPLE" >clean.tl
    awk -F'\t' '{ print $0 (/^#/ || NF > 9 ? " " : "") }' clean.tl >blanks.tl
    same "$(tl-perf blanks.tl | grep ^row)" "$(tl-perf clean.tl | grep ^row)"
}

@test "CRLF, blank lines, a byte order mark, sorting and missing headers change no figure" {
    figures() { tl-perf | columns ops_summary name Count total_direct_kernel_time_sum; }
    tl-parse "$SAMPLE" >events.tl
    tl-tree events.tl >tree.tl
    local wanted
    wanted=$(figures <tree.tl)
    for file in events.tl tree.tl; do
        same "$(sed 's/$/\r/' "$file" | figures)" "$wanted"
        same "$({ printf '\xef\xbb\xbf\n' && sed G "$file"; } | figures)" "$wanted"
        same "$(LC_ALL=C sort "$file" | figures)" "$wanted"
        same "$(sort -t$'\t' -k8,8gr "$file" | figures)" "$wanted"
        same "$(shuf --random-source="$SAMPLE" "$file" | figures)" "$wanted"
        same "$(grep -v '^#' "$file" | figures)" "$wanted"
    done
}

@test "the slips of awk are named, with their line and remedy" {
    tl-parse "$SAMPLE" | grep ^kernel >kernels.tl
    for awk in mawk gawk; do
        refused 1 'BEGIN {FS=OFS="\t"}' < <("$awk" -F'\t' '{ $8 *= 2 } 1' kernels.tl)
        refused 3 'CONVFMT' < <("$awk" -F'\t' -v OFS='\t' 'NR == 3 { $7 += 0.5 } 1' kernels.tl)
    done
    refused 1 'BEGIN {FS=OFS="\t"}' < <(tl-parse "$SAMPLE" | expand)
}

@test "cut fields and repeated lines are named, with their line and remedy" {
    small_trace | tl-parse | grep -v '^#' >events.tl
    refused 1 'nine fields' < <(cut -f1-8 events.tl)
    refused 1 'keep the first nine fields' < <(cut -f2- events.tl)
    refused 2 'its kind in lower case' < <(sed '2s/^api/API/' events.tl)
    refused 3 'keep the fields after the ninth' < <(cut -f1-9 events.tl)
    refused 4 'remove repeated lines' < <(sed 3p events.tl)
}

@test "a line out of place deep in a tree is named" {
    tl-tree "$SAMPLE" >tree.tl
    refused 1501 'remove repeated lines' < <(sed 1500p tree.tl)
    refused 1501 'through tl-tree again' < <(sed '1500{h;d};1501G' tree.tl)
    refused 1500 'through tl-tree again' < <(sed '1500s/\tplace=.*//' tree.tl)
}

@test "parents that form a loop are refused" {
    run -1 tl-tree < <(tabs <<<$'op|0|1|2|1|1|0|1|a\nop|0|2|1|1|1|0|1|b')
    contains "$output" 'form a loop'
}

@test "a newer format version is refused" {
    refused 1 'upgrade tl' < <(small_trace | tl-tree | sed '1s/v1/v2/')
}

@test "a stream that was cut off fails, unless --partial takes what came" {
    small_trace | tl-tree >t.tl
    refused 9 'no #end line' < <(head -n -2 t.tl)
    refused 10 'no newline' < <(head -c -20 t.tl)
    refused 11 'begins before' < <(head -n -1 t.tl && cat t.tl)
    run -1 tl-perf </dev/null
    contains "$output" 'empty'
    head -n -2 t.tl | tl-perf --partial >s.tl
    same "$(cell gpu_timeline busy_time 'time ms' <s.tl)" 0.03
    grep -q $'^#warning\t0\tcode=partial' s.tl
}

@test "killing tl-parse halfway fails the last stage and spares the old report" {
    echo old >report.xlsx
    mkfifo trace events
    tl-parse <trace >events &
    local parser=$!
    tl-tree <events 2>>errors | tl-perf 2>>errors | tl-xlsx -o report.xlsx 2>>errors &
    local rest=$! status=0
    # More than the pipe holds, so that tl-parse is under way when this ends.
    exec 5>trace
    gzip -dc "$SAMPLE" | head -c 900000 >&5 || true
    kill -KILL "$parser"
    exec 5>&-
    wait "$rest" || status=$?
    same "$status $(cat report.xlsx)" '1 old'
    contains "$(cat errors)" 'an earlier stage failed'
}

@test "a closed pipe ends a program quietly, even with SIGPIPE ignored" {
    for action in - ''; do
        # shellcheck disable=SC2064
        same "$({ trap "$action" PIPE && tl-parse --raw "$SAMPLE" | head -n 1 >/dev/null; } 2>&1)" ''
    done
}

@test "a full disk or an unwritable path is named, and the old file stays" {
    run -1 bash -c 'tl-parse "$SAMPLE" >/dev/full'
    contains "$output" 'No space left on device; free some space'
    run -1 tl-parse -o absent/t.tl "$SAMPLE"
    contains "$output" 'absent/t.tl: cannot write: No such file'
    mkdir out
    echo old >out/t.tl
    run -1 bash -c 'trap "" XFSZ; ulimit -f 20; tl-parse -o out/t.tl "$SAMPLE"'
    same "$(ls -A out) $(cat out/t.tl)" 't.tl old'
}

@test "SIGINT and SIGTERM leave the old file and no other" {
    mkdir out
    echo old >out/t.tl
    mkfifo input
    exec 5<>input
    for signal in INT TERM; do
        env --default-signal tl-parse -o out/t.tl input &
        until compgen -G 'out/.tl-*' >/dev/null; do sleep 0.01; done
        kill -s "$signal" $!
        wait $! || true
        same "$(ls -A out) $(cat out/t.tl)" 't.tl old'
    done
}
