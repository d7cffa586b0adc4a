#include "formats/kineto/kineto.h"

#define NAME(literal)                                                                              \
    { literal, sizeof(literal) - 1 }

static const tl_kineto_category categories[] = {
    {NAME("cpu_op"), TL_KIND_OP},
    {NAME("python_function"), TL_KIND_FRAME},
    {NAME("cuda_runtime"), TL_KIND_API},
    {NAME("kernel"), TL_KIND_KERNEL},
    {NAME("cuda_driver"), TL_KIND_API, .named = true},
    {NAME("gpu_memcpy"), TL_KIND_MEMCPY},
    {NAME("gpu_memset"), TL_KIND_MEMSET},
    {NAME("user_annotation"), TL_KIND_RANGE},
    {NAME("gpu_user_annotation"), TL_KIND_GPU_RANGE},
    {NAME("cuda_sync"), TL_KIND_SYNC},
    /* The spellings of 2021. */
    {NAME("Operator"), TL_KIND_OP},
    {NAME("Runtime"), TL_KIND_API},
    {NAME("Kernel"), TL_KIND_KERNEL},
    {NAME("Memcpy"), TL_KIND_MEMCPY},
    {NAME("Memset"), TL_KIND_MEMSET},
    /* Other accelerators. */
    {NAME("mtia_runtime"), TL_KIND_API, .named = true},
    {NAME("mtia_ccp_events"), TL_KIND_KERNEL, .named = true},
    {NAME("xpu_runtime"), TL_KIND_API, .named = true},
    {NAME("privateuse1_runtime"), TL_KIND_API, .named = true},
    /* The profiler's own span and cost, and hardware counters. */
    {NAME("Trace"), TL_KIND_OTHER, .named = true, .bookkeeping = true},
    {NAME("overhead"), TL_KIND_OTHER, .named = true, .bookkeeping = true},
    {NAME("cuda_profiler_range"), TL_KIND_OTHER, .named = true, .bookkeeping = true},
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
    if (tl_text_is(category, "mtia_ccp_events"))
        for (size_t i = 0; i < TL_COUNT_OF(mtia_events); i++)
            if (tl_text_is(name, mtia_events[i].name))
                found.kind = mtia_events[i].kind;
    return found;
}
