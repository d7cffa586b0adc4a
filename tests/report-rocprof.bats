#!/usr/bin/env bats
# The rocprof, pftrace and Genesis layouts of tl-perf, and their TraceLens_* commands.
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr.

load helpers
load rocprof

# kernels LAYOUT [OPTION...]: sheets from lines of START_US|DURATION_US|NAME[|TAG...].
kernels() {
    awk -F'|' '{ printf "kernel|0|%d|.|2|0|%s\n", NR, $0 }' | tabs | tl-perf --layout "$@"
}

# sheets LAYOUT [OPTION...]: sheets from a stream with | for tabs.
sheets() {
    tabs | tl-perf --layout "$@"
}

# steady [OPTION...]: the steady state of kernels given as START_S-END_S.
steady() {
    tr ' ' '\n' | awk -F- '{ printf "%.3f|%.3f|k\n", $1 * 1e6, ($2 - $1) * 1e6 }' |
        kernels genesis --notes "$@" | columns answer text
}

@test "conformance" {
    conform 'rocprof-*' 'pftrace-*' 'genesis-*'
}

@test "rocprof: 2,840 ns is 2.84 µs and 0.00284 ms, and is short" {
    tl-perf --layout rocprof --short-kernel-study --kernel-details "$RUN/run_results.json" >sheets
    same "$(sheet_names <sheets)" 'gpu_timeline kernel_summary kernel_summary_by_category kernel_details short_kernels_summary short_kernel_histogram'
    same "$(columns kernel_summary name 'Max Kernel Time (µs)' 'Std Kernel Time (µs)' 'Total Kernel Time (ms)' Category <sheets)" \
        'attn_fwd.kd|97.16||0.09716|Attention
scale|2.84||0.00284|Other'
    same "$(columns short_kernels_summary name 'Short Kernel count' <sheets)" 'scale|1'
    near "$(cell short_kernels_summary scale 'Short Kernel duration (µs) percent of total time' <sheets)" 2.84
    same "$(columns kernel_details name grid_x block_y agent_id thread_id <sheets)" 'attn_fwd.kd|256|2|901|41
scale|1000|1|901|40'
}

@test "rocprof: the timeline runs from init to fini, or over the GPU events" {
    same "$(tl-perf --layout rocprof "$RUN/run_results.json" | columns gpu_timeline 'time ms' | xargs)" \
        '1.0 0.1 0.04 0.14 0.86'
    same "$(tl-perf --layout rocprof "$RUN" | cell gpu_timeline total_time 'time ms')" 0.28716
}

@test "rocprof: shares accumulate in row order, and collectives are COMM" {
    same "$(kernels rocprof <<<$'0|25|a\n30|75|b' | columns kernel_summary name 'Cumulative Percentage (%)')" \
        $'b|75.0\na|100.0'
    same "$(kernels rocprof <<<$'0|2|ncclDevKernel_AllReduce_Sum_bf16_RING_LL\n3|1|cross_device_reduce_1stage' |
        columns kernel_summary_by_category 'op category' Count)" 'COMM|2'
}

@test "rocprof: every process of JSON counts, in TraceLens's command too" {
    jq -c '.[] |= [.[0], (.[0] | .metadata.pid = 50 |
        .buffer_records.kernel_dispatch[] |= (.start_timestamp += 2e6 | .end_timestamp += 2e6))]' \
        "$RUN/run_results.json" >two.json
    tl-perf --layout rocprof two.json >sheets
    same "$(columns kernel_summary Count <sheets | xargs)" '2 2'
    same "$(columns gpu_timeline 'time ms' <sheets | head -2 | xargs)" '2.39716 0.2'
    run -0 TraceLens_generate_perf_report_rocprof --profile_json_path two.json --output_csvs_dir out
    contains "$(<out/gpu_timeline.csv)" kernel,0.2,
}

@test "rocprof, genesis: the timeline is the mean over the GPUs" {
    printf '%s\n' Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp 4,k,1000,3000 5,k,3000,5000 >k.csv
    for layout in rocprof genesis; do
        same "$(tl-perf --layout "$layout" k.csv | columns gpu_timeline 'time ms' | xargs)" '0.004 0.002 0.0 0.002 0.002'
    done
}

@test "rocprof: a sheet without data has its header only" {
    head -1 "$RUN/run_kernel_trace.csv" >empty.csv
    TraceLens_generate_perf_report_rocprof --profile_json_path empty.csv --output_csvs_dir out
    same "$(cat out/kernel_summary_by_category.csv)" \
        'op category,Count,total_direct_kernel_time_ms,Percentage (%),Cumulative Percentage (%)'
    contains "$(cat out/gpu_timeline.csv)" $'total_time,0.0,100.0\nkernel,0.0,0.0'
}

@test "workbooks go beside the input, under TraceLens's names" {
    make_run
    cp "$RUN/run_results.json" './-a "b"_results.json'
    gzip <"$RUN/run_results.json" >c_results.json.gz
    TraceLens_generate_perf_report_rocprof --profile_json_path='-a "b"_results.json'
    TraceLens_generate_perf_report_rocprof --profile_json_path c_results.json.gz
    gzip run.pftrace
    for report in hip_activity hip_api memory_copy; do
        TraceLens_generate_perf_report_pftrace_$report --trace_path run.pftrace.gz --traceconv /none
    done
    same "$(LC_ALL=C ls -- *.xlsx)" '-a "b"_perf_report.xlsx
c_results_perf_report.xlsx
run_pftrace_activity_report.xlsx
run_pftrace_hip_api_report.xlsx
run_pftrace_memory_copy_report.xlsx'
}

@test "a missing input exits with 1 and writes nothing" {
    run -1 TraceLens_generate_perf_report_rocprof --profile_json_path none.json
    run -1 TraceLens_generate_perf_report_pftrace_hip_activity --trace_path none.pftrace --write_md
    run -1 TraceLens_generate_perf_report_genesis --capture-dir .
    contains "$output" 'there is no *_kernel_trace.csv'
    same "$(ls)" ''
}

@test "activity: concurrent kernels hide communication only once" {
    same "$(kernels hip-activity <<<$'0|100|rccl\n0|80|a\n10|80|b' |
        columns category_summary 'GPU ID' Category 'Total runtime (ms)' | grep '^0|.*overlapped')" \
        $'0|overlapped_comm|0.09\n0|non_overlapped_comm|0.01'
}

@test "activity: GPUs are numbered by their first kernel, before any filter" {
    same "$(sheets hip-activity --min-event-ns 5000 <<'END' | columns category_summary 'GPU ID' Category 'Total runtime (ms)' | grep gemm
kernel|0|1|.|2|0|50|10|gemm
kernel|0|2|.|7|0|40|1|gemm
END
    )" $'0|gemm|0.0\n1|gemm|0.01\nAvg|gemm|0.005'
}

@test "activity: totals count the shortest kernels and calls; TraceLens's say what they left out" {
    tabs >run.tl <<'END'
api|0|1|.|1|1|0|1|hipGetDevice|corr=1
kernel|0|2|.|2|0|10|10|a
kernel|0|3|.|2|0|30|2|a
kernel|0|4|.|2|0|40|0|a
END
    tl-perf --layout hip-activity run.tl >sheets
    same "$(columns kernel_summary Instances 'Total Time (ns)' <sheets)" '3|12000'
    same "$(columns category_summary Category 'Total runtime (ms)' <sheets | grep -m1 total_incl)" 'total_incl_comm|0.012'
    same "$(columns hip_summary Name <sheets)" hipGetDevice
    run -0 --separate-stderr tl-perf --layout hip-activity --ops tracelens run.tl
    same "$(columns kernel_summary Instances <<<"$output")" 1
    contains "$stderr" '(2 kernels, 0.002 ms)'
    contains "$stderr" '(1 call, 0.001 ms)'
}

@test "activity: every dialect gives its sizes" {
    make_run
    same "$(tl-perf --layout hip-activity --min-event-ns 0 run.pftrace |
        columns kernel_summary Name GridXYZ GridX BlockX LDS Scratch Time Avg StdDev)" \
        'attn_fwd.kd|    512    1    1|512|128|512|1024|97.2%|97.160 μs|0 ns
void scale<float>(float*, int) [clone .kd]|   1000    1    1|1000|256|0|0|2.8%|2.840 μs|0 ns'
}

@test "activity: short kernels stay in xla_top, and the thread filter uses the issuing thread" {
    make_run
    tl-perf --layout hip-activity --ops tracelens --max-tid 40 --min-tid -5 run.pftrace >sheets
    same "$(columns xla_top Count 'Total time (ms)' <sheets)" '1|0.00284'
    same "$(columns kernel_summary Name <sheets)" ''
    same "$(columns hip_summary Name Instances <sheets)" $'hipMemcpyHtoDAsync|1\nhipLaunchKernel|1'
}

@test "activity: without data the sheets have neither rows nor header" {
    pftrace <<<'packet { sequence: 1 }' >empty.pftrace
    TraceLens_generate_perf_report_pftrace_hip_activity --trace_path empty.pftrace --output_csvs_dir out
    same "$(cat out/{category_summary,xla_top,kernel_summary,hip_summary}.csv | tr -d '\n')" ''
}

@test "activity: Markdown" {
    sed 's/attn_fwd/kernel_func/' "$RUN/run_results.pftrace.txt" | pftrace >run.pftrace
    TraceLens_generate_perf_report_pftrace_hip_activity --trace_path run.pftrace --write_md \
        --hip_summary_top 1 --output_csvs_dir out
    same "$(grep '^#' run_report.md | xargs)" \
        '# ROCm Perfetto Trace Report ## category_summary ## xla_top ## kernel_summary ## hip_summary'
    contains "$(cat run_report.md)" $'Agents: Agent-1 (GPU ID 0)\n\nUsed FA v3 kernels detected: 1'
    same "$(grep -c '^| hip' run_report.md) $(grep -c ',hip' out/hip_summary.csv)" '1 2'
    same "$(cd out && echo *)" 'category_summary.csv hip_summary.csv kernel_summary.csv xla_top.csv'
}

@test "api: times in the call, the queue and the GPU, by the true thread" {
    make_run
    same "$(tl-perf --layout hip-api run.pftrace |
        columns api_kernel_summary TID AMin_ns QMin_ns KMin_ns TMin_ns 'API Name')" \
        '40|6000|4000|2840|12840|hipLaunchKernel
40|6000|4000|40000|50000|hipMemcpyHtoDAsync
41|8000|12000|97160|117160|hipLaunchKernel'
}

@test "api: processes are not joined, and a kernel may be named register" {
    for pid in 1 2; do
        echo "{\"cat\":\"hip_api\",\"name\":\"hipLaunchKernel\",\"pid\":$pid,\"tid\":$pid,\"ts\":1,\"dur\":1,\"args\":{\"corr_id\":1}}"
        echo "{\"cat\":\"kernel_dispatch\",\"name\":\"gemm_register_tiled(float*) [clone .kd]\",\"pid\":$pid,\"ts\":5,\"dur\":${pid}0.5,\"args\":{\"corr_id\":1}}"
    done | jq -s '{traceEvents: .}' >t.json
    same "$(tl-perf --layout hip-api t.json | columns api_kernel_summary PID KMax_ns 'Kernel Name')" \
        '1|10500|gemm_register_tiled(float*) [clone .kd]
2|20500|gemm_register_tiled(float*) [clone .kd]'
}

# survivors OPTION...: the kernels that a graph launch is paired with.
survivors() {
    sheets hip-api "$@" <<'END' | columns api_kernel_summary 'Kernel Name' | xargs
api|0|1|.|1|1|0|1|hipGraphLaunch|corr=1
kernel|0|2|.|2|0|9|1|a_12[x]|corr=1
kernel|0|3|.|2|0|5|1|b.c|corr=1
kernel|0|4|.|2|0|2|1|redzone_checker_kernel|corr=1
END
}

@test "api: every GPU event of every call counts, a graph launch's too" {
    same "$(survivors)" 'a_12[x] b.c redzone_checker_kernel'
}

@test "api: TraceLens's choice is a launch's earliest kernel that is not excluded, with a warning" {
    local options=(--ops tracelens --include-nonlaunch-apis)
    contains "$(survivors --ops tracelens 2>&1)" 'left out of api_kernel_summary (3 events, 0.003 ms)'
    same "$(survivors "${options[@]}")" b.c
    same "$(survivors "${options[@]}" --exclude-kernel-regex '')" redzone_checker_kernel
    same "$(survivors "${options[@]}" --allow-multi-kernel-per-api)" 'a_12[x] b.c'
}

@test "api: the exclusion is Perl-style" {
    for pair in '_\d+\[=b.c redzone_checker_kernel' '(?i)^(?:A|RED).*?_=b.c' '^(?!b)=b.c' \
        '(?P<letter>e).*\k<letter>=a_12[x] b.c'; do
        same "$(survivors --exclude-kernel-regex "${pair%=*}")" "${pair#*=}"
    done
    for pattern in '[a' '(a' "a\\"; do
        run -2 tl-perf --layout hip-api --exclude-kernel-regex "$pattern" "$RUN"
        contains "$output" "cannot take '$pattern'"
    done
}

@test "copies: ROCm 7's agents keep their numbers" {
    make_run
    same "$(tl-perf --layout memory-copy run.pftrace | columns memory_copy_by_copy_bytes copy_bytes direction count)" \
        '4096|h2d (GPU 1)|1'
    same "$(sheets memory-copy <<'END' | columns memory_copy_by_copy_bytes direction
memcpy|0|1|.|2|0|0|1|MEMORY_COPY_HOST_TO_HOST|bytes=10
memcpy|0|2|.|2|0|2|1|MEMORY_COPY_DEVICE_TO_DEVICE|bytes=9|src_agent=2|dst_agent=3
memcpy|0|3|.|2|0|4|1|MEMORY_COPY_DEVICE_TO_HOST|bytes=9
memcpy|0|4|.|2|0|6|1|MEMORY_COPY_DEVICE_TO_HOST
END
    )" $'d2d (GPU 2 -> GPU 3)\nd2h (GPU ?)\nother\nd2h (GPU ?)'
}

@test "copies: those of unknown size count; TraceLens's command says that it left them out" {
    same "$(tl-perf --layout memory-copy "$RUN" | columns memory_copy_by_copy_bytes copy_bytes count)" '|1'
    run -0 TraceLens_generate_perf_report_pftrace_memory_copy --trace_path "$RUN" --output_csvs_dir out
    contains "$output" 'copies of unknown size were left out (1 event, 0.040 ms)'
}

@test "genesis: copies count in the steady state" {
    same "$(sheets genesis <<'END' | columns gpu_timeline 'time ms' | xargs
kernel|0|1|.|2|0|100|100|a
memcpy|0|2|.|2|1|150|100|MEMORY_COPY_HOST_TO_DEVICE
kernel|0|3|.|2|0|400|100|a
memcpy|0|4|.|2|1|490|100|MEMORY_COPY_DEVICE_TO_HOST
END
    )" '0.4 0.2 0.11 0.25 0.15'
}

@test "genesis: a gap is measured from the latest end" {
    same "$(steady <<<'0-0.5 1-4 1.1-1.2 3.5-4.5')" \
        'Steady state: last_5.0s, 4 kernels, 88.9% GPU utilisation over a window of 4500.000 ms'
}

@test "genesis: the burst after the longest gap, the last seconds, or the only kernel" {
    contains "$(steady <<<'0-1 3.5-4 4-5')" 'after_max_gap_2500.0ms, 2 kernels, 100.0%'
    contains "$(steady --steady-state-fallback-s 1 <<<'0-1 3-3.1 4-5')" 'last_1.0s, 1 kernel, 100.0%'
    contains "$(steady <<<'0-1 1-7')" 'last_5.0s, 1 kernel, 100.0% GPU utilisation over a window of 6000.000 ms'
    contains "$(steady <<<'2-3')" single_dispatch
}

@test "genesis: a capture with any prefix, a log, a manifest and a Perfetto trace" {
    mkdir -p 'a capture/kernel_trace'
    sed 's/attn_fwd/func_broad_phase_with_a_name_that_goes_on_for_far_too_long/' \
        "$RUN/run_kernel_trace.csv" | gzip >'a capture/kernel_trace/7_kernel_trace.csv.gz'
    pftrace <"$RUN/run_results.pftrace.txt" >'a capture/7_results.pftrace'
    echo 'wall_time=unknown wall_time=2.0s wall_time=9s' >'a capture/run.log'
    echo '{"n_envs": 64, "precision": "fp32"}' >'a capture/capture_manifest.json'
    TraceLens_generate_perf_report_genesis --capture-dir 'a capture' --kernel-details --keep-work --output_csvs_dir out
    same "$(cd out && LC_ALL=C && echo *)" "$(printf '%s.csv\n' gpu_timeline kernel_{details,summary,summary_by_category} \
        pftrace_hip_activity_{category_s,hip_summar,kernel_sum,xla_top} pftrace_memory_copy_memory_copy \
        short_kernel_histogram short_kernels_summary | xargs)"
    contains "$(cat out/kernel_details.csv)" ',97.16,5,2,256,2,1,64,2,1,1,41'
    [[ -s analysis_output/genesis_perf_report.xlsx ]]
    for part in 'n_envs: 64' 'precision: fp32' 'last_2.1s, 2 kernels' '| hipLaunchKernel |' \
        '| func_broad_phase_with_a_name_that_goes_on_for_far... | 1 |' '| Broadphase Collision |'; do
        contains "$(cat analysis_output/genesis_summary.md)" "$part"
    done
}

@test "genesis: with only JSON the timeline covers the whole run, and empty sheets are left out" {
    sed 's/1202840/1250000/' "$RUN/run_results.json" >run_results.json
    TraceLens_generate_perf_report_genesis --combined-run-dir . --output-dir out --output_csvs_dir out
    contains "$(cat out/gpu_timeline.csv)" total_time,1.0,100.0
    [[ ! -e out/short_kernels_summary.csv ]]
}

@test "--sheet gives an optional sheet of any layout without its option" {
    same "$(echo '1.000|9.000|k' | kernels genesis --sheet top_kernels | columns top_kernels name Count)" 'k|1'
    same "$(echo '1.000|9.000|k' | kernels hip-activity --sheet answer | sheet_names)" answer
    same "$(echo 'api|0|1|.|1|1|1.000|9.000|hipFree' | sheets hip-activity --no-hip-summary --sheet hip_summary |
        columns hip_summary Name Instances)" 'hipFree|1'
}

@test "genesis: the columns of ROCm 6.2 give ids of 0" {
    printf 'Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n4,k,1000,3000\n' >k.csv
    same "$(tl-perf --layout genesis --kernel-details k.csv | columns kernel_details stream dispatch_id agent_id thread_id)" \
        '0|0|4|0'
}

@test "the standard report counts all GPU work, launched or not, and compares vendors" {
    sqlite3 t.sqlite <"$DATA/nsight.sql"
    same "$(tl-perf t.sqlite | cell gpu_timeline busy_time 'time ms')" 0.008 # 16 us on two GPUs
    tl-perf "$RUN" >amd.tl
    same "$(cell gpu_timeline busy_time 'time ms' <amd.tl)" 0.14
    tl-perf t.sqlite >nvidia.tl
    contains "$(tl-compare amd.tl nvidia.tl | grep -P '\tbusy_time\t')" $'\t0.14\t'
}

@test "a trace of either vendor can be fused and read back" {
    sqlite3 t.sqlite <"$DATA/nsight.sql"
    tl-fuse "$RUN" t.sqlite -o fused.json
    same "$(tl-parse fused.json | total kernel)" '5 114500'
}

@test "corpus: every trace goes through tl-report" {
    needs_corpus
    for input in "$TRACES"/rocprof/{908*,*/,*/*.{pftrace,db,json.gz},*/*/*.pftrace} "$TRACES"/nsys/*; do
        tl-report "$input" -o report.xlsx >summary.txt
        # The ranges of PyTorch's emit_nvtx are ops, which have sheets of their own.
        tl-parse "$input" >events.tl
        if grep -q '^op\b' events.tl; then sheet=ops_summary; else sheet=kernel_summary; fi
        contains "$(tl-parse report.xlsx | sheet_names)" "$sheet"
    done
}
