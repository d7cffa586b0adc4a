#!/usr/bin/env bats

load helpers
load call-trees

# sheet FOLDER NAME ROW...: writes FOLDER/NAME.csv.
sheet() {
    mkdir -p "$1"
    printf '%s\n' "${@:3}" >"$1/$2.csv"
}

# report FOLDER TOTAL_MS MM_MS ADD_MS: a report in which the rest of the time is idle.
report() {
    local busy
    busy=$(awk "BEGIN {print $3 + $4}")
    sheet "$1" gpu_timeline 'type,time ms' "total_time,$2" "busy_time,$busy"
    sheet "$1" ops_summary name,total_direct_kernel_time_ms,Count,Categories \
        "aten::mm,$3,2,['GEMM']" "aten::add,$4,4,['elementwise']"
}

# steps COUNT MM_US: a trace of so many profiler steps.
steps() {
    tree "$(yes "ProfilerStep#[ aten::mm[ gemm=$2 ] aten::add[ add=10 ] ]" | head -"$1")" |
        awk 'BEGIN {FS = OFS = "\t"} $9 == "ProfilerStep#" {$1 = "range"; $9 = $9 (++n)} 1'
}

ARGS='name,Input Dims,total_direct_kernel_time_sum,total_direct_kernel_time_std,operation_count'

@test "sheets are joined on their keys, with differences and percentages" {
    report old 10 4 0
    report new 12 5 3
    echo "aten::gelu,1,1,['elementwise']" >>new/ops_summary.csv
    tl-compare old new/ >out.tl
    same "$(sheet_names <out.tl)" 'answer diff_waterfall diff_ops gpu_timeline ops_summary'
    same "$(grep -P '^(#sheet|row)\tgpu_timeline' out.tl | cut -f3- | tr '\t' '|')" "\
type|time ms__new_diff|time ms__new_pct|old::time ms|new::time ms
busy_time|4|100.0|4|8
total_time|2|20.0|10|12"
    same "$(columns ops_summary name total_direct_kernel_time_ms__new_{diff,pct} new::Count <out.tl)" "\
aten::mm|1|25.0|2
aten::add|3||4
aten::gelu|||1"
}

@test "the waterfall of two reports adds up" {
    report old 10 4 3
    report new 9.5 6 0.5
    same "$(tl-compare old new | columns diff_waterfall part delta_us)" "\
total|-500.0
elementwise|-2500.0
GEMM|2000.0
idle|0.0"
    run -0 at_terminal 'tl-compare old new'
    contains "${lines[0]}" 'new takes 500.00 µs (5.0%) less than old'
}

@test "rows of a repeated key pair one to one, those of one parent first" {
    local header='Parent cpu_op,Kernel name,Kernel duration (µs)_sum'
    sheet old kernel_summary "$header" mul,k,30 add,k,20 sub,k,10
    sheet new kernel_summary "$header" div,k,7 add,k,21
    same "$(tl-compare old new | columns kernel_summary {old,new}'::Parent cpu_op' \
        'Kernel duration (µs)_sum__new_diff')" "\
mul|div|-23
add|add|1
sub||"
}

@test "ops are split into shared and lone ones, and empty columns go" {
    sheet old ops_unique_args "$ARGS" 'mm,"((2, 3),)",5,,1' 'mm,"((4, 3),)",9,,1'
    sheet new ops_unique_args "$ARGS" 'mm,"[[2,3]]",6,,2'
    tl-compare --sheet ops_all old new | tl-csv -d out
    same "$(cat out/ops_unique_args_intersect_new.csv)" "\
name,Input Dims,total_direct_kernel_time_sum__new_diff,total_direct_kernel_time_sum__new_pct,\
operation_count__new_diff,operation_count__new_pct,old::total_direct_kernel_time_sum,\
old::operation_count,new::total_direct_kernel_time_sum,new::operation_count
mm,\"((2, 3),)\",1,20.0,1,100.0,5,1,6,2"
    same "$(tail -1 out/ops_unique_args_only_baseline_new.csv)" 'mm,"((4, 3),)",9,1'
    same "$(od -An -c out/ops_unique_args_only_variant_new.csv | tr -d ' ')" '\n'
}

@test "roofline sheets join on shared parameters, by value" {
    sheet old GEMM 'name,param: M,param: bias,param: own,Kernel Time (µs)_sum' mm,64,True,x,5
    sheet new GEMM 'name,param: bias,param: M,Kernel Time (µs)_sum' mm,TRUE,64.0,7
    same "$(tl-compare old new | columns GEMM_intersect_new 'param: M' 'old::param: own' \
        'Kernel Time (µs)_sum__new_diff')" '64|x|2'
}

@test "what a report lacks is passed over, unless it is asked for by name" {
    report old 10 4 3
    report new 10 4 3
    sheet old GEMM 'name,Kernel Time (µs)_sum' mm,5
    same "$(tl-compare --sheet all old new | sheet_names)" 'gpu_timeline ops_summary'
    contains "$(tl-compare old new)" 'GEMM is left out, since new lacks it.'
    run -1 tl-compare --sheet kernel_summary old new
    contains "$output" 'old: it has no sheet kernel_summary'
    run -2 tl-compare --sheet nothing old new
}

@test "a trace, its stream, its CSV files and its workbook are one report" {
    tl-perf --enable-kernel-summary "$SAMPLE" | tee sheets.tl | tl-csv --pass -d folder |
        tl-xlsx -o book.xlsx
    tl-compare "$SAMPLE" sheets.tl folder book.xlsx >out.tl
    for tag in sheets folder book; do
        for name in ops_unique_args unified_perf_summary GEMM; do
            same "$(grep -cP "^row\t${name}_intersect_$tag\t" out.tl)" \
                "$(grep -cP "^row\t$name\t" sheets.tl)"
        done
        near "$(cell gpu_timeline busy_time "time ms__${tag}_diff" <out.tl)" 0 1e-9
    done
    same "$(grep -cP '^row\t(\w+_only_|diff_ops)' out.tl)" 0
}

@test "reports of one name are told apart" {
    report a/run 10 4 3
    report b/run 10 4 3
    contains "$(tl-compare a/run b/run)" 'time ms__run~2_diff'
    contains "$(tl-compare a/run a/run)" 'time ms__run~2_diff'
    run -2 tl-compare --name x --name x a/run b/run
    run -2 tl-compare --name x a/run b/run
    run -2 tl-compare a/run
}

@test "a metric that is no number is an error" {
    report old 10 4 3
    report new '12 ms' 4 3
    run -1 tl-compare old new
    contains "$output" "new:sheet gpu_timeline, row 2: '12 ms' under \"time ms\" is no number"
    report new 12 4 3
    sed -i 's/mm,4/mm,#NUM!/' new/ops_summary.csv
    run -1 tl-compare old new --fail-over GEMM=1%
    contains "$output" 'new:sheet ops_summary, row 2: there is no time'
}

@test "the gate prints a line for each rule, and exits 3 on a breach" {
    report old 10 4 3
    report new 10.1 4.4 2
    run -3 tl-compare old new --fail-over GEMM=5% --fail-over total=2%
    same "$output" "\
FAIL GEMM +400.00 µs (+10.00%), limit 5%: 4.00 ms to 4.40 ms; worst op aten::mm +400.00 µs (+10.00%)
ok   total +100.00 µs (+1.00%), limit 2%: 10.00 ms to 10.10 ms; worst op aten::mm +400.00 µs (+10.00%)"
    run -0 tl-compare old new --fail-over gemm=10% --fail-over aten::mm=0.4ms --fail-over busy=0%
    run -3 tl-compare old new --fail-over idle=500us -o kept.tl
    contains "$(sheet_names <kept.tl)" gpu_timeline
}

@test "a rule that names something absent is an error" {
    report old 10 4 3
    report new 10 4 3
    run -1 --separate-stderr tl-compare old new --fail-over total=1% --fail-over CONV=5%
    same "$output" ''
    # shellcheck disable=SC2154
    contains "$stderr" "'CONV', which this report lacks; it has total, busy, idle, GEMM, elementwise"
    sed -i /GEMM/d new/ops_summary.csv
    run -1 tl-compare old new --fail-over GEMM=5%
    contains "$output" "new: a rule names 'GEMM'"
    for rule in GEMM GEMM=5 =5% GEMM=% GEMM=nan%; do
        run -2 tl-compare old new --fail-over "$rule"
    done
}

@test "the gate compares per step, also from saved reports" {
    steps 3 100 >old.tl
    steps 6 100 >same.tl
    steps 2 110 >slow.tl
    run -0 tl-compare old.tl same.tl --fail-over GEMM=0% --fail-over total=0%
    contains "$output" '100.00 µs to 100.00 µs per step'
    tl-xlsx -o old.xlsx old.tl
    tl-csv --source -d slow slow.tl
    run -3 tl-compare old.xlsx slow --fail-over GEMM=5%
    contains "$output" 'GEMM +10.00 µs (+10.00%)'
    rm slow/{source,step_times}.csv
    run -1 tl-compare old.xlsx slow --fail-over GEMM=5%
    contains "$output" 'slow: cannot judge, since it does not say how many steps it has'
    run -3 tl-compare old.xlsx slow --fail-over GEMM=5% --steps 3 --steps 2
}

@test "the wrapper writes a plain workbook with unique names and hidden columns" {
    for name in a b c; do
        sheet $name unified_perf_summary 'name,Kernel Time (µs)_sum,Kernel Time (µs)_max' mm,5,3
    done
    TraceLens_compare_perf_reports_pytorch a/ b/ c/ --names base one two --output_csvs_dir out
    same "$(find out -name '*.csv' | wc -l)" 6
    same "$(tl-parse comparison.xlsx | sheet_names | tr ' ' '\n' | sort -u | wc -l)" 6
    same "$(unzip -p comparison.xlsx xl/worksheets/sheet1.xml | grep -o 'hidden="1"' | wc -l)" 2
    run -2 TraceLens_compare_perf_reports_pytorch a
    run -2 TraceLens_compare_perf_reports_pytorch a b --sheets nothing
    run -1 TraceLens_compare_perf_reports_pytorch a missing -o other.xlsx
    [[ ! -e other.xlsx ]]
}

@test "JAX and rocprof reports compare too" {
    needs_corpus
    tl-compare --layout jax "$TRACES"/jax/conv-jax0{6,8}.xplane.pb >jax.tl
    contains "$(sheet_names <jax.tl)" 'diff_waterfall diff_ops gpu_timeline'
    contains "$(sheet_names <jax.tl)" 'launcher_args_intersect_conv-jax08'
    local trace=$TRACES/rocprof/908_results.json.gz
    run -0 tl-compare --layout rocprof "$trace" "$trace" --fail-over total=0% --fail-over Other=0%
    run -0 tl-compare "$TRACES"/reports/rocprof-{256,512}thread --fail-over COMM=0%
    contains "$output" '27.02 s to 11.35 s'
}

@test "the Qwen reports' kernel time is counted once" {
    needs_corpus
    near "$(tl-compare "$TRACES"/reports/{h100,mi300}-qwen |
        columns kernel_summary 'h100-qwen::Kernel duration (µs)_sum' |
        awk '{sum += $1} END {printf "%.2f", sum}')" 45432.7 0.1
}

@test "conformance" {
    conform 'compare-*'
}
