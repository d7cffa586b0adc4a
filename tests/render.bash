# Shared by the tests of the renderers: `load render`.

# A small report, with a sheet for each chart.
report() {
    tabs <<'END'
#tl|v1|0
#meta|0|file="runs/train.json.gz"|format=kineto|roofline_gpu="MI300X"|roofline_basis="measured"
#meta|0|mem_bw_gbps=5000|max_achievable_tflops={"matrix_bf16":700,"matrix_fp8":1300,"vector_fp32":80}
#meta|0|environment={"PASSWORD":"hunter2"}
#device|0|id=0|name="AMD Instinct MI300X"
#device|0|id=1|name="AMD Instinct MI300X"
#warning|0|code=unlinked|cause="GPU events have no launch"|count=3|unit=event|time=1500.000|remedy="synchronise first"
#sheet|gpu_timeline|type|time ms|percent
row|gpu_timeline|computation_time|6.0|60.0
row|gpu_timeline|exposed_comm_time|1.0|10.0
row|gpu_timeline|exposed_memcpy_time|0.5|5.0
row|gpu_timeline|busy_time|7.5|75.0
row|gpu_timeline|idle_time|2.5|25.0
row|gpu_timeline|total_time|10.0|100.0
#sheet|ops_summary_by_category|op category|Count|total_direct_kernel_time_ms|Percentage (%)
row|ops_summary_by_category|GEMM|1200|4.5|75.0
row|ops_summary_by_category|elementwise|30|1.5|25.0
#sheet|ops_summary|name|total_direct_kernel_time_sum|total_direct_kernel_time_ms|Count|Percentage (%)
row|ops_summary|aten::mm|4500.0|4.5|1200|75.0
row|ops_summary|aten::add|1500.0|1.5|30|25.0
#sheet|unified_perf_summary|name|op category|Input Dims|ex_UID|FLOPS/Byte|Compute Spec|TFLOPS/s_mean|Kernel Time (µs)_sum
row|unified_perf_summary|aten::mm|GEMM|((512, 1024), (1024, 4096))|12345|300.0|matrix_bf16|400.0|4500.0
row|unified_perf_summary|aten::add|elementwise|((512, 1024), (512, 1024))|12399|0.1|vector_fp32|0.2|1125.0
#sheet|findings|rank|finding|impact (%)|evidence|remedy|command
row|findings|1|The GPU is idle a quarter of the time|25.0|2.5 ms of 10 ms|use graphs|tl-path train.json.gz
row|findings|2|second|4.0||b|
row|findings|3|third|3.0||c|
row|findings|4|fourth|2.0||d|
#sheet|flame|stack|gpu_time_us
row|flame|Model;Block;aten::mm|4500.0
row|flame|Model;Block;aten::add|500.0
row|flame|Model;aten::add|1000.0
#sheet|steps|step|time_us|computation_us|exposed_comm_us|exposed_memcpy_us|idle_us|slow
row|steps|1|4000.0|3000.0|500.0|250.0|250.0|False
row|steps|2|6000.0|3000.0|500.0|250.0|2250.0|True
#sheet|straggler_summary|rank|total_wait_time_us|pct_arrived_last
row|straggler_summary|1|0.0|100.0
row|straggler_summary|0|800.0|0.0
#sheet|nccl_all2allv_heatmap|src_rank|dst_rank|total_sent_MB
row|nccl_all2allv_heatmap|0|1|3.0
row|nccl_all2allv_heatmap|1|0|1.0
#sheet|diff_waterfall|part|trace1_us|trace2_us|delta_us
row|diff_waterfall|total|1000.0|1200.0|200.0
row|diff_waterfall|GEMM|600.0|1000.0|400.0
row|diff_waterfall|idle|400.0|200.0|-200.0
#end
END
}

# names NAME...: a sheet of text, with these cells as a stream spells them.
names() {
    printf '#sheet\tnames\tname\n#types\tsheet=names\ttext\n'
    printf 'row\tnames\t%s\n' "$@"
}

# many_rows COUNT: a sheet that is hard to compress.
many_rows() {
    awk -v count="$1" 'BEGIN {
        print "#sheet\tlong\tn\ttext"
        for (i = 1; i <= count; i++) printf "row\tlong\t%d\tkernel_%d\n", i, i * 7919 % 1000003 }'
}

# within_kilobytes N COMMAND...: runs it as if the disk had only that much room for each file.
within_kilobytes() (
    trap '' XFSZ
    ulimit -f "$1"
    "${@:2}"
)

# at_terminal COMMAND: runs a line of shell with a terminal as its output.
at_terminal() {
    script -qec "$1" /dev/null </dev/null | tr -d '\r'
}

# The names in the current folder, hidden ones too, on one line.
files_here() {
    find . -mindepth 1 ! -name 'separate-stderr-*' ! -name '.tl.*' -printf '%P\n' | LC_ALL=C sort | paste -sd ' '
}
