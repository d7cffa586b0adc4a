#include "advise/traits.h"

#include "base/buffer.h"

/* In lower case. */
static const struct {
    tl_traits trait;
    const char *const *words;
} kernel_words[] = {
    {TL_IS_FUSED, TL_LIST("attn_fwd", "attn_bwd", "fmha", "unified_attention", "paged_attention",
                          "flash_attn", "flash_fwd", "silu_and_mul")},
    {TL_IS_SOFTMAX, TL_LIST("softmax")},
    {TL_IS_TRANSFER, TL_LIST("nccl", "rccl", "memcpy", "memset")},
    {TL_IS_NORM,
     TL_LIST("batchnorm", "layernorm", "layer_norm", "groupnorm", "instancenorm", "rmsnorm")},
    {TL_IS_MATRIX, TL_LIST("gemm", "matmul", "bmm", "cijk_", "nvjet", "splitk", "cublas")},
    {TL_IS_RSQRT, TL_LIST("rsqrt")},
    {TL_IS_NEGATION, TL_LIST("neg")},
    {TL_IS_CONCATENATION, TL_LIST("catarray", "cat_")},
    {TL_IS_LAYOUT_CHANGE,
     TL_LIST("batched_transpose", "nchw2nhwc", "nhwc2nchw", "transpose_nchw", "transpose_cnhw")},
    {TL_IS_TRANSPOSE, TL_LIST("transpose", "nchwtonhwc", "nhwctonchw")},
    {TL_IS_PAGED, TL_LIST("kernel_paged_attention", "paged_attention_2d")},
    {TL_IS_CACHE_WRITE, TL_LIST("reshape_and_cache")},
    {TL_IS_FLASH, TL_LIST("flash", "fmha", "attn_fwd", "attn_bwd", "sdpa")},
};

typedef struct {
    const char *name;
    const char *const *words;
} library;

/* The first that fits applies. Ops match in any case, kernels as they are spelled. */
static const library op_libraries[] = {
    {"AITER", TL_LIST("aiter::", "rocm_aiter")},
    {"FBGEMM", TL_LIST("fbgemm")},
    {"MIOpen", TL_LIST("miopen")},
    {"Triton", TL_LIST("triton")},
};

static const library kernel_libraries[] = {
    {"AITER", TL_LIST("aiter")},
    {"CK", TL_LIST("ck_tile::", "ck_tile6kentry", "FmhaFwd", "FmhaBwd")},
    {"Tensile", TL_LIST("Cijk_")},
    {"rocBLAS", TL_LIST("wvSplitK", "splitKreduce")},
    {"rocPRIM", TL_LIST("rocprim::")},
    {"Triton", TL_LIST("triton_")},
    {"PyTorch Native", TL_LIST("void at::native::")},
};

static tl_traits trait_if_any(tl_traits trait, const char *name, const char *const *words) {
    return tl_fits_any(tl_text_of(name), words, tl_text_has) ? trait : 0;
}

static tl_traits traits_in(tl_text name) {
    tl_buffer lower = {0};
    for (size_t i = 0; i < name.size; i++)
        tl_put_char(&lower, tl_lower(name.data[i]));
    tl_traits traits = tl_text_starts(tl_buffer_text(&lower), "triton_") ? TL_IS_FUSED : 0;
    for (size_t i = 0; i < TL_COUNT_OF(kernel_words); i++)
        traits |=
            trait_if_any(kernel_words[i].trait, tl_buffer_string(&lower), kernel_words[i].words);
    for (size_t i = 0; i < TL_COUNT_OF(kernel_libraries); i++)
        traits |=
            trait_if_any((tl_traits)TL_FIRST_LIBRARY << i, name.data, kernel_libraries[i].words);
    tl_buffer_free(&lower);
    return traits;
}

tl_traits tl_traits_of(tl_trait_cache *cache, uint32_t event) {
    tl_id name = tl_node_at(cache->trace, event)->name;
    tl_traits traits = tl_map_get(&cache->of_name, name);
    if (traits == TL_NONE)
        tl_map_set(&cache->of_name, name, traits = traits_in(tl_node_name(cache->trace, event)));
    return traits;
}

const char *tl_library_of(tl_text op, tl_traits kernels) {
    for (size_t i = 0; i < TL_COUNT_OF(op_libraries); i++)
        if (tl_mentions(op, op_libraries[i].words))
            return op_libraries[i].name;
    for (size_t i = 0; i < TL_COUNT_OF(kernel_libraries); i++)
        if (kernels & (tl_traits)TL_FIRST_LIBRARY << i)
            return kernel_libraries[i].name;
    return "Unknown";
}
