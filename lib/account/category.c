#include "account/category.h"

#include "tree/lineage.h"

#define SEVERAL (TL_NONE - 1)

void tl_op_categories_free(tl_op_categories *categories) {
    free(categories->first_events);
    free(categories->works);
}

/* TraceLens tells ATen's kernels by these words, and calls all else "other". */
static tl_text category_as_tracelens(tl_text kernel) {
    static const char *const words[] = {"elementwise", "reduce", "multi_tensor_apply"};
    for (size_t i = 0; i < TL_COUNT_OF(words) && tl_text_starts(kernel, "void at::native"); i++)
        if (tl_text_has(kernel, words[i]))
            return tl_text_of(words[i]);
    return TL_TEXT("other");
}

tl_text tl_event_category(const tl_op_categories *categories, uint32_t event) {
    const tl_account *account = categories->account;
    if (categories->costs->op_set == TL_OPS_TRACELENS)
        return category_as_tracelens(tl_node_name(account->trace, event));
    return tl_string(&account->labels,
                     account->events[tl_node_at(account->trace, event)->first_gpu].work);
}

/* A fill only prepares for an op's other work. */
static void find_launched(tl_op_categories *categories) {
    const tl_trace *trace = categories->account->trace;
    size_t size = trace->nodes.count * sizeof(uint32_t);
    categories->first_events = memset(tl_allocate(size, 1), 0xFF, size);
    categories->works = memset(tl_allocate(size, 1), 0xFF, size);
    uint32_t *launchers = tl_launchers(trace);
    for (size_t place = 0; place < trace->gpu.count; place++) {
        uint32_t event = trace->gpu.items[place];
        uint32_t launcher = launchers[event];
        if (launcher == TL_NONE)
            continue;
        uint32_t *first = &categories->first_events[launcher];
        *first = *first == TL_NONE || tl_by_start(trace, event, *first) < 0 ? event : *first;
        tl_id *work = &categories->works[launcher];
        tl_id its = categories->account->events[place].work;
        if (tl_node_at(trace, event)->kind != TL_KIND_MEMSET)
            *work = *work == TL_NONE || *work == its ? its : SEVERAL;
    }
    free(launchers);
}

tl_text tl_op_category(tl_op_categories *categories, uint32_t node) {
    tl_text named = tl_costs_by_name(categories->costs, node)->cost.category;
    return named.data &&
                   (categories->costs->op_set == TL_OPS_TRACELENS || !tl_text_is(named, "other"))
               ? named
               : tl_launched_category(categories, node);
}

tl_text tl_launched_category(tl_op_categories *categories, uint32_t node) {
    bool as_tracelens = categories->costs->op_set == TL_OPS_TRACELENS;
    if (!categories->first_events)
        find_launched(categories);
    uint32_t first = categories->first_events[node];
    tl_id work = categories->works[node];
    if (first == TL_NONE)
        return TL_TEXT("other");
    if (as_tracelens || work == TL_NONE)
        return tl_event_category(categories, first);
    return work == SEVERAL ? TL_TEXT(TL_MIXED_CATEGORY)
                           : tl_string(&categories->account->labels, work);
}
