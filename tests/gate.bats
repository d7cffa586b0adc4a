#!/usr/bin/env bats

load helpers
load runs

# gate ARGUMENT...: the verdicts and the messages, less the warnings about the traces.
gate() {
    local status=0
    tl-compare "$@" >gate.out 2>&1 || status=$?
    sed '/: warning: /d' gate.out
    return $status
}

@test "steady steps are compared by kind of work, in graphs or not" {
    loop 8 >base.json
    loop 2 graphs=1 >same.json
    loop 3 graphs=1 gemm=1.1 >slow.json
    run -0 gate base.json same.json --fail-over total=0% --fail-over GEMM=0%
    run -3 gate base.json slow.json --fail-over GEMM=5% --fail-over attention=0%
    contains "${lines[0]}" 'FAIL GEMM +100.00 µs (+10.00%), limit 5%: 1.00 ms to 1.10 ms per step'
    contains "${lines[1]}" 'ok   attention 0.00 µs'
}

@test "in 200 generated pairs, a limit of 3% passes no planted 6% and fails no unchanged run" {
    local breaches=0 status
    for seed in $(seq 200); do
        loop $((4 + seed % 9)) graphs=$((seed % 2)) jitter=0.01 seed=$((seed * 7919)) >base.json
        local variant=($((4 + seed % 7)) "graphs=$((seed / 2 % 2))" jitter=0.01 "seed=$((seed * 104729))")
        loop "${variant[@]}" >same.json
        loop "${variant[@]}" gemm=1.12 >slow.json
        status=0
        tl-compare base.json same.json slow.json --fail-over total=3% >out 2>err || status=$?
        [[ $status == [13] && $(<out) == 'ok   same: '*$'\n'[F?]*' slow: '* ]] ||
            same "$seed: $(cat out err)" 'one pass and one breach'
        breaches=$((breaches + (status == 3)))
    done
    ((breaches >= 180))
}

@test "a change that is over its limit by less than its noise is not judged" {
    loop 5 jitter=0.1 seed=12345 >base.json
    loop 5 jitter=0.1 seed=12345 gemm=1.08 >new.json
    run -1 gate base.json new.json --fail-over total=2%
    contains "$output" '?    total +'
    contains "$output" "new.json: cannot judge, since 'total' is too noisy"
    run -0 gate base.json new.json --fail-over total=5%
}

@test "several baselines give the noise between runs" {
    loop 4 gemm=0.96 >a.json
    loop 4 >b.json
    loop 4 gemm=1.04 >c.json
    loop 4 gemm=1.06 >near.json
    loop 4 gemm=1.2 >far.json
    run -3 gate b.json near.json --fail-over GEMM=2%
    run -1 gate --baseline={a,b,c}.json near.json --fail-over GEMM=2%
    contains "$output" '1.00 ms to 1.06 ms per step, noise ±92.38 µs'
    run -3 gate --baseline={a,b,c}.json far.json --fail-over GEMM=2%
    run -2 gate --baseline={a,b}.json --fail-over GEMM=2%
}

@test "a trace equals its report in every form, noise included" {
    loop 6 jitter=0.02 seed=777 >base.json
    loop 5 jitter=0.02 seed=999 gemm=1.5 >new.json
    tl-perf base.json | tee sheets.tl | tl-csv --pass -d folder | tl-xlsx -o book.xlsx
    run -3 gate base.json new.json --fail-over total=2% --fail-over aten::mm=2%
    local verdicts=$output
    contains "$verdicts" 'noise ±'
    for saved in sheets.tl folder book.xlsx; do
        run -3 gate "$saved" new.json --fail-over total=2% --fail-over aten::mm=2%
        same "$output" "$verdicts"
    done
}

@test "a cut trace and one that lost kernels are not judged, in any form" {
    loop 6 >base.json
    head -30 base.json >cut.json
    awk '/"kernel"/ && ++n > 6 {next} 1' base.json >lost.json
    tl-xlsx -o cut.xlsx cut.json
    tl-csv -d lost lost.json
    for damaged in cut.json cut.xlsx lost.json lost; do
        run -1 gate base.json "$damaged" --fail-over total=50%
        contains "$output" "$damaged: cannot judge"
        run -1 gate "$damaged" base.json --fail-over GEMM=50%
    done
}

@test "a selection has no total, but its work is judged" {
    loop 4 >base.json
    tl-select --op aten::mm base.json >part.tl
    tl-xlsx -o part.xlsx part.tl
    for part in part.tl part.xlsx; do
        run -1 gate base.json "$part" --fail-over total=2%
        contains "$output" 'this is a selection'
        run -0 gate base.json "$part" --fail-over GEMM=0%
    done
}

@test "fewer prefill steps do not hide slower decode steps" {
    loop 6 prefills=3 >base.json
    loop 4 prefills=1 gemm=1.2 >new.json
    run -3 gate base.json new.json --fail-over total=5%
    contains "${lines[0]}" 'ok   total -1.40 ms'
    contains "${lines[1]}" 'FAIL decode +200.00 µs (+10.00%)'
}

@test "a folder of ranks gives the mean over them" {
    mkdir base new
    for rank in 0 1; do
        loop 4 rank=$rank >base/rank$rank.json
        loop 3 rank=$rank gemm=1.$((2 * rank)) >new/rank$rank.json
    done
    run -3 gate base new --fail-over GEMM=5%
    contains "$output" 'GEMM +100.00 µs (+10.00%)'
    same "$(tl-diff --by rank base new | columns diff_sum rank delta_us | paste -sd' ')" '1|200.0 0|0.0'
    same "$(tl-diff base new | cell diff_waterfall total delta_us)" 100.0
}

@test "Markdown is a comment for a pull request, also when the gate cannot judge" {
    loop 4 >base.json
    loop 4 gemm=1.1 >new.json
    run -3 gate base.json new.json --fail-over GEMM=5% -o comment.md
    same "$(cat comment.md)" "\
### GPU time: FAIL

    $output

| Per step | base | new | Change |
|---|--:|--:|--:|
| total | 2.00 ms | 2.10 ms | +100.00 µs (+5.00%) |
| GEMM | 1.00 ms | 1.10 ms | +100.00 µs (+10.00%) |

The op that grew most:

    aten::mm +100.00 µs (+10.00%)"
    head -20 new.json >cut.json
    run -1 gate base.json cut.json --fail-over GEMM=5% -o comment.md
    same "$(head -1 comment.md)" '### GPU time: cannot judge'
    contains "$(cat comment.md)" truncated
}

@test "a trace equals TraceLens's report of it" {
    needs_corpus
    for gpu in h100 mi300; do
        same "$(tl-compare "$TRACES/reports/$gpu-qwen.xlsx" "$TRACES/pytorch/$gpu-qwen.json.gz" |
            columns diff_waterfall delta_us | awk '$1 > 1 || $1 < -1 {n++} END {print n + 0, (NR > 5)}')" '0 1'
    done
}
