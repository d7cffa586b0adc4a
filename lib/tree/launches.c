#include "tree/launches.h"

#include "base/sort.h"

static int compare(const tl_launched *a, tl_id process, int64_t time_ns) {
    return a->process != process ? TL_COMPARE(a->process, process)
                                 : TL_COMPARE(a->time_ns, time_ns);
}

static tl_keys launch_keys(const void *items, uint32_t place) {
    const tl_launched *launched = (const tl_launched *)items + place;
    return (tl_keys){launched->process, launched->time_ns};
}

static uint32_t timed_above(const tl_forest *forest, uint32_t record) {
    do
        record = tl_record_at(forest, record)->parent;
    while (record < TL_ROOT && tl_record_at(forest, record)->start_ns == TL_MISSING);
    return record;
}

tl_launch_list tl_list_launches(const tl_forest *forest) {
    tl_launch_list found = {0};
    TL_RESERVE(found, forest->gpu_by_time.count);
    bool any_linked = false;
    tl_id process = TL_NONE;
    for (uint32_t place = 0; place < forest->records.count; place++) {
        uint32_t index = forest->order[place];
        const tl_tree_record *record = tl_record_in_order(forest, place);
        if (record->parent >= TL_ROOT)
            process = tl_record_process(forest, record);
        if (!tl_kind_is_gpu(record->kind))
            continue;
        uint32_t call = timed_above(forest, index);
        if (call < TL_ROOT && !any_linked)
            found.count = 0;
        any_linked |= call < TL_ROOT;
        if (call < TL_ROOT)
            TL_PUSH(found, (tl_launched){tl_record_at(forest, call)->start_ns, index, call, process,
                                         record->thread});
        else if (!any_linked)
            TL_PUSH(found, (tl_launched){record->start_ns, index, index, TL_NONE, record->thread});
    }
    uint32_t *order = tl_identity(found.count);
    tl_sort_by_keys(order, found.count, launch_keys, found.items);
    size_t placed = 0;
    while (placed < found.count && order[placed] == placed)
        placed++;
    if (placed < found.count) {
        tl_launched *sorted = tl_resize(NULL, found.count, sizeof *sorted);
        for (size_t i = 0; i < found.count; i++)
            sorted[i] = found.items[order[i]];
        tl_free(found.items);
        found = (tl_launch_list){sorted, found.count, found.count};
    }
    tl_free(order);
    return found;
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
