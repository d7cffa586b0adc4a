load helpers
load ranks

report() {
    TraceLens_generate_multi_rank_collective_report_pytorch "$@"
}

# The first rank of the straggler sheet in a folder.
straggler() {
    sed -n '2s/,.*//p' "$1/straggler_summary.csv"
}

@test "a file's rank is its place, whatever it says itself" {
    late_job 3 2
    for rank in 0 1 2; do mv "job/rank$rank.json" "job/rank$((2 - rank))_trace.json"; done
    report --trace_dir job --world_size 3 --output_csvs_dir out
    same "$(straggler out)" 0
    report --trace_pattern 'job/rank*_trace.json' --world_size 3 --output_csvs_dir again
    diff -r out again
}

@test "the glob takes the first path of each rank, and the workbook goes to their common folder" {
    late_job 2 1
    mkdir -p "my run/rank0/deep" "my run/rank1"
    mv job/rank0.json "my run/rank0/deep/trace.json"
    mv job/rank1.json "my run/rank1/trace.json"
    echo 'no trace' | tee "my run/rank1/z.json" >"my run/rank7.json"
    report --trace_glob 'my run/**/*.json' --world_size 2
    [[ -s "my run/nccl_analysis_report.xlsx" ]]
}

@test "the regular expression is Python's, and looks at the base name first" {
    late_job 2 1
    mkdir -- -gpu9
    mv job/rank0.json ./-gpu9/host3-gpu01.json
    mv job/rank1.json ./-gpu9/host3-gpu00.json
    report --trace_glob=-gpu9/'*' --rank_regex '(host\d-)?gpu(?P<rank>\d+)' --world_size 2 --output_csvs_dir out
    same "$(straggler out)" 0
    report --trace_glob=-gpu9/'*' --rank_regex '(?<=gpu)(\d+?)\.' --world_size 2 --output_csvs_dir again \
        --output_xlsx_path both.xlsx --detailed_analysis
    diff -r out again
    [[ -s both.xlsx ]]
}

@test "a missing rank is an error" {
    late_job 2 1
    run -1 report --trace_pattern 'job/rank*.json' --world_size 3
    contains "$output" "job/rank2.json: rank 2 is missing"
    run -1 report --trace_glob 'job/*' --world_size 3
    contains "$output" "rank 2 is missing"
    [[ ! -e job/nccl_analysis_report.xlsx ]]
}

@test "bad usage has status 2" {
    late_job 2 1
    run -2 report --trace_dir job
    run -2 report --world_size 2
    run -2 report --trace_dir job --trace_glob 'job/*' --world_size 2
    run -2 report --trace_pattern 'job/*/*' --world_size 2
    run -2 report --trace_glob 'job/*' --world_size 0
    run -2 report --trace_glob 'job/*' --world_size 2 --gpus_per_node 0
    run -2 report --trace_glob 'job/*' --world_size 2 --agg_metrics mean mode
    run -2 report --trace_glob 'job/*' --world_size 2 --rank_regex 'rank\d'
    run -2 report --trace_glob 'job/*' --world_size 2 --rank_regex '(rank'
}

@test "the conformance cases of collectives pass" {
    conform 'nccl-*'
}
