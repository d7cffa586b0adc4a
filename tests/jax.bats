#!/usr/bin/env bats
# Reports on JAX profiles. XLA's names hold dollar signs, which must stay as they are.
# shellcheck disable=SC2016

load helpers
load xplane/helpers

JAX=$TRACES/jax

# Two GPUs. The first runs a product of two kernels twice, and a collective beside a fusion.
two_gpus() {
    local numbers='{"lhs_contracting_dimensions":["1"],"rhs_contracting_dimensions":["0"]}'
    xplane <<END
plane|0|/host:metadata
program|jit_step(3)
computation|1
hlo|custom-call.1|custom-call|(f32[100,200]{1,0},s8[8])|f32[100,50]{1,0} f32[50,200]{1,0}|target: '__cublas\$gemm' config: '{"gemm_backend_config":{"beta":0,"dot_dimension_numbers":$numbers}}' metadata { op_name: "jit(step)/dot_general" }
hlo|fusion.12|fusion|f32[4]|s64[4]{0} f32[]|metadata { op_name: "jit(step)/remat(a,b)/add" }
plane|0|/device:GPU:0
line|7|Stream #7(Compute)
event|nvjet_a_TNT|10|3|correlation_id=1|hlo_op=custom-call.1|program_id=3|hlo_module=jit_step
event|gemm_split_reduce|13|1|correlation_id=2|hlo_op=custom-call.1|program_id=3|hlo_module=jit_step
event|nvjet_a_TNT|20|6|correlation_id=3|hlo_op=custom-call.1|program_id=3|hlo_module=jit_step
event|gemm_split_reduce|26|2|correlation_id=4|hlo_op=custom-call.1|program_id=3|hlo_module=jit_step
event|fusion_12|30|4|correlation_id=5|hlo_op=fusion.12|program_id=3|hlo_module=jit_step
event|Memset|38|2
line|8|Stream #8(Compute)
event|ncclKernel|32|4
plane|1|/device:GPU:1
line|7|Stream #7(Compute)
event|__amd_rocclr_copyBuffer.kd|10|1
event|fusion_3|19|1
plane|0|/host:CPU
line|1|python
event|launch|1|1|correlation_id=1
event|launch|2|1|correlation_id=2
event|launch|3|1|correlation_id=3
event|launch|4|1|correlation_id=4
event|launch|5|1|correlation_id=5
END
}

jax_report() {
    tl-perf --layout jax "$@" 2>/dev/null
}

# decoder SCALE: three tokens of two layers, and the start of a fourth, whose GEMMs take SCALE us.
decoder() {
    awk -v scale="$1" 'function run(name, path, dur) {
            print "event|" name "|" now "|" dur (path ? "|name=jit(f)/Transformer/block_" layer "/" path : "")
            now += dur
        }
        BEGIN {
            print "plane|0|/device:GPU:0\nline|7|Stream #7"
            for (block = now = 0; block < 7; block++) {
                layer = block % 2
                run("norm", "norm_attn/layernorm", 1)
                run("gemm_1", "attn/q/dot_general", scale)
                run("PostGSU_4", "", 2)
            }
        }' | xplane
}

@test "the JAX report has a timeline for each GPU, and their mean" {
    two_gpus | jax_report >sheets
    same "$(sheet_names <sheets)" 'gpu_timeline gpu_events_averages kernel_launchers kernel_launchers_summary kernel_launchers_summary_by_category kernel_launchers_unique_args df_xla_perf xla_summary op_gemm'
    same "$(columns gpu_timeline 'time ms' gpu_pid <sheets | xargs)" \
        '0.016|1 0.002|1 0.002|1 0.02|1 0.01|1 0.03|1 0.004|1 0.002|1 0.002|2 0.0|2 0.0|2 0.002|2 0.008|2 0.01|2 0.0|2 0.0|2'
    near "$(cell gpu_events_averages busy_time 'time ms' <sheets)" 0.011 1e-9
    near "$(cell gpu_events_averages busy_time percent <sheets)" 55
}

@test "each kernel is its own launcher, launched or not" {
    two_gpus | jax_report >sheets
    same "$(columns kernel_launchers name 'op category' GPU_kernel_launch_latency <sheets | sed -n '1p;5,7p')" \
        $'nvjet_a_TNT|GEMM|9.0\nfusion_12|Uncategorized Events/XLA|25.0\nncclKernel|Communication rccl/nccl|\n__amd_rocclr_copyBuffer.kd|Uncategorized Events/XLA|'
    same "$(columns df_xla_perf 'Input Dims' 'Input type' total_input_bytes kernel_details <sheets | head -1)" \
        "((4,),)|('s64',)|32|[{'name': 'fusion_12', 'dur': 4.0, 'custom_call_target': 'NA', 'operands': ['s64[4]{0}', 'f32[]'], 'outputs': 'NA', 'metadata': 'metadata={op_name=\"jit(step)/remat(a,b)/add\"'}]"
    same "$(columns xla_summary name Count 'time ms per gpu' <sheets | head -1)" 'fusion_|2|0.0025'
}

@test "rates divide an instruction's work by the time of all the kernels of its execution" {
    same "$(two_gpus | jax_report | columns op_gemm name 'param: M' 'param: N' 'param: transpose' TFLOPS/s_max TFLOPS/s_min 'Kernel Time (µs)_sum')" \
        $'nvjet_a_TNT|200|100|(True, False)|0.5|0.25|9.0\ngemm_split_reduce|200|100||0.5|0.25|3.0'
}

@test "the standard report has an op for each instruction, with its FLOPs" {
    two_gpus | tl-perf 2>/dev/null >sheets
    same "$(columns ops_summary name Count total_direct_kernel_time_sum <sheets)" $'__cublas$gemm|2|12.0\nfusion|1|4.0'
    same "$(columns GEMM 'param: M' 'param: N' GFLOPS_first TFLOPS/s_max <sheets)" '100|200|0.002|0.5'
}

@test "keywords choose the kernels of the kernel sheets, from the whole of the metadata" {
    two_gpus >profile
    jax_report --keyword 'b)/add' --keyword absent profile >sheets
    same "$(columns kernel_launchers_summary name 'Percentage (%)' <sheets)" 'fusion_12|100.0'
    run --separate-stderr tl-perf --layout jax --keyword REMAT profile
    same "$(sheet_names <<<"$output")" 'gpu_timeline gpu_events_averages op_gemm'
    contains "${stderr?}" "no kernel's metadata has any of the keywords"
}

@test "a list of kernels longer than a batch is whole" {
    awk 'BEGIN { print "plane|0|/device:GPU:0\nline|7|Stream #7"; for (i = 0; i < 2500; i++) print "event|k|" i "|1" }' |
        xplane | jax_report --sheet kernel_launchers >sheets
    same "$(sheet_names <sheets)" kernel_launchers
    same "$(columns kernel_launchers UID <sheets)" "$(seq 0 2499)"
}

@test "a simulator adds its times to op_gemm" {
    two_gpus | jax_report --gpu MI300X --simulator 'while read -r _; do echo 2; done' >sheets
    same "$(columns op_gemm 'Origami Time (µs)_first' 'Pct Origami_max' <sheets | head -1)" '2.0|50.0'
}

@test "the wrapper writes a workbook beside the profile, unless it is given a folder" {
    two_gpus >'-my host.xplane.pb'
    TraceLens_generate_perf_report_jax --profile_path='-my host.xplane.pb'
    [[ -s './-my host_perf_report.xlsx' ]]
    TraceLens_generate_perf_report_jax --profile_path='-my host.xplane.pb' --output_csvs_dir a/b \
        --output_xlsx_path unwanted.xlsx --gpu_arch_platform MI300X
    [[ -s a/b/op_gemm.csv && ! -e unwanted.xlsx ]]
    run ! grep -i roofline a/b/op_gemm.csv
}

@test "a profile with no GPU event is an error, and writes nothing" {
    printf 'plane|0|/host:CPU\nline|1|python\nevent|f|1|1\n' | xplane >cpu.xplane.pb
    run -1 TraceLens_generate_perf_report_jax --profile_path cpu.xplane.pb
    contains "$output" 'cpu.xplane.pb: there is no GPU event'
    [[ ! -e cpu_perf_report.xlsx ]]
}

@test "the analysis has hidden communication, computation by category, and the library GEMMs" {
    two_gpus | tl-perf --layout jax-analysis 2>/dev/null >sheets
    same "$(columns gpu_events_averages type 'time ms' <sheets | sed -n 6,7p)" $'total_time|0.02\noverlapped_comm|0.001'
    same "$(columns gpu_events_categorized_mean name count 'time ms per gpu' <sheets)" $'GEMM|4|0.006\nUncategorized Events|3|0.003'
    near "$(cell gpu_events_categorized_mean GEMM percent <sheets)" 66.6667
    near "$(cell xla_grouped fusion_ percent <sheets)" 83.3333
    same "$(columns gemms name Batch M N K Beta Type <sheets)" '%custom-call.1|1|200|100|50|0|fp32'
    same "$(columns gemms_detailed 'Kernel Time (µs)' TFLOPS/s 'param: Op B' <sheets | xargs)" '3.0|0.5|1 1.0|0.5|1 6.0|0.25|1 2.0|0.25|1'
}

@test "stages give the time of a decoder by token and layer" {
    decoder 5 >a.pb
    stages() {
        tl-perf --layout jax-stages --token-start block_0/norm_attn "$@" a.pb 2>/dev/null
    }
    stages --tokens 1:8 --layers 0:1 >sheets
    same "$(columns token_summary tokens layers 'ms per token' <sheets)" '2|4|0.016'
    same "$(columns stage_summary name 'us per layer' <sheets)" $'attn/q/dot_general|5.0\nPostGSU_|2.0\nnorm_attn/layernorm|1.0'
    same "$(stages --layers 1:1 --stage 'post_gsu=Post*SU' --stage q_gemm=/attn/q/ | columns stage_summary name Count | xargs)" \
        'q_gemm|3 post_gsu|3 other|3'
    run -1 stages --device 3
    run -2 stages --tokens 8:1
    run -2 stages --stage nameless
}

@test "tl-compare sets the stages and categories of two profiles side by side" {
    for scale in 5 10; do
        decoder "$scale" >profile
        tl-perf --layout jax-stages profile >"s$scale.tl"
        tl-perf --layout jax-analysis profile >"a$scale.tl"
    done
    near "$(tl-compare s5.tl s10.tl | cell stage_summary attn/q/dot_general 'us per layer__s10_pct')" 100
    near "$(tl-compare a5.tl a10.tl | cell gpu_events_categorized_mean GEMM 'time ms per gpu__a10_diff')" 0.035 1e-9
}

# host DURATION...: one GPU for each duration, in an all-gather of 1.5 MiB over eight.
host() {
    {
        printf '%s\n' 'plane|0|/host:metadata' 'program|jit_step(3)' 'computation|1' \
            'hlo|gather.3|all-gather-start|f32[8]|f32[393216]|iota { count: 1 size: 8 dims: 8 }'
        for ((gpu = 0; gpu < $#; gpu++)); do
            printf '%s\n' "plane|$gpu|/device:GPU:$gpu" 'line|7|Stream #7' \
                "event|ncclKernel|10|${*:gpu+1:1}|correlation_id=$gpu|hlo_op=gather.3|program_id=3"
        done
    } | xplane
}

@test "tl-nccl numbers GPUs across hosts, and measures a group by its shortest kernel" {
    host 500 501 502 503 >a.xplane.pb
    host 504 412.785 506 507 >b.xplane.pb
    tl-nccl a.xplane.pb b.xplane.pb >sheets
    same "$(columns jax_collectives_long node gpu_rank collective_id 'data(bytes)' process_name <sheets | tail -1)" \
        '1|7|gather.3_0|1572864|b /device:GPU:3'
    same "$(columns jax_bandwidth_by_group fastest_gpu_rank participants_in_data algorithmic_bytes <sheets)" '5|8|12582912'
    near "$(cell jax_bandwidth_by_type all-gather avg_bandwidth_gbps <sheets)" 28.389
    near "$(cell jax_bandwidth_by_instruction gather.3 avg_bus_bandwidth <sheets)" 24.841
    near "$(cell nccl_summary_implicit_sync allgather 'bus bw (GB/s)_mean' <sheets)" 24.841
    same "$(tl-nccl a.xplane.pb | columns jax_bandwidth_by_group gpus_in_data actual_group_size)" '[0, 1, 2, 3]|8'
}

@test "a collective's data is its operands, and its spread is over slices" {
    xplane <<'END' | tl-nccl >sheets
plane|0|/host:metadata
program|jit_step(3)
computation|1
hlo|a|reduce-scatter|f32[64,8]|f32[256,8]|groups { ids: [0, 1, 2, 3] }
hlo|b|collective-permute-start|(f32[64,8],f32[64,8])|f32[64,8]|pairs { target: 1 }
hlo|psum.3|all-reduce|(f32[],f8e5m2[4])|f32[] f8e5m2[4]
hlo|big|all-to-all|u8[1]|u8[1073741824]|groups { ids: [0, 1] }
plane|0|/device:GPU:0
line|7|Stream #7
event|nccl|1|1|correlation_id=1|hlo_op=a|program_id=3
event|nccl|2|1|correlation_id=2|hlo_op=b|program_id=3
event|nccl|3|0|correlation_id=3|hlo_op=psum.3|program_id=3
event|nccl|4|1|correlation_id=4
event|nccl|5|1000000|correlation_id=5|hlo_op=big|program_id=3
event|nccl|2000000|500000|correlation_id=6|hlo_op=big|program_id=3
END
    same "$(columns jax_collectives_long collective_name type 'data(bytes)' <sheets | head -4 | xargs)" \
        'a|reduce-scatter|8192 b|collective-permute|2048 psum.3|all-reduce|8 unknown|other|'
    same "$(columns jax_bandwidth_by_type type total_slices std_bandwidth_gbps p25_bandwidth_gbps p75_bus_bandwidth_gbps avg_data_size_mb <sheets | tail -1)" \
        'all-to-all|2|0.5|1.25|0.875|1024.0'
    same "$(columns jax_bandwidth_by_instruction collective_name <sheets | xargs)" 'a b big'
}

@test "the reports of real profiles agree with TraceLens's" {
    conform 'jax-*'
}

@test "every real profile with GPU events goes through tl-report" {
    needs_corpus
    for name in conv-jax06 conv-jax08 elementwise gemm synthetic-collectives te-attention v100-tensorflow; do
        tl-report "$JAX/$name.xplane.pb" -o "$name.xlsx"
        contains "$(tl-parse "$name.xlsx" | sheet_names)" unified_perf_summary
    done
}

@test "real profiles have the figures that TraceLens gets wrong" {
    needs_corpus
    jax_report "$JAX/gemm.xplane.pb" >sheets
    same "$(columns op_gemm 'param: M' 'param: N' 'param: K' GFLOPS_first <sheets | head -1)" '8192|8192|4096|549.755813888'
    near "$(columns op_gemm TFLOPS/s_mean <sheets | head -1)" 904.16 0.005
    same "$(jax_report "$JAX/elementwise.xplane.pb" | columns df_xla_perf total_input_bytes | awk '{ sum += $1 } END { printf "%.0f", sum }')" 8054865920

    jax_report "$JAX/conv-jax06.xplane.pb" >sheets
    same "$(columns op_conv 'param: filter_shape' GFLOPS_first 'Data Moved (MB)_first' <sheets | uniq -c | xargs)" \
        '2 (5120, 16, 1, 2, 2)|36.60972032|552.24609375'
    near "$(cell op_conv Im3d2Col TFLOPS/s_mean <sheets)" 118.880
    near "$(cell op_conv Im3d2Col TB/s_mean <sheets)" 1.8804 0.00005
    near "$(cell gpu_events_averages busy_time 'time ms' <sheets)" 2.2377605 1e-9

    jax_report "$JAX/te-attention.xplane.pb" >sheets
    same "$(columns op_fa_fwd 'param: B' 'param: N_Q' 'param: H_Q' 'param: d_h_qk' 'param: causal' GFLOPS_first 'Data Moved (MB)_first' <sheets)" \
        '2|2048|16|128|True|34.359738368|64.0'
    near "$(columns op_fa_fwd TFLOPS/s_mean <sheets)" 168.65 0.005
    same "$(columns op_fa_bwd GFLOPS_first 'Data Moved (MB)_first' <sheets | uniq -c | xargs)" '3 85.89934592|112.0'
    near "$(columns op_fa_bwd TFLOPS/s_mean <sheets | head -1)" 184.93 0.01
    same "$(columns op_te name_count <sheets | xargs)" '20 10'
    same "$(columns op_gemm name 'param: B' 'param: M' 'param: N' 'param: K' GFLOPS_first 'Data Moved (MB)_first' <sheets | head -1)" \
        'gemm_fusion_dot.kd|2|6144|4096|1024|103.079215104|232.0'
    contains "$(cell kernel_launchers gemm_fusion_dot.kd kernel_details <sheets)" 'jvp(bsd,de->bse)/dot_general"'
}

@test "the collectives of the four-GPU profile have their known bandwidths" {
    needs_corpus
    same "$(tl-nccl "$JAX/synthetic-collectives.xplane.pb" |
        columns jax_bandwidth_by_group collective_id gpu_group duration_us bus_bandwidth_scaler algorithmic_bandwidth_gbps |
        awk -F'|' '$1 ~ /_0$/ { printf "%s %s %s %.2f\n", $2, $3, $4, $5 }')" "$(cat <<'END'
[0, 2] 100.0 0.5 78.12
[1, 3] 110.0 0.5 71.02
[0, 1, 2, 3] 200.0 0.75 39.06
[0, 1] 50.0 1.0 39.06
[2, 3] 70.0 1.0 27.90
[0, 1] 40.0 1.0 48.83
[1, 2] 50.0 1.0 39.06
[2, 3] 60.0 1.0 32.55
[3, 0] 40.0 1.0 48.83
END
    )"
}
