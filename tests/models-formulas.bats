# The formulas, on examples small enough to work out by hand.

load helpers
load models

FLASH=flash_attn::_flash_attn

@test "matrix products" {
    costs 773094113280/648019968 aten::mm 40960x1536,1536x6144
    costs 56/60 aten::addmm 4,2x3,3x4
    costs 240/260 aten::bmm 5x2x3,5x3x4
    costs 66560/4736 aten::_scaled_mm 16x32,32x64,,,64 --type fp8
    costs 65536/6656 bitsandbytes::int8_linear_matmul 2x8x32,64x32 --type int8
    costs 65536/4096 vllm::gemm_with_dynamic_quant 16x32,64x16 --type bf16,uint8
    costs 1024/220 aiter::gemm_a4w4 4x32,2x32,4x2,2x2 --type fp4,fp4,uint8
    costs 240/188 primus_turbo::grouped_gemm 10x3,2x3x4
}

@test "FLOP counts pass 2^64" {
    costs 147573952589676412928/105553116266496 aten::mm 4194304x4194304,4194304x4194304
}

@test "a convolution counts its bias, and only the gradients that its mask asks for" {
    costs 444/404 aten::convolution 1x2x4x4,3x2x3x3,3 --type fp32
    costs 444/452 aten::convolution_backward 1x3x2x2,1x2x4x4,3x2x3x3 --type fp32 \
        --values ',,,[3],[1,1],[0,0],[1,1],False,[0,0],1,[False,True,True]'
}

@test "a grouped transposed convolution has output channels for every group" {
    costs 1536/1984 aten::convolution 1x4x4x4,4x3x2x2 --type fp32 --values ',,,[2,2],,,True,,2'
}

@test "Apex's convolutions take a padding and then a stride" {
    costs 2368/536 ConvBias_ 1x2x8x8,4x2x3x3 --type fp16 --values ,,,1,2
    costs 1280/792 ConvBias_ 1x2x8x8,4x2x1x1 --type fp16 --values ,,,0,1
}

@test "Apex's backward op takes the arguments of its forward op" {
    run -0 op_tags moved < <(launches <<END | tl-model
ConvBias_|conv|seq=4|dims=[[16,64,50,50],[256,64,3,3],[1,256,1,1],[],[]]|types=["c10::Half","c10::Half"]|values=["","","","1","1"]
ConvBias_Backward|conv|seq=4|dims=[[16,256,50,50]]
ConvBias_Backward|conv|seq=5|dims=[[16,256,50,50]]
END
    )
    same "${lines[*]}" "25895424 72270336"
}

@test "attention moves elements of its own type, and every model of it has a spec" {
    costs 2048/1024 aten::_scaled_dot_product_flash_attention 1x2x8x4,1x2x8x4,1x2x8x4 --type fp32
    for op in aiter::mha_fwd flash_attn_3::fwd; do
        same "$(tl-model $op --dims 1x8x2x4,1x8x2x4,1x8x2x4 | figure 'Compute spec')" matrix_bf16
    done
}

@test "a causal mask over unequal lengths is anchored as the kernel anchors it" {
    costs 256/384 aten::_scaled_dot_product_cudnn_attention 1x2x4x4,1x2x8x4,1x2x8x4 --values ,,,,,,True
    costs 768/384 ${FLASH}_forward 1x4x2x4,1x8x2x4,1x8x2x4 --values ,,,,,True
    costs 768/384 aten::_scaled_dot_product_cudnn_attention 1x2x8x4,1x2x4x4,1x2x4x4 --values ,,,,,,True
    costs 256/384 ${FLASH}_forward 1x8x2x4,1x4x2x4,1x4x2x4 --values ,,,,,True
}

@test "backward attention reads its arguments from their places" {
    costs 5120/896 ${FLASH}_backward 1x8x2x4,1x8x2x4,1x8x2x4,1x8x2x4 --values ,,,,,,,,,0.1,0.125,False
    costs 10304/1280 aiter::_flash_attn_backward 1x8x4x4,1x8x4x4,1x8x2x4,1x8x2x4
    costs 5120/896 ${FLASH}_forward 1x8x2x4,1x8x2x4,1x8x2x4 --backward
}

@test "packed sequences are the longest one and equal others" {
    costs 1728/768 ${FLASH}_varlen_forward 12x2x4,12x2x4,12x2x4,4,4 --values ,,,,,6,6
}

@test "every fused backward pass computes the scores again" {
    costs 5120/896 aten::_scaled_dot_product_cudnn_attention 1x2x8x4,1x2x8x4,1x2x8x4 --backward
    costs 5120/896 aten::_scaled_dot_product_efficient_attention 1x2x8x4,1x2x8x4,1x2x8x4 --backward
    costs 5120/896 EvoformerAttention 1x1x8x2x4 --backward
}

# Of 8 x 8 pairs, a causal window of 4 keys leaves 8 * 4 - 4 * 4 / 2 = 24.
@test "a sliding window leaves a band of the scores, and hides old keys" {
    local qkv=1x8x2x4,1x8x2x4,1x8x2x4
    costs 768/512 ${FLASH}_forward $qkv --values ,,,0,1,True,3,0
    costs 1024/512 ${FLASH}_forward $qkv --values ,,,0,1,True,-1,-1
    costs 1216/512 ${FLASH}_forward $qkv --values ,,,0,1,False,3,2
    costs 768/512 aten::_flash_attention_forward $qkv --values ,,,,,8,8,0,True,False,,3,0
    costs 768/256 aten::_flash_attention_forward $qkv --type fp8 --values ,,,,,8,8,0,True,False,,,,,3,0
    costs 768/512 aten::_efficient_attention_forward $qkv --values ,,,,,,,,0,1,False,,,4
    costs 128/160 ${FLASH}_forward 1x1x2x4,1x100x2x4,1x100x2x4 --values ,,,0,1,True,3,0
}

@test "a Python function has the window of the op that it calls" {
    local qkv="dims=[[1,8,2,4],[1,8,2,4],[1,8,2,4]]	types=[$BF16]"
    {
        printf 'op\t0\t1\t.\t1\t1\t90.000\t70.000\tFlashAttnFunc\t%s\tvalues=["","","","0","","True",""]\n' "$qkv"
        echo "${FLASH}_forward|k|$qkv"'|values=["","","","0","1","True","3","0"]' | launches
    } >in.tl
    same "$(tl-model in.tl | op_tags flops | xargs)" '768 768'
}

@test "the causal flag is found in each release and overload" {
    local qkv=1x8x2x4,1x8x2x4,1x8x2x4
    for values in ,,,0.1,,True ,,,,True,,,False ,,,,,,True,,,0.,1,,False; do
        costs 1024/512 FlashAttnFunc $qkv --values $values
    done
    costs 1024/256 aten::_scaled_dot_product_flash_attention 1x2x8x4,1x2x8x4,1x2x8x4 --type fp8 --values ,,,,,,0.,True,False
    costs 256/384 aten::_efficient_attention_forward 1x4x2x4,1x8x2x4,1x8x2x4 --values ,,,,,,,,0,1
    costs 768/384 aten::_efficient_attention_forward 1x4x2x4,1x8x2x4,1x8x2x4 --values ,,,,,,,,0,2
}

@test "ops that take either layout are packed when they have offsets" {
    local qkv=12x2x4,12x2x4,12x2x4
    costs 1728/768 aten::_flash_attention_forward $qkv,4,4 --values ,,,,,6,6,0,False
    costs 1728/768 aten::_efficient_attention_forward 1x12x2x4,1x12x2x4,1x12x2x4,,4,4 --values ,,,,,,6,6
    costs 1728/768 flash_attn_3::fwd $qkv,,,,,4,4 --values ,,,,,,,,,,,,6,6
    costs 1728/768 FlashAttnVarlenFunc $qkv,,4,4 --values ,,,,,,,,6,6,,,,,False
    costs 4608/768 ${FLASH}_varlen_forward $qkv,2,2 --values ,,,,,4096,4096
}

@test "quantised and grouped products" {
    costs 131072/4928 aten::_scaled_mm 16x32,32x64,64,256 --type fp4,fp4,fp8
    costs 66560/4736 aten::_scaled_mm_v2 16x32,32x64,1,,,1,,,64 --type fp8
    costs 65536/4608 aten::_weight_int4pack_mm 16x32,8x32,,2x64x2 --type bf16,int32,bf16
    costs 65536/5248 aten::_weight_int8pack_mm 16x32,64x32,64 --type bf16,int8,bf16
    costs 65536/4608 _C::cutlass_scaled_mm 16x64,16x32,32x64 --type bf16,fp8
    costs 240/188 aten::_grouped_mm 10x3,2x3x4,2 --type bf16,bf16,int32
    costs 240/188 aten::_grouped_mm 3x10,10x4,2 --type bf16,bf16,int32
    costs 240/188 aten::_grouped_mm 2x5x3,2x3x4
    costs 240/188 aten::_grouped_mm 2x4x3,3x10,2 --type bf16,bf16,int32
    costs 240/134 aten::_scaled_grouped_mm 10x3,2x3x4,10,2x4,2 --type fp8,fp8,fp32,fp32,int32
}

@test "the ops of PyTorch 2.16, vLLM 0.36 and SGLang 1.0 have their arguments where those put them" {
    local product=65536/4608 # 16x32 by 32x64 in 8 bits, into 16
    costs $product vllm::fp8_gemm_nt_op 16x32,16x1,64x32,1x1,16x64 --type fp8,fp32,fp8,fp32,bf16
    costs $product vllm::bmm_fp8 1x16x32,1x32x64 --type fp8
    costs $product sglang::flashinfer_bmm_fp8 16x32,32x64 --type fp8
    costs $product _rocm_C::wvSplitKQ 64x32,16x32 --type fp8
    costs 65536/5120 vllm::flashinfer_fp8_blockscale_gemm 16x32,64x32 --type bf16,fp8
    costs 131072/4928 vllm::flashinfer_mm_fp4 16x32,32x64,16x4,4x64 --type uint8,uint8,fp8
    costs 66560/6656 aten::_scaled_addmm 16x64,16x32,32x64 --type bf16,fp8
    costs 160/192 sglang::_run_activation_inplace ,4x16,4x8
    costs 83/112 sglang::per_token_quant_fp8 4x8,4x8,4x1 --type bf16,fp8,fp32
    costs 392/224 sglang::inplace_fused_experts 1x8,2x16x8,2x8x8,1x1,1x1 --type bf16,fp8,fp8,fp32,int32
    local causal=$((2 * 2 * 16 * 16 * 8 * 2))/4096 # two sequences of 16, two heads of 8
    costs $causal torch_attn::_varlen_attn 32x2x8,32x2x8,32x2x8,3,3 --values ,,,,,16,16,True
    costs $causal aten::_flash_attention_forward_no_dropout_inplace 32x2x8,32x2x8,32x2x8,32x2x8,3,3 --values ,,,,,,16,16,0,True
    costs $causal aten::_cudnn_attention_forward_no_dropout_inplace 32x2x8,32x2x8,32x2x8,32x2x8,3,3 --values ,,,,,,16,16,True
    same "$(tl-model aten::_foreach_mm --dims 2x3+4x5,3x4+5x6 | figure FLOPs)" 288
}

@test "a bias is read as it is stored, an expanded operand once, and an overload is its op" {
    costs 56/68 aten::addmm 2x4,2x3,3x4
    costs 280/340 aten::baddbmm 5x2x4,5x2x3,5x3x4
    costs 280/260 aten::baddbmm 5x2x4,5x2x3,5x3x4 --values ,,,0,1
    costs 240/164 aten::bmm 5x2x3,5x3x4 --tag 'strides=[[6,3,1],[0,4,1]]'
    costs 32/130 aten::div 4x8,4x8 --tag 'strides=[[0,0],[8,1]]'
    costs 32/80 aten::copy_ 4x8,8
    costs 48/52 aten::mm.out 2x3,3x4,2x4
}

@test "a Triton kernel reads only the rows that it gathers" {
    echo 'triton_poi_fused_embedding_0|k|dims=[[2],[1000,8],[2,8],[]]|types=["long int","float","float","Scalar"]|values=["","","","16"]' |
        launches >in.tl
    same "$(tl-model in.tl | op_tags moved)" 144
}

@test "a reduction has an output for each position that it keeps" {
    costs 512/2176 aten::mean 4x8x16 --type fp32 --values ',[-1]'
    costs 512/2080 aten::sum 4x8x16 --type fp32 --values ',[0,2]'
    costs 512/2304 aten::max 4x8x16 --type fp32 --values ,1
    costs 512/2304 aten::linalg_norm 4x8x16 --type fp32 --values ',,[1]'
    costs 512/4096 aten::min 4x8x16,4x8x16 --type fp32
    costs 512/2052 aten::sum 4x8x16 --type fp32
    costs 512/4096 aten::cumsum 4x8x16 --type fp32 --values ,1
}

@test "a norm is costed as training only when it trains" {
    costs 210/816 aten::batch_norm 2x3x4x4,3,3,3,3 --type fp32 --values ,,,,,False
    costs 864/1200 aten::miopen_batch_norm_backward 2x3x4x4,2x3x4x4,3 --type fp32
}

@test "a norm with no weight does not read one" {
    costs 208/384 aten::layer_norm 4x8 --type fp32 --values ',[8]'
    costs 104/256 aten::_fused_rms_norm 4x8 --type fp32 --values ',[8]'
}

@test "flags, integers and complex numbers have widths" {
    costs 100/500 aten::copy_ 100,100 --type bool,fp32
    costs 100/2400 aten::copy_ 100,100 --type 'long,c10::complex<double>'
}

@test "a scalar operand sets neither the size nor the type" {
    costs 64/512 aten::pow ,64 --type fp32 --values 10000
    costs 100/404 aten::mul ,100 --type fp32,bf16
    same "$(tl-model aten::mul --dims ,100 --type fp32,bf16 | figure 'Compute spec')" vector_bf16
}

@test "no figure needs strides, and upsampling may go by scale factors" {
    costs 100/1200 aten::add 100,100 --type fp32
    costs 128/640 aten::upsample_nearest2d 1x2x4x4 --type fp32 --values ',,[2., 2.]'
}

@test "cross entropy counts every row" {
    costs 400/256 CrossEntropyFunction 4x2x10
}

@test "a Triton kernel is costed from its name, its sizes and its tensors" {
    run -0 op_tags flops moved spec param.fused_ops < <(launches <<END | tl-model
triton_red_fused_sum_0|k|dims=[[4,8],[4],[],[]]|types=["float","float","Scalar","Scalar"]|values=["","","4","8"]
triton_poi_fused__unsafe_view_mul_silu_2|k|dims=[[10],[]]|types=[$BF16,"Scalar"]|values=["","10"]
triton_poi_fused_nonsense_2|k|dims=[[10],[]]|types=[$BF16,"Scalar"]|values=["","10"]
triton_poi_fused_add_1|k|dims=[[10]]|types=[$BF16]
END
    )
    same "$output" '32|144|vector_fp32|"aten.sum"
50|40|vector_bf16|"aten._unsafe_view, aten.mul, aten.silu"
0|40|vector_bf16|""
|||'
}

@test "activations, comparisons, fills, softmax and losses" {
    costs 100/400 aten::gelu 100
    costs 100/900 aten::native_dropout 100 --type fp32
    costs 12/68 aten::lt 3x1,4 --type int64
    costs 12/111 aten::where 3x1,3x4,3x1 --type bool,fp32
    costs 100/400 aten::fill_ 100 --type fp32
    costs 500/400 aten::_softmax 10x10 --values ,-1,False
    costs 500/600 aten::_softmax 10x10 --values ,-1,True
    costs 400/600 aten::_softmax_backward_data 10x10,10x10
    costs 300/804 aten::mse_loss 100,100 --type fp32
    costs 8/100 aten::nll_loss_forward 8x1000,8 --type fp32,int64
}

@test "pooling counts windows, and indices where it records them" {
    costs 144/448 aten::max_pool2d_with_indices 1x1x8x8 --type fp32 --values ',[3,3],[2,2],[1,1]'
    costs 64/320 aten::avg_pool2d 1x1x8x8 --type fp32 --values ',[2,2],[]'
    costs 64/272 aten::_adaptive_avg_pool2d 1x1x8x8 --type fp32 --values ',[2,2]'
}

@test "indexing moves only the elements that it picks" {
    costs 96/432 aten::embedding 50000x16,2x3 --type bf16,int64
    costs 96/432 aten::index_select 50000x16,,6 --type bf16,,int64 --values ,0
    costs 6/72 aten::gather 50000x16,,2x3 --type bf16,,int64 --values ,0
    costs 96/624 aten::index_add_ 50000x16,,6,6x16 --type bf16,,int64,bf16 --values ,0
}

@test "ops on lists of tensors" {
    costs 30/120 aten::cat 2x5+4x5
    costs 30/360 aten::_foreach_add_ 10+20,10+20 --type fp32
    costs 30/240 aten::_foreach_sqrt 10+20 --type fp32
    costs 450/840 aten::_fused_adamw_ 10+20,10+20,10+20,10+20 --type fp32
}

# step CONTEXT GENERATION: a tag with a detailed label of these sums of q, k, q*q and q*k.
step() {
    # shellcheck disable=SC2086,SC2183
    printf 'annotation="execute_0_context_1(sq%dsk%dsqsq%dsqsk%d)_generation_1(sq%dsk%dsqsq%dsqsk%d)"' $1 $2
}

@test "paged attention is linear in the sums of its step" {
    costs 106496/25600 vllm::unified_attention_with_output 5x8x64,5x2x64 \
        --tag "$(step '4 10 16 40' '1 20 1 20')"
}

@test "a latent cache is read once, and only by the queries that the op holds" {
    costs 34816000/1186816 pseudo_mla_decode_fwd 1x16x576,9x1x576 --tag "$(step '0 0 0 0' '1 1000 1 1000')"
    costs 34816000/1186816 pseudo_mla_decode_fwd 1x16x576,9x1x576 \
        --tag "$(step '512 512 262144 262144' '1 1000 1 1000')"
    costs 16777216/262144 pseudo_v4_paged_decode_swa 1 --tag "$(step '0 0 0 0' '1 1000 1 1000')"
}

@test "top-k attention reads only the keys that are listed" {
    costs 71303168/2394112 sglang_profiler::tilelang_kernel_tilelang_sparse_fwd \
        1x16x576,9x1x576,1x1x2048 --tag "$(step '0 0 0 0' '1 32768 1 32768')"
}

@test "cached keys move at the cache's width" {
    costs 16384000/2066432 sglang_profiler::attention_paged_attention_ragged \
        1,1,1x32x128,9x8x128,9x8x128 --type bf16,,,fp8 --tag "$(step '0 0 0 0' '1 1000 1 1000')"
    costs 16384000/2066432 vllm::unified_attention_with_output 1x32x128,1x8x128 \
        --tag "$(step '0 0 0 0' '1 1000 1 1000')" --tag kv_type=fp8
}

@test "linear attention, and attention in a step that has no token or no sums" {
    costs 3670016/24704 aiter::linear_attention_with_output_base 1x8192,1x32,1x32,1x32x128 \
        --tag "$(step '0 0 0 0' '1 9 1 9')"
    run -1 tl-model vllm::gdn_attention_core --dims 1x8192,1x32,1x32,1x32x128 --tag "$(step '0 0 0 0' '0 0 0 0')"
    contains "$output" "no token in the step"
    run -1 tl-model aiter::mha_varlen_fwd --dims 5x8x64,5x2x64 --tag 'annotation="step[DECODE bs=8]"'
    contains "$output" "no detailed step label"
}

@test "experts are read as often as uniform routing visits them, at their own width" {
    local op=pseudo_op::moe_aiter_fused_1stage
    costs 49536/22016 $op 2x64,8x64x64,8x64x32,2x2 --type bf16,fp8
    costs 24768/6400 $op 1x64,8x64x32,8x64x16,1x2 --type bf16,uint8
    costs 24768/49664 $op 1x64,8x64x64,8x64x32,1x2 --type fp32
    costs 198528/25088 $op 2x64,4x64x64,4x64x32,2x8 --type bf16,fp8
    costs 16384/8384 aiter::ck_moe_stage1 1x64,8x64x64,8x64x32,,,,1x2x32 --type fp8,,,,,,bf16
    costs 8192/2304 aiter::ck_moe_stage2 1x2x32,8x64x32,8x64x16,,,,1x64 --type bf16,fp4,,,,,bf16
    costs 32768/33152 pseudo_op::moe_triton_unfused_up 1x64,1x8 --kernel _matmul_ogs_NNT_bf16 \
        --tag 'MoE topk=2' --tag 'MoE GEMM gated=true'
}

@test "serving ops take inputs of rank 3" {
    costs 384/208 vllm::rocm_unquantized_gemm 2x3x8,4x8
    costs 4608/2328 vllm::triton_per_token_group_quant_fp8 2x3x128
    costs 3264/4352 sgl_kernel::rotary_embedding 1,1x16x64,1x1x64 --values ,,,64
}

@test "serving ops read their own argument positions" {
    contains "$(tl-model aiter::_gemm_a8w8_blockscale_bpreshuffle_asm --type fp8,fp8,bf16,fp32 \
        --dims 32x7168,4608x7168,32x4608,32x56,36x56)" "block_k=128, block_n=128, scale_dtype='float'"
    costs 450/546 sglang_profiler::fused_mxfp4_quant_fused_rms_mxfp4_quant 1x64,64,,,1x64
    costs 128/112 aiter::gemm_a16w16_atomic_ 2x8,4x8
}

@test "a serving op of unknown type keeps its FLOPs, and one with no shapes has no figures" {
    run -0 op_tags flops moved category < <(launches <<END | tl-model 2>/dev/null
aiter::rms_norm|k|dims=[[1,64],[64]]|types=["mystery","mystery"]
vllm::triton_per_token_group_quant_fp8|k
aiter::moe_sorting_fwd|k
hipLaunchKernel->aiter::allgather_lastdim<std::bfloat16_t, 2>(aiter::RankData*, aiter::RankSignals, aiter::Signal*, std::bfloat16_t*, int, int, int) (Synthetic Op)|k
END
    )
    same "$output" '258||RMSNorm
||GroupQuant
||MoE_aux
||CustomCollective'
}

@test "the models read what PyTorch's profiler records, and agree with it on output shapes" {
    needs_python torch
    "$PYTHON" "$ROOT/tests/models/profile_ops.py" trace.json >expected
    run -0 --separate-stderr tl-model trace.json
    same "$(grep -v -e 'no GPU event' <<<"${stderr:-}")" ""
    same "$(grep -P '\taten::(max|avg)_pool2d(_with_indices)?\t.*family=Pool' <<<"$output" |
        op_tags param.output_shape)" "$(<expected)"
}

@test "conformance" {
    conform 'models-*' 'infmodels-*'
}
