# tl-report on the traces of a job.
# shellcheck disable=SC2154

load helpers
load ranks

# report OPERAND...: the sheets of the workbook.
report() {
    tl-report -q -o job.xlsx "$@" 2>warnings
    tl-parse job.xlsx
}

@test "the first screen has the answer and the spread, and the report leads with the job's sheets" {
    mesh_job ranks=4 late=2
    run -0 env COLUMNS=200 tl-report job
    contains "$output" "Rank 2 is the straggler"
    contains "$output" "Figures are means over 4 GPUs, which differ most in"
    contains "$output" "(also ranks 1-3)"
    tl-parse job_report.xlsx >out
    contains "$(sheet_names <out)" "answer summary spread findings nccl_summary_implicit_sync"
    same "$(columns summary rank <out | xargs)" "0 1 2 3"
    same "$(cell spread compute max_rank <out) $(cell spread 'work: GEMM' max_rank <out)" "2 2"
    same "$(cell spread compute max_us <out)" "$(cell summary 2 compute_us <out)"
    same "$(columns answer answer <out)" "$(answer job)"
    run ! grep -q job_kernels out
    contains "$(tl-show --summary job)" "Rank 2 is the straggler"
    contains "$(cd job && tl-report .)" "Report: job_report.xlsx"
}

@test "findings are one list, which says whom each concerns" {
    mesh_job ranks=4 late=2 cause=host
    report job >out
    same "$(columns findings key <out | sort | uniq -d)" ""
    same "$(columns findings rank <out | xargs)" "$(seq "$(columns findings rank <out | wc -l)" | xargs)"
    contains "$(columns findings ranks rank_count shown_rank finding <out)" "2|1|2|Rank 2: GPU idle"
    contains "$(columns findings ranks remedy <out)" "0-1, 3|Start with rank 2"
    near "$(cell findings 1 'impact (%)' <out)" "$(tl-advise --sheets job/rank2.json | cell findings 1 'impact (%)')"
}

@test "a faster network gains a job what it gains the rank that is late" {
    local job=$ROOT/tests/data/job
    report "$job" | columns findings key 'impact (%)' shown_rank remedy | grep ^exposed_communication >row
    near "$(cut -d'|' -f2 row)" "$(tl-whatif --text --scale class:communication=0 "$job" | grep -oP '[\d.]+(?=% less)')" 0.1
    same "$(cut -d'|' -f3- row)" '1|Start the collectives earlier (bucket sizes, prefetching), or send a narrower type.'
    mesh_job ranks=4 late=2 cause=host
    near "$(report job | columns findings key 'impact (%)' | grep ^exposed_communication | cut -d'|' -f2)" 0
}

@test "one trace has no sheet of a job" {
    mesh_job ranks=2
    same "$(report job/rank0.json | sheet_names | grep -cw 'answer\|spread\|job_ranks')" 0
    same "$(cat warnings job.xlsx | grep -c 'ranks are missing')" 0
}

@test "the profiling cycles of a GPU share its row" {
    mesh_job ranks=2 late=1 steps=3
    mv job both
    mesh_job ranks=2 late=1 steps=5
    for rank in 0 1; do
        sed 's/"schemaVersion":1/&,"baseTimeNanoseconds":9000000000/' job/rank$rank.json >both/later$rank.json
    done
    report both >out
    same "$(columns summary rank steps steady_steps <out | xargs)" "0|8|6 1|8|6"
    contains "$(columns answer answer <out)" "of its 40 synchronising"
    same "$(columns gpu_timeline source rank <out | uniq | xargs)" "1|0 2|1 3|0 4|1"
}

@test "the GPUs of one trace are ranks in the summary too" {
    late_job 2 1
    tl-parse --only kernel job | awk -F'\t' -v OFS='\t' '$1 == "kernel" { $5 = $2; $2 = 0; $3 = "."; print }' >in
    report in >out
    same "$(columns summary rank gpu <out | xargs)" "0|0 1|1"
    contains "$(<out)" "Rank 1 is the straggler"
}

@test "a large job keeps the details of its first traces, and says so" {
    mesh_job ranks=40 late=37 steps=2
    report job >out
    same "$(columns summary rank <out | wc -l) $(columns ops_summary rank <out | uniq | wc -l)" "40 32"
    contains "$(<warnings)" "cover only the first traces (32 traces)"
    same "$(report --layout standard job | columns ops_summary rank | uniq | wc -l)" 40
    contains "$(tl-report job | tr -s ' ')" "figure min_us median_us max_us min_rank max_rank"
}

@test "traces that are no job still give a report, and a warning says why it has no collectives" {
    late_job 2 1
    cp job/rank1.json again.json
    same "$(report job again.json | columns summary rank | xargs)" "0 1 1"
    contains "$(<warnings)" "two traces are of one rank at one time"
    sed -i '/"correlation":6,/s/Float/Half/' job/rank1.json
    same "$(report job | columns summary rank | xargs)" "0 1"
    contains "$(<warnings)" "the ranks disagree on a collective"
}

@test "the printed pipeline, and a small stream for each rank, give the same report" {
    mesh_job ranks=4 late=2 cause=host skewed=1 offset=7000
    report "$PWD/job" | job_rows >expected
    bash -o pipefail -c "$(tl-report -n -q -o piped.xlsx job)"
    tl-parse piped.xlsx | job_rows | diff expected -
    tl-batch 'tl-perf --layout job' job >all.tl
    report all.tl | job_rows | diff expected -
    report tl-batch.out | job_rows | diff expected -
    same "$(tl-nccl all.tl | grep ^row)" "$(tl-nccl job | grep ^row)"
    (($(wc -c <all.tl) < $(cat job/* | wc -c) / 2))
}

@test "tl-batch passes over what is no rank, and numbers replicas and nameless traces as the loader does" {
    mesh_job ranks=2 late=1
    mkdir engine nameless
    for rank in 0 1; do
        cp job/rank$rank.json engine/1.5-TP-$rank-DP-0.trace.json
        cp job/rank$rank.json engine/1.5-TP-$rank-DP-1.trace.json
        sed 's/"distributedInfo":{[^}]*},//' job/rank$rank.json >"nameless/worker $rank.json"
    done
    echo '{"traceEvents":[{"ph":"X","cat":"cpu_op","name":"serve","pid":1,"tid":1,"ts":1,"dur":1}]}' >engine/front.json
    same "$(tl-parse --list engine 2>/dev/null | cut -f1 | xargs)" "0 2 1 3"
    run --separate-stderr -0 tl-batch 'tl-perf --layout digest' engine
    contains "$stderr" "tl-batch: passed over traces with no rank and no GPU event"
    same "$(answer <<<"$output")" "$(answer engine)"
    same "$(tl-batch tl-parse nameless | answer)" "$(answer job)"
}
