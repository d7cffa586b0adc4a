#include "account/kernel_names.h"

#include "account/op_names.h"
#include "base/buffer.h"
#include "check.h"

static const struct {
    const char *pattern, *name;
    bool fits;
} patterns[] = {
    {"rms_norm", "fusedRMSNorm2d", true},
    {"rms_norm", "_rmsnorm_kernel", true},
    {"rms_norm", "farms_norm", false},
    {"rms_norm", "rms_normal", false},
    {"rms_norm", "rms::norm", false},
    {"gemm", "s884gemm_nn", true},
    {"gemm", "sgemm", false},
    {"*gemm", "sgemm", true},
    {"gemv*", "gemvx", true},
    {"^mm$", "aten::_mm_", true},
    {"^mm$", "mm.kd", true},
    {"^mm$", "aten::mm_backward", false},
    {"^mm$", "aten::int_mm", false},
    {"a|b c", "c_b", true},
    {"a|b c", "a_b", false},
    {"a !b", "a_b", false},
    {"a !<b>", "a<b>", false},
    {"a !<b>", "a<c>", true},
    {"own", "own::f<own>(own)", false},
    {"outer:: ^own$ <inner>", "void outer::(anonymous namespace)::own<inner>(int)", true},
    {"outer:: ^own$ <inner>", "void outer::<unnamed>::own(inner) [clone .kd]", true},
    {"outer:: ^own$ <inner>", "std::enable_if<((8)>(0)), void>::type outer::own<inner>()", true},
    {"outer:: ^own$ <inner>", "_ZN5outer12_GLOBAL__N_1L3ownINS_5InnerEEEvv", true},
    {"^own$ <inner>", "_Z3own5Inner", true},
    {"^own$", "_Z99999999999999999999999own", true},
};

static const struct {
    tl_work work;
    const char *name;
} kernels[] = {
    {TL_WORK_GEMM, "nvjet_hsh_64x8_64x16_2x1_v_bz_NNT"},
    {TL_WORK_GEMM, "Cijk_Ailk_Bljk_HHS_BH_Bias_MT64x64x32"},
    {TL_WORK_GEMM, "turing_hgemm_64x64_relu_nn"},
    {TL_WORK_GEMM, "sm90_xmma_gemm_f16_warpgroupsize2x1x1_execute_segment_k_on_kernel"},
    {TL_WORK_GEMM, "void cutlass::Kernel2<cutlass_80_simt_dgemm_32x32_nn>(Params)"},
    {TL_WORK_GEMM, "_ZN7cutlass13device_kernelINS_13GemmUniversalI12RowReductionEEEEvv"},
    {TL_WORK_GEMM, "void marlin::Marlin<__half, 4>(int4 const*)"},
    {TL_WORK_GEMM, "void cublasLt::splitKreduce_kernel<8>()"},
    {TL_WORK_GEMM, "triton_tem_fused_addmm_relu_3"},
    {TL_WORK_GEMM, "void deep_gemm::fp8_gemm_impl<64u, (deep_gemm::GemmType)0>(float*)"},
    {TL_WORK_MOE, "void deep_gemm::fp8_gemm_impl<64u, (deep_gemm::GemmType)1>(float*)"},
    {TL_WORK_MOE, "void cutlass::device_kernel<GemmUniversal<GroupProblemShape<S>>>(P)"},
    {TL_WORK_MOE, "void ck_tile::kentry<1, ck_tile::FusedMoeGemmKernel<T>>(A)"},
    {TL_WORK_MOE, "void moe::dev::activation::activationKernel<P>(P)"},
    {TL_WORK_MOE, "bmm_E4m3_E4m3E4m3_Fp32_t64x8x128_dynB_sm100a"},
    {TL_WORK_MOE, "biased_grouped_topk_kernel"},
    {TL_WORK_MOE, "void deep_ep::layout::get_dispatch_layout<256>(long const*)"},
    {TL_WORK_ATTENTION, "void flash::flash_bwd_dq_dk_dv_loop_kernel<Traits>(Params)"},
    {TL_WORK_ATTENTION, "void cutlass::device_kernel<flash::FlashAttnBwdSm90<gemm::X>>(P)"},
    {TL_WORK_ATTENTION, "void flashinfer::BatchDecodeWithPagedKVCacheKernel<2>(P)"},
    {TL_WORK_ATTENTION, "void flashinfer::MergeStatesKernel<8u>(float*)"},
    {TL_WORK_ATTENTION, "_fwd_grouped_kernel_stage1"},
    {TL_WORK_ATTENTION, "fused_gdn_gating_kernel"},
    {TL_WORK_ATTENTION, "_bmm_chunk_bwd_kernel"},
    {TL_WORK_ATTENTION, "triton_tem_fused_flex_attention_1"},
    {TL_WORK_CONVOLUTION, "sm90_xmma_fprop_implicit_gemm_f16f16_nhwc"},
    {TL_WORK_CONVOLUTION, "turing_h1688cudnn_128x128_ldg8_relu_small"},
    {TL_WORK_CONVOLUTION, "void ck::kernel_grouped_conv_bwd_data_xdl<GridwiseGemm>(A)"},
    {TL_WORK_CONVOLUTION, "void nchwToNhwcKernel<__half>(int)"},
    {TL_WORK_NORM, "void flashinfer::norm::RMSNormKernel<4u, float>(float*)"},
    {TL_WORK_NORM, "_gemma_rmsnorm_kernel"},
    {TL_WORK_NORM, "void transformer_engine::ln_bwd_tuned_kernel<T>(P)"},
    {TL_WORK_NORM, "triton_red_fused_add_all_reduce_mean_pow_rsqrt_4"},
    {TL_WORK_OPTIMIZER, "void multi_tensor_apply_kernel<Metadata<4>, LAMBStage1Functor>(int)"},
    {TL_WORK_OPTIMIZER, "triton_for_fused_2"},
    {TL_WORK_ELEMENTWISE, "void multi_tensor_apply_kernel<Metadata<2>, CopyFunctor<int>>(int)"},
    {TL_WORK_ELEMENTWISE, "void at::native::vectorized_elementwise_kernel<4, ConvFunctor>(int)"},
    {TL_WORK_ELEMENTWISE, "void flashinfer::BatchQKApplyRotaryKernel<false>(P)"},
    {TL_WORK_ELEMENTWISE, "void deep_gemm::transpose_fp32<512u>(float*)"},
    {TL_WORK_ELEMENTWISE, "void convert_kernel<float>(float*)"},
    {TL_WORK_ELEMENTWISE, "triton_poi_fused_all_gather_into_tensor_convolution_mm_2"},
    {TL_WORK_ELEMENTWISE, "loop_add_fusion_3.kd"},
    {TL_WORK_ELEMENTWISE, "__amd_rocclr_fillBufferAligned"},
    {TL_WORK_REDUCE, "void flashinfer::sampling::TopPRenormProbKernel<1024u>(float*)"},
    {TL_WORK_REDUCE, "void at::native::reduce_kernel<512, ReduceOp<NormTwoOps<float>>>(R)"},
    {TL_WORK_REDUCE, "void Eigen::internal::EigenMetaKernel<TensorReductionOp<S>>(E)"},
    {TL_WORK_REDUCE, "triton_per_fused__softmax_bmm_1"},
    {TL_WORK_REDUCE, "block_all_reduce_sum"},
    {TL_WORK_INDEX, "void vllm::reshape_and_cache_flash_kernel<float>(float*)"},
    {TL_WORK_INDEX, "void vllm::concat_and_cache_mla_kernel<float>(float*)"},
    {TL_WORK_INDEX, "void fbgemm_gpu::jagged_to_padded_kernel<long>(long*)"},
    {TL_WORK_INDEX, "split_embedding_backward_codegen_adam_kernel"},
    {TL_WORK_INDEX, "void cub::DeviceMergeSortBlockSortKernel<P>(int*)"},
    {TL_WORK_INDEX, "small_gather_kernel"},
    {TL_WORK_COMMUNICATION, "ncclDevKernel_Reduce_Sum_f32_RING_LL(Args)"},
    {TL_WORK_COMMUNICATION, "_Z18rcclGenericKernel2ILi4EEvv"},
    {TL_WORK_COMMUNICATION, "_ZN7deep_ep12internode_ll8dispatchILb1EEEvPv"},
    {TL_WORK_COMMUNICATION, "void sglang::cross_device_reduce_2stage<float, 4>(RankData*)"},
    {TL_WORK_COMMUNICATION, "void moefinalize_allreduce_fusion_kernel<RMSNorm>(P)"},
    {TL_WORK_COMMUNICATION, "void sync_on_stream_kernel_threadgroup<(threadgroup_t)2>(int)"},
    {TL_WORK_COMMUNICATION, "EpCombineInterNodeKernel_bf16"},
    {TL_WORK_COMMUNICATION, "kuserbuffers_pushsend"},
    {TL_WORK_COMMUNICATION, "hcom_broadcast__1_0"},
    {TL_WORK_COPY, "__amd_rocclr_copyBufferRect.kd"},
    {TL_WORK_COPY, "memcpy128"},
    {TL_WORK_OTHER, "void trsm_left_kernel<float>(cublasGemmParams)"},
    {TL_WORK_OTHER, "void flashinfer::idle<index_t>(ck_tile::tuple<int>)"},
    {TL_WORK_OTHER, "void fbgemm_gpu::idle(fbgemm_gpu::Half*)"},
    {TL_WORK_OTHER, "void apply<FuncClosure>(ncclComm*)"},
    {TL_WORK_OTHER, "asyncClose"},
    {TL_WORK_OTHER, "kernel_3a2a7f"},
    {TL_WORK_OTHER, ""},
};

static const struct {
    tl_work work;
    bool covers_nested;
    const char *name;
} ops[] = {
    {TL_WORK_GEMM, false, "aten::addmm"},
    {TL_WORK_GEMM, false, "aten::_scaled_mm_v2"},
    {TL_WORK_GEMM, false, "_C::cutlass_scaled_mm"},
    {TL_WORK_MOE, false, "aten::_scaled_grouped_mm"},
    {TL_WORK_MOE, false, "vllm::inplace_fused_experts"},
    {TL_WORK_ATTENTION, true, "aten::_scaled_dot_product_attention_math"},
    {TL_WORK_ATTENTION, true, "_vllm_fa3_C::fwd"},
    {TL_WORK_ATTENTION, true, "FlashAttnVarlenFuncBackward"},
    {TL_WORK_ATTENTION, false, "vllm::unified_attention->void aten::mm<int>() (Synthetic Op)"},
    {TL_WORK_CONVOLUTION, true, "aten::convolution_backward"},
    {TL_WORK_NORM, true, "aten::native_layer_norm"},
    {TL_WORK_NORM, false, "_C::fused_add_rms_norm"},
    {TL_WORK_OPTIMIZER, true, "aten::_fused_adamw_"},
    {TL_WORK_COMMUNICATION, true, "record_param_comms"},
    {TL_WORK_COMMUNICATION, true, "c10d::_allgather_base_"},
    {TL_WORK_COMMUNICATION, true, "_c10d_functional::all_to_all_single"},
    {TL_WORK_COMMUNICATION, true, "nccl:all_reduce"},
    {TL_WORK_COMMUNICATION, true, "symm_mem::two_shot_all_reduce_"},
    {TL_WORK_COMMUNICATION, false, "vllm::flashinfer_trtllm_fused_allreduce_norm"},
    {TL_WORK_OTHER, false, "_c10d_functional::wait_tensor"},
    {TL_WORK_OTHER, false, "symm_mem::fused_all_gather_matmul"},
    {TL_WORK_OTHER, false, "triton_poi_fused_all_reduce_convolution_0"},
    {TL_WORK_OTHER, false, "autograd::engine::evaluate_function: FlashAttnFuncBackward"},
    {TL_WORK_OTHER, false, "hipGraphLaunch->aiter::gemm (Synthetic Op)"},
    {TL_WORK_OTHER, false, "CompiledFunction"},
    {TL_WORK_OTHER, false, "aten::conv2d"},
    {TL_WORK_OTHER, false, "aten::copy_"},
    {TL_WORK_OTHER, false, "mylib::mm"},
};

static void check_patterns(void) {
    for (size_t i = 0; i < TL_COUNT_OF(patterns); i++) {
        tl_matcher matcher = {0};
        tl_matcher_add(&matcher, patterns[i].pattern, false);
        bool fits = tl_matcher_find(&matcher, tl_text_of(patterns[i].name)) == 0;
        check_that(fits == patterns[i].fits, patterns[i].name, __FILE__, __LINE__);
        tl_matcher_free(&matcher);
    }
}

/* Profilers cut long names anywhere. Each cut has its own block, so a sanitizer sees an overrun. */
static void check_cuts(const tl_kernel_names *names, const char *name) {
    for (size_t size = 1; size < strlen(name); size++) {
        char *cut = memcpy(TL_NEW(char, size), name, size);
        tl_kernel_work found = tl_work_of_kernel(names, (tl_text){cut, size});
        CHECK(found.rule || found.work == TL_WORK_OTHER);
        tl_free(cut);
    }
}

static void check_long_name(const tl_kernel_names *names) {
    tl_buffer name = {0};
    tl_put_string(&name, "void run<");
    for (int i = 0; i < 100000; i++)
        tl_put_string(&name, "Wrap<all_");
    tl_put_string(&name, "FmhaFwd");
    CHECK(tl_work_of_kernel(names, tl_buffer_text(&name)).work == TL_WORK_ATTENTION);
    tl_buffer_free(&name);
}

static void check_kernels(void) {
    tl_kernel_names names = tl_kernel_names_new();
    CHECK(names.matcher.nodes.count <= TL_MAX_PATTERN_NODES);
    for (size_t i = 0; i < TL_COUNT_OF(kernels); i++) {
        tl_kernel_work found = tl_work_of_kernel(&names, tl_text_of(kernels[i].name));
        check_that(found.work == kernels[i].work, kernels[i].name, __FILE__, __LINE__);
        check_cuts(&names, kernels[i].name);
    }
    CHECK_TEXT(tl_text_of(tl_work_of_kernel(&names, TL_TEXT("triton_poi_0")).rule), "^triton_poi");
    CHECK(!tl_work_of_kernel(&names, TL_ABSENT).rule);
    check_long_name(&names);
    tl_kernel_names_free(&names);
}

static void check_ops(void) {
    tl_op_names names = tl_op_names_new();
    for (size_t i = 0; i < TL_COUNT_OF(ops); i++) {
        tl_op_work found = tl_work_of_op(&names, tl_text_of(ops[i].name));
        check_that(found.work == ops[i].work && found.covers_nested == ops[i].covers_nested,
                   ops[i].name, __FILE__, __LINE__);
    }
    CHECK(tl_work_of_op(&names, TL_ABSENT).work == TL_WORK_OTHER);
    tl_op_names_free(&names);
}

int main(void) {
    for (tl_work work = 0; work < TL_WORK_COUNT; work++)
        CHECK(tl_work_named(tl_text_of(tl_work_name(work))) == work);
    CHECK(tl_work_named(TL_TEXT("idle")) == TL_WORK_COUNT);
    check_patterns();
    check_kernels();
    check_ops();
    return check_status();
}
