#include "tree/launches.h"

#include "base/sort.h"

static int compare(const tl_launched *a, tl_id process, int64_t time_ns) {
    return a->process != process ? TL_COMPARE(a->process, process)
                                 : TL_COMPARE(a->time_ns, time_ns);
}

static int by_launch(const void *items, uint32_t a, uint32_t b) {
    const tl_launched *right = (const tl_launched *)items + b;
    return compare((const tl_launched *)items + a, right->process, right->time_ns);
}

static uint32_t timed_above(const tl_forest *forest, uint32_t record) {
    do
        record = tl_record_at(forest, record)->parent;
    while (record < TL_ROOT && tl_record_at(forest, record)->start_ns == TL_MISSING);
    return record;
}

tl_launch_list tl_list_launches(const tl_forest *forest) {
    tl_launch_list found = {0};
    bool any_linked = false;
    tl_id process = TL_NONE;
    for (uint32_t place = 0; place < forest->records.count; place++) {
        uint32_t index = forest->order[place];
        const tl_tree_record *record = tl_record_at(forest, index);
        if (record->parent >= TL_ROOT)
            process = tl_record_process(forest, record);
        if (!tl_kind_is_gpu(record->kind))
            continue;
        uint32_t call = timed_above(forest, index);
        if (call < TL_ROOT && !any_linked)
            found.count = 0;
        any_linked |= call < TL_ROOT;
        if (call < TL_ROOT)
            TL_PUSH(found,
                    (tl_launched){tl_record_at(forest, call)->start_ns, index, call, process});
        else if (!any_linked)
            TL_PUSH(found, (tl_launched){record->start_ns, index, index, TL_NONE});
    }
    uint32_t *order = tl_identity(found.count);
    tl_sort(order, found.count, by_launch, found.items);
    tl_launch_list sorted = {TL_NEW(tl_launched, found.count), found.count, found.count};
    for (size_t i = 0; i < found.count; i++)
        sorted.items[i] = found.items[order[i]];
    free(order);
    TL_RELEASE(found);
    return sorted;
}

size_t tl_first_launch_from(const tl_launch_list *launches, tl_id process, int64_t time_ns) {
    size_t low = 0;
    for (size_t high = launches->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare(&launches->items[middle], process, time_ns) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
