#include "account/category.h"

#define SEVERAL TL_NONE

void tl_op_categories_free(tl_op_categories *categories) {
    tl_free(categories->telling_events);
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

/* Which of two events of one launcher gives its category, or SEVERAL. A fill only prepares for an
 * op's other work, though TraceLens takes the first whatever it is. */
static uint32_t more_telling(const tl_op_categories *categories, uint32_t a, uint32_t b) {
    const tl_account *account = categories->account;
    const tl_node *left = tl_node_at(account->trace, a);
    const tl_node *right = tl_node_at(account->trace, b);
    bool left_fills = left->kind == TL_KIND_MEMSET;
    bool right_fills = right->kind == TL_KIND_MEMSET;
    if (categories->costs->op_set == TL_OPS_TRACELENS || (left_fills && right_fills))
        return tl_by_start(account->trace, b, a) < 0 ? b : a;
    if (left_fills || right_fills)
        return left_fills ? b : a;
    return account->events[left->first_gpu].work == account->events[right->first_gpu].work
               ? a
               : SEVERAL;
}

/* An event follows its launcher, so none is node 0. */
static void find_telling_events(tl_op_categories *categories) {
    const tl_trace *trace = categories->account->trace;
    categories->telling_events = TL_NEW(uint32_t, trace->nodes.count);
    for (size_t place = 0; place < trace->gpu.count; place++) {
        uint32_t launcher = categories->account->events[place].launcher;
        uint32_t *telling = launcher == TL_NONE ? NULL : &categories->telling_events[launcher];
        uint32_t event = trace->gpu.items[place];
        if (telling && *telling != SEVERAL)
            *telling = *telling ? more_telling(categories, *telling, event) : event;
    }
}

tl_text tl_op_category(tl_op_categories *categories, uint32_t node) {
    tl_text named = tl_costs_by_name(categories->costs, node)->cost.category;
    return named.data &&
                   (categories->costs->op_set == TL_OPS_TRACELENS || !tl_text_is(named, "other"))
               ? named
               : tl_launched_category(categories, node);
}

tl_text tl_launched_category(tl_op_categories *categories, uint32_t node) {
    if (!categories->telling_events)
        find_telling_events(categories);
    uint32_t event = categories->telling_events[node];
    return !event             ? TL_TEXT("other")
           : event == SEVERAL ? TL_TEXT(TL_MIXED_CATEGORY)
                              : tl_event_category(categories, event);
}
