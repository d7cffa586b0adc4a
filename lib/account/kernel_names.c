#include "account/kernel_names.h"

/* The first row that fits wins. account/words.h says how to read a pattern. */
static const tl_kernel_work rules[] = {
    /* Inductor names a kernel after every op near it, so only its prefix says what it does. */
    {TL_WORK_ELEMENTWISE, "^triton_poi"},
    {TL_WORK_NORM,
     "^triton_red|^triton_per layer_norm|rms_norm|group_norm|batch_norm|instance_norm"},
    {TL_WORK_NORM, "^triton_red|^triton_per rsqrt mean|pow"},
    {TL_WORK_REDUCE, "^triton_red|^triton_per|^triton_spl"},
    {TL_WORK_ATTENTION, "^triton_tem|^triton_flex flex|attention|^triton_tem_fused_zeros"},
    {TL_WORK_MOE, "^triton_tem grouped_mm"},
    {TL_WORK_CONVOLUTION, "^triton_tem convolution !mm|addmm|bmm"},
    {TL_WORK_GEMM, "^triton_tem"},
    {TL_WORK_OPTIMIZER, "^triton_for"},

    /* XLA names a fusion after its emitter and its main instructions. */
    {TL_WORK_GEMM, "^gemm_fusion|^triton_gemm|^wrapped_dot|^loop_dot"},
    {TL_WORK_INDEX,
     "^loop|^input|^wrapped gather|scatter|concatenate|dynamic_slice|dynamic_update_slice|sort"},
    {TL_WORK_REDUCE, "^loop|^input|^wrapped reduce"},
    {TL_WORK_ELEMENTWISE, "^loop|^input fusion"},
    {TL_WORK_ELEMENTWISE, "^wrapped"},

    /* These have the words of a collective, but stay on one GPU. */
    {TL_WORK_MOE, "get_dispatch_layout"},
    {TL_WORK_REDUCE, "block_all_reduce|warp_all_reduce"},

    {TL_WORK_COMMUNICATION, "nccl*|rccl*|msccl*|pynccl|oneccl|xccl"},
    {TL_WORK_COMMUNICATION, "hccl*|hcom|cncl*|uccl|one_rank_reduce"},
    {TL_WORK_COMMUNICATION, "nccl*|rccl*|msccl*|oneccl|ccl|hccl|uccl|gloo::"},
    {TL_WORK_COMMUNICATION, "nvshmem*|rocshmem*|ishmem*|symm_mem"},
    {TL_WORK_COMMUNICATION, "symmetric_memory|multimem|mnnvl|nvls"},
    {TL_WORK_COMMUNICATION, "nvshmem*|rocshmem*|symmetric_memory|quick_reduce::"},
    {TL_WORK_COMMUNICATION, "all_reduce*|ar_fusion|userbuffers|moe_comm|mnnvl*::"},
    /* ep is expert parallelism, as in deep_ep and hybrid_ep. */
    {TL_WORK_COMMUNICATION, "ep|internode|intranode|mori|pplx::"},
    {TL_WORK_COMMUNICATION, "all_reduce*|all_gather*|reduce_scatter*|all_to_all*|all2all*"},
    {TL_WORK_COMMUNICATION, "^a2a|moe_a2a|a2a_kernel|a2a_dispatch|a2a_combine"},
    {TL_WORK_COMMUNICATION, "cross_device|quick_reduce|custom_ar|ar_fusion"},
    {TL_WORK_COMMUNICATION, "lamport|userbuffers|kuserbuffers"},
    {TL_WORK_COMMUNICATION, "one_shot|two_shot|on_stream_kernel|fcollect"},
    {TL_WORK_COMMUNICATION, "send_recv|collective_permute|collective_broadcast"},
    {TL_WORK_COMMUNICATION, "p2p_send|p2p_recv|p2p_copy"},
    {TL_WORK_COMMUNICATION, "^send$|^recv$|^send_done|^recv_done"},
    {TL_WORK_COMMUNICATION, "ep_dispatch|ep_combine|notify_dispatch"},
    {TL_WORK_COMMUNICATION, "cached_notify|internode|intranode"},
    {TL_WORK_COMMUNICATION, "low_latency|ll dispatch|combine|clean"},
    /* DeepEP's kernels by their short names, and pplx's, which have no namespace. */
    {TL_WORK_COMMUNICATION, "^dispatch$|^combine$|^barrier$"},
    {TL_WORK_COMMUNICATION, "^dispatch_kernel$|^combine_kernel$ <byte>"},
    {TL_WORK_COMMUNICATION, "multi_gpu_barrier|barrier_all|^barrier_kernel$|put_signal"},
    {TL_WORK_COMMUNICATION, "wait_signal|putmem|getmem"},
    {TL_WORK_COMMUNICATION,
     "^device_kernel$ <gemm_all_reduce*|all_reduce_gemm*|gemm_one_shot_all_reduce*>"},

    {TL_WORK_ELEMENTWISE, "rocclr fill*"},
    {TL_WORK_COPY, "rocclr copy*"},
    {TL_WORK_COPY, "^memcpy*|^cuda_memcpy|^memory_copy|^copy_buffer|^copy_device_to|^copy_host_to"},
    {TL_WORK_OTHER, "rocclr"},

    /* A KV cache is named after the attention that reads it. */
    {TL_WORK_INDEX, "reshape_and_cache|concat_and_cache|cat_and_cache"},
    {TL_WORK_INDEX, "quant_and_cache|quant_cache|concat_mla"},
    {TL_WORK_INDEX,
     "kv_cache|kv_buffer|k_cache set|store|write|append|update|copy|insert|save !*fmha*"},
    {TL_WORK_INDEX, "advance_step|copy_kv|swa_write|store_cache|store_kv|write_kv"},
    {TL_WORK_INDEX, "gather_cache|gather_kv|cache_kernel_flash|copy_blocks|swap_blocks"},
    {TL_WORK_INDEX, "kv_indices|kv_indptr|page_indices|page_table"},
    {TL_WORK_INDEX, "block_table*|slot_mapping*|req_to_token"},

    /* Linear attention and state-space scans, whose gates are not a router's. */
    {TL_WORK_ATTENTION, "delta_rule|delta_net|gated_delta|gdn|kda|gla !*conv*|*norm*"},
    {TL_WORK_ATTENTION, "rwkv*|wkv|retention|fused_recurrent"},
    {TL_WORK_ATTENTION, "selective_scan|selective_state|ssm_scan|ssd"},
    {TL_WORK_ATTENTION, "state_passing|bmm_chunk|solve_tril"},
    {TL_WORK_ATTENTION, "chunk scan|state|cumsum|fwd|bwd|dot_kkt !sort*|*norm*|entropy|loss"},
    {TL_WORK_ATTENTION, "recompute_w_u|wy_repr|merge_16x16_to"},

    {TL_WORK_MOE, "moe*|fmoe*|*fusedmoe*|expert|experts"},
    {TL_WORK_MOE, "moe*::"},
    {TL_WORK_MOE, "routing|router|gating|bitmatrix"},
    {TL_WORK_MOE, "matmul_ogs|finalize_matmul|writeback_idx|expt_data"},
    {TL_WORK_MOE, "topk* *softmax|sigmoid|softplus|grouped|group|gate|biased !sampling*"},
    {TL_WORK_MOE, "^topk_forward|^topk_backward|noaux_tc|deepseek_v3_topk|reduce_grouped"},
    {TL_WORK_MOE, "grouped|ragged gemm*|matmul|mm|dot !conv*|implicit_gemm|*fmha*|flash"},
    {TL_WORK_MOE, "group_gemm*|segment_gemm*|group_matmul"},
    {TL_WORK_MOE, "^gmm|^tgmm|m_grouped|k_grouped|mul_mat_id|mm_ids|mmq_ids"},
    {TL_WORK_MOE, "^bmm dyn_b|dyn_batch|swi_glu|route*"},
    /* DeepGEMM's types 1 and 2 are the grouped ones. */
    {TL_WORK_MOE, "deep_gemm:: <gemm_type1|gemm_type2|gemm_type_e1|gemm_type_e2|grouped*>"},
    {TL_WORK_MOE, "^device_kernel$ <group_problem_shape> !<conv*|fmha*|flash*>"},
    {TL_WORK_MOE, "^permute_kernel$|unpermute*|row_id_map|sort_chunks"},
    {TL_WORK_MOE, "pre_reorder|post_reorder|src2dst"},
    {TL_WORK_MOE, "ep_scatter|ep_gather|multihot|topk_with_k2|topk_with_score"},
    {TL_WORK_MOE, "expand_input_rows|compute_strides_tma|compute_problem_sizes"},
    {TL_WORK_MOE, "compute_arg_sorts|seg_indptr"},
    {TL_WORK_MOE, "do_activation|do_gated_activation|shuffle_input_rows|get_group_gemm_starts"},

    {TL_WORK_ELEMENTWISE, "mla|attn|attention *rope|*rotary* !fwd|decode|prefill|*norm*"},
    {TL_WORK_ATTENTION, "*attention*|*attn*|*fmha*|sdpa|mha|mla|mqa"},
    {TL_WORK_ATTENTION, "gqa|mmha|xqa|nsa|flashmla|attend"},
    {TL_WORK_ATTENTION, "flash !flash_infer|norm|rms_norm|layer_norm"},
    {TL_WORK_ATTENTION, "flash|*fmha*|*attn*|*attention*|mla|mha|gqa:: !*norm*|rope|rotary|quant*"},
    {TL_WORK_ATTENTION, "^pa|paged_decode|paged_prefill|sage"},
    {TL_WORK_ATTENTION, "sparse_fwd|sparse_decode|sparse_prefill"},
    {TL_WORK_ATTENTION,
     "prefill|decode|pod with_kv_cache|with_paged_kv_cache|with_ragged_kv_cache"},
    {TL_WORK_ATTENTION, "^fwd_diag_kernel|^fwd_kv_parallel|^fwd_kv_reduce"},
    {TL_WORK_ATTENTION, "thd_lse|thd_out|thd_grad"},
    {TL_WORK_ATTENTION, "merge_state*|reduce_segments|split_kv"},
    {TL_WORK_ATTENTION, "num_kv_splits|prepare_varlen_num_blocks|lse_correct*"},
    {TL_WORK_ATTENTION, "^fwd_kernel$|^fwd_kernel_stage|^fwd_grouped_kernel"},
    {TL_WORK_ATTENTION, "^fwd_kernel_alibi|^kernel_func$"},
    {TL_WORK_ATTENTION, "^bwd_kernel$|^bwd_kernel_fuse|^bwd_preprocess|^bwd_postprocess"},
    {TL_WORK_ATTENTION, "dk_dv|bwd_kernel_dq|dot_do_o|convert_dq"},

    /* Many convolutions are also named gemm or relu. */
    {TL_WORK_CONVOLUTION, "conv|convolution*|convolve*|*conv1d*|*conv2d*"},
    {TL_WORK_CONVOLUTION, "*conv3d*|deconv|convnd|depthwise"},
    {TL_WORK_CONVOLUTION, "*fprop*|*dgrad*|*wgrad*|wrw|implicit_gemm|*winograd* !norm|ln"},
    {TL_WORK_CONVOLUTION, "maxwell|pascal|volta|turing|ampere *cudnn !*gemm"},
    {TL_WORK_CONVOLUTION, "xmma*:: <implicit_gemm>"},
    {TL_WORK_CONVOLUTION, "igemm gtc*|fwd|bwd"},
    {TL_WORK_CONVOLUTION, "xdl|xdlops|wmma|dlops bwd_weight|bwd_data"},
    {TL_WORK_CONVOLUTION, "miopen cv"},
    {TL_WORK_CONVOLUTION, "im2col*|col2im*|im2d2col|im3d2col|col2im2d|vol2col|col2vol|im2d|im3d"},
    {TL_WORK_CONVOLUTION, "nchw_to|nhwc_to|nchw2*|nhwc2*"},
    {TL_WORK_CONVOLUTION, "cnhw*|add_padding|fold_nhwc|tensor_transform"},
    {TL_WORK_CONVOLUTION, "^batched_transpose|^sub_tensor_op|scale_packed_tensor"},
    {TL_WORK_CONVOLUTION, "convert_tensor|flip_filter"},
    {TL_WORK_CONVOLUTION, "compute offsets|boffsets cask*|cudnn*::"},
    {TL_WORK_CONVOLUTION, "cnn|winograd*|cask_cudnn|cutlass_cudnn|5x_cudnn|dse:: !*norm*"},
    {TL_WORK_CONVOLUTION, "^fft2d|^fft1d|^fft3d|pointwise_mult_and_sum_complex|region_transform"},

    {TL_WORK_ELEMENTWISE, "^quantize*|^dequantize*|repack !*gemm*|*matmul*|mul_mat|*gemv*|*norm*"},
    {TL_WORK_GEMM, "^cijk|^custom_cijk|nvjet|xmma|tensile"},
    {TL_WORK_GEMM, "gemm|gemv"},
    {TL_WORK_GEMM, "*gemm*|*gemv* !fbgemm*|gemma*"},
    {TL_WORK_GEMM, "*matmul*|mul_mat|matrix_mul*|mat_vec|flatmm|compute_batched_ptrs"},
    {TL_WORK_GEMM, "^mm|mm_kernel|scaled_mm|int8_mm|fp8_mm|fp4_mm|bmm|addmm|baddbmm|spmm|sddmm"},
    {TL_WORK_GEMM, "gemv*|xmma*::"},
    {TL_WORK_GEMM, "marlin|machete|mmq|mmvq|wv_split_k*"},
    {TL_WORK_GEMM, "wv_splt_k*|llmm|split_k_reduce*|split_k_reduction"},
    {TL_WORK_GEMM, "split_k|stream_k reduce*|fixup"},
    {TL_WORK_GEMM, "bgmv|sgmv|lora_shrink|lora_expand|syrk|herk|trmm|symv|^ger"},
    {TL_WORK_GEMM, "^global_kernel$ <cublas*>"},
    {TL_WORK_GEMM, "^dot_kernel|^reduce_1_block <cublas*>"},
    /* Factorisations and solves are none of the kinds, whatever other words they have. */
    {TL_WORK_OTHER, "*getrf*|*getrs*|*potrf*|*geqr*|*trsm*|*trsv*|*syev*|*gesvd*"},
    {TL_WORK_OTHER, "*larf*|*laswp*|ipiv|*xxtrf|*trtri*|*gemqr*|*ormqr*"},

    {TL_WORK_INDEX, "split_embedding|dense_embedding|embedding_bag|batched_embedding|tbe"},
    {TL_WORK_OPTIMIZER, "adam*|adagrad|adadelta|adafactor|sgd|lamb"},
    {TL_WORK_OPTIMIZER, "lars|lion|rms_prop|novograd|muon|optimizer"},
    {TL_WORK_OPTIMIZER, "apply_momentum|keras_momentum|gradient_descent|opt_step|amp_update_scale"},
    {TL_WORK_ELEMENTWISE, "multi_tensor_apply <copy|zero_functor>"},
    {TL_WORK_OPTIMIZER, "multi_tensor*|lpnorm_cleanup|foreach"},

    /* llama.cpp's rope_norm is the normal kind of RoPE. */
    {TL_WORK_ELEMENTWISE, "^rope_norm$"},
    {TL_WORK_NORM, "*rmsnorm*|*layernorm*|*batchnorm*|*groupnorm*"},
    {TL_WORK_NORM, "*instancenorm*|*qknorm*|l2norm|ada_ln"},
    {TL_WORK_NORM, "norm|rms|normalization|normalize|lrn|dyt"},
    {TL_WORK_NORM, "bn|ln fw|fwd|bw|bwd|forward|backward|tma|finalize|infer"},
    {TL_WORK_NORM, "gamma_beta|rowwise_moments|fused_params"},
    {TL_WORK_NORM, "compute_internal_gradients|cu_compute_grad_input"},

    /* The generic loops of ATen, Eigen, Thrust and rocPRIM. */
    {TL_WORK_INDEX, "jagged|index_elementwise|scatter_gather|index_put|put_take|flip"},
    {TL_WORK_REDUCE, "eigen_meta_kernel <tensor_reduction_op|tensor_tuple_reducer_op>"},
    {TL_WORK_ELEMENTWISE, "elementwise*|eltwise|elem_wise|pointwise|eigen_meta_kernel"},
    {TL_WORK_ELEMENTWISE, "^kernel_agent$|^static_kernel$ <parallel_for_agent|for_each>"},
    {TL_WORK_INDEX, "^trampoline_kernel$ <*sort*|partition*|select*|merge*>"},
    {TL_WORK_ELEMENTWISE, "^trampoline_kernel$ <transform_config|transform_impl> !<*scan*|reduce>"},

    {TL_WORK_ELEMENTWISE, "*rope|rope*|*rotary*|timestep_embedding|positional_encoding"},
    {TL_WORK_ELEMENTWISE, "act_and_mul|activation|*silu*|*gelu*|*swiglu*|geglu"},
    {TL_WORK_ELEMENTWISE, "reglu|glu|relu|prelu|swish|mish"},
    {TL_WORK_ELEMENTWISE, "*quant*|cvt|fp8_cast|cast_transpose"},
    {TL_WORK_ELEMENTWISE, "swizzle*|scale_interleave|dropout|hadamard"},
    {TL_WORK_ELEMENTWISE, "upsample*|interpolate|upscale|grid_sampler|resize"},

    {TL_WORK_REDUCE, "*softmax*|soft_max|cross_entropy|xent*|nll|loss"},
    {TL_WORK_REDUCE, "criterion|kl_div|jsd|log_sum_exp|sparsemax"},
    {TL_WORK_REDUCE, "pool|pooling* !memory|token"},
    {TL_WORK_REDUCE, "*max_pool*|*avg_pool*|*average_pool*|adaptive_average|adaptive_max"},
    {TL_WORK_REDUCE, "sampling*|sample|sampler|multinomial|topk*|top_p*"},
    {TL_WORK_REDUCE, "min_p|argmax|argmin|logprob*|gumbel|verify_tree"},
    {TL_WORK_REDUCE, "sampling|sbtopk|mbtopk::"},

    {TL_WORK_INDEX, "*sort*|block_merge|radix|bitonic|onesweep"},
    {TL_WORK_INDEX, "unique*|partition*|bucketize|nonzero|compact*"},
    {TL_WORK_INDEX, "embedding*|embed|emb|embs|lookup|gather*"},
    {TL_WORK_INDEX, "scatter*|get_rows|set_rows|take|one_hot"},
    {TL_WORK_INDEX, "cat|concat*|recat|index_select|index_add"},
    {TL_WORK_INDEX, "index_copy|index_fill|indexing|index_func*"},
    {TL_WORK_INDEX, "permute*|compute_grad_weight|partial_segment*|num_of_partial*"},
    {TL_WORK_REDUCE, "reduce|reduction|sum|mean|cumsum|cumprod"},
    {TL_WORK_REDUCE, "scan|prefix_sum|welford|variance|moments"},
};

/* Tried after those, and never on the arguments, where any kernel may have an index_t. */
static const tl_kernel_work common_words[] = {
    {TL_WORK_REDUCE, "reduce*|amax|absmax|max|min|minmax|histogram*"},
    {TL_WORK_REDUCE, "bincount|count|dot|nrm2|asum|bias_grad|dbias"},
    {TL_WORK_REDUCE, "mhc|sinkhorn"},
    {TL_WORK_ELEMENTWISE, "fill*|memset*|zero*|arange|iota|linspace"},
    {TL_WORK_ELEMENTWISE, "eye|triu|tril|tri|set_tensor|set_value"},
    {TL_WORK_INDEX, "index*|indices|idx|offsets|segment*|lengths|select|slice|split"},
    {TL_WORK_INDEX, "roll|repeat*|stack|unfold|last_loc|draft|eagle|inputs|metadata"},
    {TL_WORK_INDEX, "cache*|alloc|slot*|page*|token*|position*"},
    {TL_WORK_INDEX, "pos|seq_lens|cu_seqlens|dense|sparse|shuffle*"},
    {TL_WORK_ELEMENTWISE, "cast*|convert*|copy*|cpy|clone|contiguous"},
    {TL_WORK_ELEMENTWISE, "transpose*|swap_dimension*|pad*|pack|unpack|reorder"},
    {TL_WORK_ELEMENTWISE, "add|sub|mul|div|pow|neg|abs|sqrt|rsqrt"},
    {TL_WORK_ELEMENTWISE, "exp|log|sin|cos|tanh|sigmoid|softplus|erf"},
    {TL_WORK_ELEMENTWISE, "scale*|scal|scaling|axpy|axpby|saxpy|daxpy|bias"},
    {TL_WORK_ELEMENTWISE, "residual|clamp|clip|mask*|where|act|active|gate"},
    {TL_WORK_ELEMENTWISE, "gated|softcap|temperature|modulat*|lerp|addcmul"},
    {TL_WORK_ELEMENTWISE, "unary|binary|ternary|bcast|broadcast*|op_tensor"},
    {TL_WORK_ELEMENTWISE, "op1d_tensor|op2d_tensor|op4d_tensor|op5d_tensor|op_generic_tensor"},
    {TL_WORK_ELEMENTWISE, "rand|randn|random|philox|rng|curand"},
    {TL_WORK_ELEMENTWISE, "distribution|uniform|normal|bernoulli|seed"},
    {TL_WORK_ELEMENTWISE, "multiply|subtract|divide|compare|maximum"},
    {TL_WORK_ELEMENTWISE, "minimum|equal|transform|for_each|penalt*"},
    {TL_WORK_ELEMENTWISE, "^fusion|fusion$|gpu_kernel|func_tensor"},
    {TL_WORK_ELEMENTWISE, "func_kernel|gpu_dt|vadd|adjacent_difference"},
    {TL_WORK_NORM, "norm|normalization|layer_norm::"},
    {TL_WORK_ELEMENTWISE, "activation|*quant*|rope|delayed_scaling_recipe::"},
    {TL_WORK_ATTENTION, "prefill|decode|indexer|compressor|compress|mamba*|ssm"},
    {TL_WORK_ATTENTION, "prefill|decode::"},
    {TL_WORK_GEMM, "mm|linear|mlp|ffn|mma|wmma|mfma|wgmma"},
};

_Static_assert(TL_COUNT_OF(rules) + TL_COUNT_OF(common_words) <= TL_MAX_PATTERNS, "too many rows");

tl_kernel_names tl_kernel_names_new(void) {
    tl_kernel_names names = {0};
    for (size_t i = 0; i < TL_COUNT_OF(rules); i++) {
        /* An argument of a type such as AllReduceOp or MemcpyAsync does not make a transfer. */
        bool is_compute = rules[i].work != TL_WORK_COMMUNICATION && rules[i].work != TL_WORK_COPY;
        tl_matcher_add(&names.matcher, rules[i].rule, is_compute);
    }
    for (size_t i = 0; i < TL_COUNT_OF(common_words); i++)
        tl_matcher_add(&names.matcher, common_words[i].rule, false);
    return names;
}

void tl_kernel_names_free(tl_kernel_names *names) {
    tl_matcher_free(&names->matcher);
}

tl_kernel_work tl_work_of_kernel(const tl_kernel_names *names, tl_text name) {
    uint32_t row = tl_matcher_find(&names->matcher, name);
    if (row == TL_NONE)
        return (tl_kernel_work){TL_WORK_OTHER, NULL};
    return row < TL_COUNT_OF(rules) ? rules[row] : common_words[row - TL_COUNT_OF(rules)];
}

bool tl_is_of_collective_library(tl_text name) {
    return tl_fits_any(name, TL_LIST("nccl", "rccl", "cross_device_reduce"), tl_text_has_any_case);
}

bool tl_kernel_is(tl_text name, tl_kernel_trait trait) {
    const struct {
        const char *const *words, *const *unless;
    } traits[] = {
        [TL_PLAIN_FP32_KERNEL] = {TL_LIST("sgemm", "scudnn", "_ffma", "jk_SB_", "lk_SB_", "k_S_B_"),
                                  TL_LIST("tf32", "tensorop", "half", "f16", "f64", "double")},
        [TL_LAYOUT_KERNEL] = {TL_LIST("transpose", "nchwToNhwc", "nhwcToNchw", "nchw2", "nhwc2"),
                              TL_LIST("conv_transpose", "ConvTranspose", "gemm")},
        [TL_SOFTMAX_KERNEL] = {TL_LIST("softmax"), TL_LIST("logsoftmax", "log_softmax")},
        [TL_FUSED_OPTIMIZER_KERNEL] = {TL_LIST("fused", "adam", "sgd", "lamb_", "LAMBStage")},
        [TL_GENERATED_KERNEL] = {TL_LIST("triton_poi_", "triton_red_", "triton_per_", "_fusion",
                                         "fusion_", "fusion."),
                                 TL_LIST("::", "<")},
        [TL_EAGER_KERNEL] = {TL_LIST("at::native::", "_ZN2at6native")},
        [TL_WHOLE_GRAPH] = {TL_LIST("CUDA graph ")},
    };
    return tl_mentions(name, traits[trait].words) &&
           !(traits[trait].unless && tl_mentions(name, traits[trait].unless));
}

tl_work tl_known_work(tl_known_kernels *known, tl_text name) {
    if (!known->works.count)
        known->table = tl_kernel_names_new();
    tl_id id = tl_intern(&known->names, name);
    if (id == known->works.count)
        TL_PUSH(known->works, (uint8_t)tl_work_of_kernel(&known->table, name).work);
    return known->works.items[id];
}

void tl_known_kernels_free(tl_known_kernels *known) {
    if (known->works.count)
        tl_kernel_names_free(&known->table);
    tl_strings_free(&known->names);
    TL_RELEASE(known->works);
}
