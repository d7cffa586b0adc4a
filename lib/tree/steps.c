#include "tree/forest.h"
#include "tree/names.h"

static int by_start(const void *a, const void *b) {
    const tl_numbered_step *left = a;
    const tl_numbered_step *right = b;
    int order = TL_COMPARE(left->time.start_ns, right->time.start_ns);
    return order ? order : TL_COMPARE(left->number, right->number);
}

void tl_forest_find_steps(tl_forest *forest) {
    forest->steps.count = 0;
    TL_EACH(record, forest->records) {
        /* Older profilers file steps as ops. */
        if ((record->kind != TL_KIND_RANGE && record->kind != TL_KIND_OP) ||
            record->start_ns == TL_MISSING)
            continue;
        int64_t number = tl_profiler_step(tl_string(&forest->names, record->name));
        if (number != TL_MISSING)
            TL_PUSH(forest->steps, (tl_numbered_step){number, tl_record_interval(record),
                                                      (uint32_t)(record - forest->records.items)});
    }
    if (forest->steps.count)
        qsort(forest->steps.items, forest->steps.count, sizeof *forest->steps.items, by_start);
}

uint32_t tl_forest_step_of(const tl_forest *forest, uint32_t record) {
    const tl_tree_record *host = tl_record_at(forest, record);
    if (tl_kind_is_gpu(host->kind) && host->parent < TL_ROOT)
        host = tl_record_at(forest, host->parent);
    if (!tl_kind_is_host(host->kind) && host->kind != TL_KIND_RANGE)
        return TL_NONE;
    size_t after = 0;
    for (size_t high = forest->steps.count; after < high;) {
        size_t middle = after + (high - after) / 2;
        if (forest->steps.items[middle].time.start_ns <= host->start_ns)
            after = middle + 1;
        else
            high = middle;
    }
    return after && host->start_ns < forest->steps.items[after - 1].time.end_ns
               ? (uint32_t)after - 1
               : TL_NONE;
}
