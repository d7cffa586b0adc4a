#include "formats/kineto/kineto.h"

static const tl_kineto_category categories[] = {
    {TL_STATIC_TEXT("cpu_op"), TL_KIND_OP},
    {TL_STATIC_TEXT("python_function"), TL_KIND_FRAME},
    {TL_STATIC_TEXT("cuda_runtime"), TL_KIND_API},
    {TL_STATIC_TEXT("kernel"), TL_KIND_KERNEL},
    {TL_STATIC_TEXT("cuda_driver"), TL_KIND_API, .named = true},
    {TL_STATIC_TEXT("gpu_memcpy"), TL_KIND_MEMCPY},
    {TL_STATIC_TEXT("gpu_memset"), TL_KIND_MEMSET},
    {TL_STATIC_TEXT("user_annotation"), TL_KIND_RANGE},
    {TL_STATIC_TEXT("gpu_user_annotation"), TL_KIND_GPU_RANGE},
    {TL_STATIC_TEXT("cuda_sync"), TL_KIND_SYNC},
    /* The spellings of 2021. */
    {TL_STATIC_TEXT("Operator"), TL_KIND_OP},
    {TL_STATIC_TEXT("Runtime"), TL_KIND_API},
    {TL_STATIC_TEXT("Kernel"), TL_KIND_KERNEL},
    {TL_STATIC_TEXT("Memcpy"), TL_KIND_MEMCPY},
    {TL_STATIC_TEXT("Memset"), TL_KIND_MEMSET},
    /* Other accelerators. */
    {TL_STATIC_TEXT("mtia_ccp_events"), TL_KIND_KERNEL, .named = true},
    /* The profiler's own span and cost, and hardware counters. */
    {TL_STATIC_TEXT("Trace"), TL_KIND_OTHER, .named = true, .bookkeeping = true},
    {TL_STATIC_TEXT("overhead"), TL_KIND_OTHER, .named = true, .bookkeeping = true},
    {TL_STATIC_TEXT("cuda_profiler_range"), TL_KIND_OTHER, .named = true, .bookkeeping = true},
};

/* MTIA files all its device events under one category. */
static const struct {
    const char *name;
    tl_kind kind;
} mtia_events[] = {
    {"dma_request", TL_KIND_MEMCPY},
    {"event_record", TL_KIND_SYNC},
    {"event_wait", TL_KIND_SYNC},
};

tl_kineto_category tl_kineto_category_of(tl_text category, tl_text name) {
    tl_kineto_category found = {category, TL_KIND_OTHER, .named = category.size > 0};
    for (size_t i = 0; i < TL_COUNT_OF(categories); i++) {
        if (tl_text_equal(category, categories[i].name)) {
            found = categories[i];
            break;
        }
    }
    /* Each accelerator has categories of its own for calls, such as xpu_runtime and xpu_driver. */
    if (found.kind == TL_KIND_OTHER &&
        (tl_text_ends(category, "_runtime") || tl_text_ends(category, "_driver")))
        found.kind = TL_KIND_API;
    if (tl_text_is(category, "mtia_ccp_events"))
        for (size_t i = 0; i < TL_COUNT_OF(mtia_events); i++)
            if (tl_text_is(name, mtia_events[i].name))
                found.kind = mtia_events[i].kind;
    return found;
}
