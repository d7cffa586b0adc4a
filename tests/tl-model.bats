load helpers
load models

TENSILE=Cijk_Alik_Bljk_BBS_BH_MT256x144x32_MI16

# roofline_gpu TAGS [OPTION]...: the GPU that tl-perf takes for a device with these tags.
roofline_gpu() {
    { tabs <<<"#device|0|id=0|$1" && product 64 64 64 | launches; } | tl-perf "${@:2}" |
        sed -n 's/.*roofline_gpu="\([^"]*\)".*/\1/p'
}

@test "op lines gain their cost, and every other line passes unchanged" {
    { product 2 4 3 nvjet_tst_TNN && echo 'my::op|void at::native::reduce_kernel' && echo 'my::op|k'; } |
        launches | tl-tree >tree.tl
    tl-model tree.tl >modelled.tl
    same "$(op_tags category family flops moved spec param.K param.transpose <modelled.tl)" \
        'GEMM|GEMM|48|52|matrix_bf16|3|[true,false]
reduce||||||
other||||||'
    same "$(sed 's/\t\(category\|class\)=.*//' modelled.tl)" "$(<tree.tl)"
    same "$(tl-model modelled.tl)" "$(<modelled.tl)"
}

@test "the report is the same with and without tl-model" {
    same "$(tl-model "$SAMPLE" | tl-perf)" "$(tl-perf "$SAMPLE")"
}

@test "the report of every corpus trace of models is the same with and without tl-model" {
    needs_corpus
    for trace in "$TRACES"/*/synthetic-models-*.json.gz "$TRACES"/pytorch/{norm-layers,compile-triton}.json.gz; do
        cmp <(tl-model "$trace" | tl-perf) <(tl-perf "$trace")
    done
}

@test "--ops tracelens leaves the ops that only tl models" {
    echo 'aten::_softmax|softmax_warp|dims=[[4,8]]|types=["float"]' | launches >in.tl
    same "$(tl-model in.tl | op_tags category flops)" 'Softmax_fwd|160'
    same "$(tl-model --ops tracelens in.tl | op_tags category flops)" 'other|'
}

@test "the type of a tensor list comes from its kernel, and is marked as inferred" {
    run -0 op_tags moved inferred < <(launches <<END | tl-model
aten::cat|CatArrayBatchedCopy<OpaqueType<2u>, unsigned int>|dims=[[[2,5],[4,5]],[]]|types=["TensorList","Scalar"]
aten::_foreach_neg_|multi_tensor_apply_kernel<Unary<double, 1>>|dims=[[[30]]]|types=["TensorList"]
$(product 2 4 3)
END
    )
    same "${lines[*]}" '120|true 480|true 52|'
}

@test "a float product whose kernel uses TF32 is held to the TF32 rate" {
    echo 'aten::mm|sm80_xmma_gemm_f32f32_tf32f32_f32|dims=[[8,8],[8,8]]|types=["float","float"]' | launches >in.tl
    same "$(tl-model in.tl | op_tags spec)" matrix_tf32
    same "$(tl-model --ops tracelens in.tl | op_tags spec)" matrix_fp32
}

@test "so is one of Tensile's MX kernels, and a Triton kernel, which does not say" {
    for kernel in Cijk_Ailk_Bljk_S_MX_B_MT256x256x16 triton_tem_fused_mm_0 Cijk_Ailk_Bljk_S_B_MT16x16x16; do
        echo "aten::mm|$kernel"'|dims=[[8,8],[8,8]]|types=["float","float"]'
    done | launches >in.tl
    same "$(tl-model in.tl | op_tags spec inferred | xargs)" 'matrix_tf32| matrix_tf32|true matrix_fp32|'
    near "$(tl-model aten::mm --dims 8192x8192,8192x8192 --type fp64 --gpu MI300X | figure 'Roofline TFLOPS/s')" 163.4
}

@test "a copy between host and device has bytes and no roofline" {
    for copy in HtoD DtoD; do
        echo "aten::copy_|Memcpy $copy"'|dims=[[1024,1024],[1024,1024]]|types=["float","float"]' | launches |
            sed 's/^kernel/memcpy/' | tl-perf --gpu H100 | columns UnaryElementwise 'Data Moved (MB)_first' 'Roofline Bound_first' >"$copy"
    done
    same "$(cat HtoD DtoD | xargs)" '8.0|<no column> 8.0|MEMORY_BOUND'
}

@test "missing, ragged and absurd shapes give no figures and one warning" {
    for dims in '' '[]' '[[2,3]]' '[[2,[3]],[3,4]]' '[[2,3],"x"]' '[[-2,3],[3,4]]' '[[2.5,3],[3,4]]' \
        '[[2,3],[5,4]]' '[[1e300,1e300],[1e300,2]]' '[[9223372036854775807,3],[3,4]]' '{"a":1}' '[[2,3],[3'; do
        echo "aten::mm|k|types=[$BF16,$BF16]${dims:+|dims=$dims}"
    done | launches >in.tl
    run -0 --separate-stderr tl-model in.tl
    same "$(op_tags category flops moved <<<"$output" | uniq -c | xargs)" '12 GEMM||'
    same "$(grep -c warning <<<"${stderr:-}")" 1
    contains "${stderr:-}" "(12 ops; aten::mm: no shapes recorded)"
    same "$(tl-perf in.tl 2>/dev/null | grep -c '^#warning.*count=12')" 1
}

@test "what the profiler cannot record is no cause for a warning" {
    echo 'aten::index|k|dims=[[8,8],[]]|types=["float",""]' | launches >in.tl
    run -0 --separate-stderr tl-model in.tl
    same "${stderr:-}" ""
    contains "$(tl-perf --sheet coverage in.tl)" "the indices are not recorded"
}

@test "a stream that was cut off replaces no file" {
    echo earlier >out.tl
    tl-tree "$SAMPLE" | sed '$d' >cut.tl
    run -1 tl-model -o out.tl cut.tl
    same "$(<out.tl)" earlier
}

@test "a tree 100,000 deep" {
    awk -v OFS='\t' 'BEGIN { for (i = 0; i < 100000; i++)
        print "op", 0, i, ".", 1, 1, i ".000", 300000 - 2 * i ".000", "aten::neg", "dims=[[2]]" }' >deep.tl
    same "$(tl-model deep.tl 2>/dev/null | grep -c flops=2)" 100000
}

@test "the calculator gives an op's roofline" {
    run -0 tl-model aten::mm --dims 4096x4096,4096x4096 --type bf16 --gpu H100
    same "$(figure FLOPs <<<"$output")" 137438953472
    same "$(figure Limits <<<"$output")" "datasheet peaks, without sparsity"
    near "$(figure 'Roofline time (us)' <<<"$output")" 138.9114
    same "$(figure 'Roofline bound' <<<"$output")" COMPUTE_BOUND
    same "$(tl-model aten::softmax --dims 4096x4096 --gpu h100 | figure 'Roofline bound')" MEMORY_BOUND
}

@test "the calculator takes a GEMM or attention by its sizes" {
    run -0 tl-model --op gemm --M 40960 --N 6144 --K 1536 --dtype bf16 --gpu MI300X
    near "$(figure 'Roofline time (us)' <<<"$output")" 1091.94 0.005
    contains "$output" $'GEMM simulation time (us): None\nGEMM TFLOPS/GPU/s: nan'
    run -0 tl-model --op sdpa --H_Q 4 --H_KV 2 --N_Q 8 --N_KV 8 --d_h 4 --dtype bf16 --backward
    same "$(figure FLOPs <<<"$output")" 10304
    contains "$output" 'SDPA Backward simulated time (us): None'
}

@test "the calculator says what is wrong with a question" {
    run -2 tl-model aten::nothing --dims 2x2
    contains "$output" "aten::nothing has no model"
    run -2 tl-model aten::mm
    contains "$output" "--dims"
    run -2 tl-model aten::mm --dims 2xx2,2x2
    contains "$output" "'2xx2' is no shape"
    run -2 tl-model aten::mm --dims 2x2,2x2 --type quad
    contains "$output" "unknown type 'quad'"
    run -2 tl-model aten::mm --dims 2x2,2x2 --gpu H1000
    contains "$output" "H1000: no such GPU"
    run -2 tl-model aten::mm --dims 2x2,2x2 --backward
    run -2 tl-model --op gemm --M 2 --N 2 --dtype bf16
    run -1 tl-model aten::mm --dims 2x3,4x5
    contains "$output" "sizes disagree"
    run -1 tl-model aten::mm --dims 99999999999x99999999999,99999999999x2
    contains "$output" "absurd shapes"
}

@test "--list shows ops and GPUs" {
    tl-model --list >list.tl
    same "$(tl-model --list --sheet gpus | grep '^#sheet' | cut -f2)" gpus
    same "$(cell ops aten::addmm category <list.tl)" GEMM
    same "$(cell ops aten::_softmax model <list.tl)" softmax
    same "$(cell gpus MI300X matrix_bf16 <list.tl)" 708.0
    same "$(tl-model --list --ops tracelens | cell ops aten::_softmax model)" ""
}

@test "the GPU is chosen by the whole name of the device" {
    same "$(roofline_gpu 'name="NVIDIA H100 80GB HBM3"|numSms=132')" H100
    same "$(roofline_gpu 'name="NVIDIA H100 PCIe"')" H100-PCIe
    same "$(roofline_gpu 'name="NVIDIA A100-SXM4-80GB"')" A100-80GB
    same "$(roofline_gpu 'name="AMD Instinct MI300X VF"')" MI300X
    same "$(roofline_gpu 'name="AMD Radeon Graphics"|numSms=104|computeMajor=9|computeMinor=0|totalGlobalMem=68702699520')" MI250
    same "$(roofline_gpu 'name=""|numSms=304|computeMajor=9|computeMinor=4|totalGlobalMem=274861129728')" MI325X
    same "$(roofline_gpu 'name="AMD Instinct MI325 OAM"')" MI325X
    same "$(roofline_gpu 'name="Tesla V100-SXM2-32GB"')" V100
    same "$(roofline_gpu 'name="NVIDIA B300 SXM6 AC"')" B300
    same "$(roofline_gpu 'name="NVIDIA GeForce RTX 3090 Ti"')" RTX-3090-Ti
    same "$(roofline_gpu 'name="AMD Radeon RX 7900 XTX"|numSms=48')" RX-7900-XTX
    for other in 'name="NVIDIA GeForce RTX 4090 Laptop GPU"' 'name="NVIDIA H100 NVL"' 'name="NVIDIA GH200 480GB"' 'name="AMD Radeon Graphics"|numSms=12' \
        'name="AMD Instinct MI300X"|numSms=38'; do
        same "$(roofline_gpu "$other")" ""
    done
}

@test "--gpu overrides the device with a name, a file or none" {
    echo '{"name": "mine", "mem_bw_gbps": 1, "max_achievable_tflops": {"matrix_bf16": 1}, "x": []}' >'my arch'
    same "$(roofline_gpu 'name="NVIDIA H200"' --gpu mi355x)" MI355X
    same "$(roofline_gpu 'name="NVIDIA H200"' --gpu 'my arch')" mine
    same "$(roofline_gpu 'name="NVIDIA H200"' --gpu none)" ""
    near "$(tl-model aten::mm --dims 10x10,10x10 --gpu 'my arch' | figure 'Roofline time (us)')" 0.6
}

@test "a damaged arch file is refused" {
    for content in '' '[1]' '{"mem_bw_gbps": 5' '{"mem_bw_gbps": 5,300}' '{"mem_bw_gbps": "fast"}' \
        '{"mem_bw_gbps": -1}' '{"max_achievable_tflops": 7}' '{"max_achievable_tflops": {"matrix_bf16": 1,307}}' '{} {}'; do
        echo "$content" >arch.json
        run -1 tl-model aten::mm --dims 2x2,2x2 --gpu arch.json
        contains "$output" "tl-model: arch.json: "
    done
}

@test "tile and wave efficiency" {
    run -0 columns GEMM mt_m mt_n num_tiles tile_eff wq_eff dim_eff \
        < <(product 10240 2048 64 $TENSILE | launches | tl-perf --gpu MI300X)
    same "$(awk -F'|' '{ printf "%d %d %d %.4f %.4f %.4f", $1, $2, $3, $4, $5, $6 }' <<<"$output")" \
        '256 144 576 0.9877 0.9474 0.9357'
    same "$(tl-model aten::mm --dims 10240x64,64x2048 --kernel $TENSILE | figure Tiles)" 576
}

@test "an awk script gives a new op a model and a sheet" {
    echo 'mylib::cdist|k|dims=[[100,3],[50,3]]|types=["float","float"]' | launches | tl-tree |
        awk -f "$ROOT/scripts/examples/new-op.awk" | tl-perf --gpu H100 >report.tl
    same "$(columns Distance 'param: M' 'param: D' GFLOPS_first 'Roofline Bound_first' <report.tl)" \
        '100|3|4.5e-05|MEMORY_BOUND'
    same "$(columns ops_summary_by_category 'op category' <report.tl)" Distance
}

@test "an awk script binds a vendor's op to a built-in model" {
    product 64 32 16 | sed s/aten::mm/vendor::fast_matmul/ | launches | tl-tree |
        awk -f "$ROOT/scripts/examples/bind-op.awk" | tl-perf >report.tl
    same "$(columns GEMM name 'param: K' GFLOPS_first <report.tl)" 'vendor::fast_matmul|16|6.5536e-05'
}

@test "tags override the tables, and the last of a key wins" {
    launches <<END | tl-perf 2>errors >report.tl
$(product 2 4 3)|flops=1|flops=2e9|param.K=[7,8]
my::by_family|k|model=GEMM|dims=[[9]]|model.dims=[[2,3],[3,4]]|types=["float"]
my::mover|k|moved=1048576|family=Mine
my::typo|k|model=mmm|dims=[[2]]
END
    same "$(columns GEMM name 'param: K' GFLOPS_first <report.tl)" 'aten::mm|(7, 8)|2.0
my::by_family|3|4.8e-08'
    same "$(columns Mine 'Data Moved (MB)_first' <report.tl)" 1.0
    contains "$(<errors)" "names no model"
}

@test "at least 95% of the compute time of real training and inference traces is modelled" {
    needs_corpus
    for trace in "$TRACES"/pytorch/{h100-*,mi300-*,mi250-toy-train.json.gz,norm-layers.json.gz}; do
        near "$(tl-perf --sheet coverage "$trace" 2>/dev/null | cell coverage modelled 'Percentage (%)')" 100 5
    done
}

@test "the measuring script writes an arch file that gives a roofline" {
    needs_python torch
    "$PYTHON" "$ROOT/scripts/measure_gpu.py" --device cpu --size 32 --copy-mb 1 --seconds 0.01 -o arch.json
    run -0 tl-model aten::mm --dims 64x64,64x64 --type fp32 --gpu arch.json
    contains "$(figure Limits <<<"$output")" "measured with PyTorch"
    contains "$output" "Roofline time"
}
