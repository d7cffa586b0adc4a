#include "tree/forest.h"

/* The GPU events in tree order, with the time of all before each: a subtree's is a difference. */
typedef struct {
    tl_indices places;
    TL_VECTOR(uint64_t) before_ns;
    size_t next; /* the first that is not yet written */
} gpu_sums;

static gpu_sums sum_gpu_time(const tl_forest *forest) {
    gpu_sums sums = {0};
    uint64_t total_ns = 0;
    for (uint32_t place = 0; place < forest->records.count; place++) {
        const tl_tree_record *record = tl_record_in_order(forest, place);
        if (tl_kind_is_gpu(record->kind)) {
            TL_PUSH(sums.places, place);
            TL_PUSH(sums.before_ns, total_ns);
            total_ns += (uint64_t)record->dur_ns;
        }
    }
    TL_PUSH(sums.places, TL_NONE);
    TL_PUSH(sums.before_ns, total_ns);
    return sums;
}

static void put_gpu_time(tl_buffer *buffer, const gpu_sums *sums, uint32_t last) {
    size_t low = sums->next;
    if (sums->places.items[low] > last)
        return;
    size_t high = TL_MIN(sums->places.count - 1, low + (last - sums->places.items[low]) + 1);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sums->places.items[middle] <= last)
            low = middle + 1;
        else
            high = middle;
    }
    uint64_t time_ns = sums->before_ns.items[low] - sums->before_ns.items[sums->next];
    tl_put_tag_time(buffer, "gpu", (int64_t)TL_MIN(time_ns, INT64_MAX));
}

static void put_findings(tl_buffer *buffer, const tl_forest *forest, uint32_t index,
                         uint32_t root) {
    tl_findings found = tl_forest_findings(forest, index);
    bool says_step = tl_record_at(forest, index)->flags & TL_RECORD_SAYS_STEP;
    int64_t step = says_step ? TL_MISSING : tl_forest_step_number(forest, index, root);
    if (found.forward_uid != TL_NONE)
        tl_put_tag_integer(buffer, "fwd", found.forward_uid);
    if (step != TL_MISSING)
        tl_put_tag_integer(buffer, "step", step);
    if (found.recompute)
        tl_put_string(buffer, "\trecompute=true");
    if (found.bleeds)
        tl_put_string(buffer, "\tbleeds=true");
}

bool tl_forest_write(tl_forest *forest, tl_feed *feed, tl_error *error) {
    tl_buffer *tags = &forest->store->tags;
    gpu_sums sums = sum_gpu_time(forest);
    uint32_t root = TL_NONE;
    tl_indices open_ops = {0}; /* their places */
    for (uint32_t place = 0; place < forest->records.count && !error->failed; place++) {
        uint32_t index = forest->order[place];
        const tl_tree_record *record = tl_record_in_order(forest, place);
        root = record->parent < TL_ROOT ? root : index;
        tl_event event;
        if (record->flags & TL_RECORD_TRIMMED || !tl_forest_event(forest, index, &event, error))
            continue;
        while (open_ops.count && forest->last[TL_LAST(open_ops)] < place)
            open_ops.count--;
        put_findings(tags, forest, index, root);
        if (!tl_kind_is_gpu(record->kind))
            put_gpu_time(tags, &sums, forest->last[place]);
        else if (open_ops.count)
            tl_put_tag_text(tags, "op", tl_record_name(forest, forest->order[TL_LAST(open_ops)]));
        tl_put_tag_integer(tags, "place", place);
        tl_put_tag_integer(tags, "last", forest->last[place]);
        event.parent = tl_parent_uid(forest, record);
        event.tags = tl_text_after(tl_buffer_text(tags), !event.tags.size);
        tl_feed_event(feed, &event, error);
        sums.next += tl_kind_is_gpu(record->kind);
        if (record->kind == TL_KIND_OP)
            TL_PUSH(open_ops, place);
    }
    TL_RELEASE(open_ops);
    TL_RELEASE(sums.places);
    TL_RELEASE(sums.before_ns);
    return !error->failed;
}
