#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr.

load helpers
load kineto

@test "it writes a workbook named after the trace, and a summary that fits a screen" {
    COLUMNS=100 run -0 --separate-stderr tl-report "$SAMPLE"
    contains "$output" 'NVIDIA H100 80GB HBM3'
    contains "$output" 'Report: transformer_report.xlsx'
    same "$stderr" ''
    (($(wc -l <<<"$output") <= 40))
    same "$(tl-parse transformer_report.xlsx | cell ops_summary aten::mm Count)" 102
}

@test "the suffix of -o picks the output" {
    for name in r.html r.md folder; do
        tl-report -q -o "$name" "$SAMPLE"
    done
    grep -qi '<!doctype html>' r.html
    grep -q '^| aten::mm ' r.md
    grep -q '^aten::mm,' folder/ops_summary.csv
    run -2 tl-report -o r.csv "$SAMPLE"
}

@test "-n prints a pipeline that does the same" {
    run -0 tl-report -nq --include_call_stack --gpu=MI300X -o 'my out' "$SAMPLE"
    contains "$output" 'tl-parse --frames '
    [[ ! -e 'my out' ]]
    bash -c "$output"
    grep -q entry_point 'my out/unified_perf_summary.csv'
}

@test "a folder of captures beside the trace is used, unless it is empty" {
    small_trace >t.json
    mkdir capture_traces
    [[ $(tl-report -n t.json) != *--capture* ]]
    cp t.json capture_traces
    contains "$(tl-report -n t.json)" '--capture capture_traces'
}

@test "file names with blanks, quotes or a leading dash survive" {
    local name=$'-a "b" \'c\' $(d);.json'
    small_trace >"./$name"
    tl-report -q -- "$name"
    [[ -s ${name%.json}_report.xlsx ]]
    TraceLens_generate_perf_report_pytorch "--profile_json_path=$name"
    [[ -s ${name%.json}_perf_report.xlsx ]]
}

@test "a bad trace gets one message and spares the old report; bad usage exits 2" {
    echo old >r.xlsx
    run -1 tl-report -o r.xlsx absent.json
    same "$output" 'tl-report: absent.json: cannot open: No such file or directory'
    run -2 tl-report -o r.xlsx --topk-ops many "$SAMPLE"
    run -2 tl-report --no-such-option "$SAMPLE"
    small_trace | sed 's/gemm/a "b"/' >t.json
    run -1 tl-report --strict -o r.xlsx t.json
    same "$(cat r.xlsx)" old
}

@test "SIGTERM to the driver ends its stages and leaves nothing" {
    mkdir out
    mkfifo input
    tl-report -o out/r.xlsx input 3>&- &
    local driver=$! status=0
    exec 5>input
    kill -TERM "$driver"
    wait "$driver" || status=$?
    same "$status $(ls -A out)" '143 '
    run ! bash -c 'echo >&5'
}

@test "TERM or INT to the group ends the driver, at any moment" {
    mkfifo input
    for delay in 0.01 0.02 0.03 0.05 0.2; do
        run -124 timeout -k 5 "$delay" tl-report -o r.xlsx input
        run -124 timeout -s INT -k 5 "$delay" TraceLens_generate_perf_report_pytorch --profile_json_path input
    done
    same "$(ls -A)" input
}

@test "no report replaces an input, or takes the name of another format" {
    tl-report -q -o old.xlsx "$SAMPLE"
    cp "$SAMPLE" trace.md
    mkdir kept && cp old.xlsx trace.md kept
    run -1 tl-report -o trace.md trace.md
    run -1 tl-report -o old.xlsx --against old.xlsx "$SAMPLE"
    run -1 TraceLens_compare_perf_reports_pytorch old.xlsx kept/old.xlsx -o old.xlsx
    run -1 TraceLens_generate_perf_report_pftrace_hip_activity --trace_path trace.md --output_md_path trace.md
    cmp old.xlsx kept/old.xlsx
    cmp trace.md kept/trace.md
    for name in r.parquet r.tsv; do
        run -2 tl-report -o $name "$SAMPLE"
        [[ ! -e $name ]]
    done
}

@test "the wrapper takes TraceLens's flags, by prefix too, and writes both outputs" {
    TraceLens_generate_perf_report_pytorch --profile "$SAMPLE" --enable_kernel --topk_ops=2 --output_csvs_dir out --output_xlsx_path r.xlsx
    same "$(wc -l <out/ops_unique_args.csv)" 3
    [[ -s r.xlsx && -s out/kernel_summary.csv && ! -e out/coverage.csv ]]
    run ! grep -q Roofline out/GEMM.csv
}

@test "the wrapper exits 2 on bad usage and 1 on other failures" {
    wrapper() { TraceLens_generate_perf_report_pytorch --output_csvs_dir out "$@"; }
    run -2 wrapper
    run -2 wrapper --profile_json_path "$SAMPLE" --topk_ops 1.5
    run -2 wrapper --profile_json_path "$SAMPLE" --include
    run -1 wrapper --profile_json_path "$SAMPLE" --gpu_arch_platform MI300X --gpu_arch_json_path a.json
    run -1 wrapper --profile_json_path "$SAMPLE" --gpu_arch_platform Voodoo2
    [[ ! -e out/gpu_timeline.csv ]]
}

@test "a sheet that a wrapper renames keeps the types of its columns" {
    tabs <<<$'#sheet|kernels|name\n#types|sheet=kernels|text\nrow|kernels|12' >in.tl
    run -0 awk -f "$BUILD/share/tl/pick-sheets.awk" prefix=pftrace_hip_activity_summary_ in.tl
    same "${lines[1]}" $'#types\tsheet=pftrace_hip_activity_summary_ke\ttext'
    same "${lines[2]}" $'row\tpftrace_hip_activity_summary_ke\t12'
}

@test "--extension_file runs a filter, and explains itself to a Python hook" {
    small_trace >t.json
    printf '#!/bin/sh\nexec sed "/aten::relu/s/$/\\tcategory=mine/"\n' >'my filter'
    chmod +x 'my filter'
    TraceLens_generate_perf_report_pytorch --profile_json_path t.json --extension_file 'my filter' --output_csvs_dir out
    grep -q '^mine,1,0.012,' out/ops_summary_by_category.csv
    echo 'perf_model_extension = {}' >hook.py
    run -1 TraceLens_generate_perf_report_pytorch --profile_json_path t.json --extension_file hook.py
    contains "$output" 'Write the extension as an executable filter'
}
