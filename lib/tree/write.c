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

/* The stored line, with the uid and the parent as they now are. */
static void put_fields(tl_buffer *buffer, const tl_forest *forest, const tl_tree_record *record,
                       tl_text line) {
    const char *tabs[4];
    const char *at = line.data;
    for (size_t i = 0; i < TL_COUNT_OF(tabs); tabs[i++] = at++)
        while (*at != '\t')
            at++;
    tl_put(buffer, tl_text_between(line.data, tabs[1] + 1));
    tl_put_uid(buffer, record->uid);
    tl_put_char(buffer, '\t');
    tl_put_uid(buffer,
               record->parent < TL_ROOT ? tl_record_at(forest, record->parent)->uid : TL_ROOT);
    tl_put(buffer, tl_text_between(tabs[3], line.data + line.size));
}

static void put_findings(tl_buffer *buffer, const tl_forest *forest, uint32_t index) {
    unsigned flags = tl_record_at(forest, index)->flags;
    bool may_be_wrapper =
        tl_record_at(forest, index)->kind == TL_KIND_OP && !(flags & TL_RECORD_SAYS_FORWARD);
    uint32_t forward = may_be_wrapper ? tl_map_get(&forest->forward, index) : TL_NONE;
    uint32_t step = flags & TL_RECORD_SAYS_STEP ? TL_NONE : tl_forest_step_of(forest, index);
    if (forward != TL_NONE)
        tl_put_tag_integer(buffer, "fwd", tl_record_at(forest, forward)->uid);
    if (step != TL_NONE)
        tl_put_tag_integer(buffer, "step", forest->steps.items[step].number);
    if (flags & TL_RECORD_RECOMPUTE && !(flags & TL_RECORD_SAYS_RECOMPUTE))
        tl_put_string(buffer, "\trecompute=true");
    if (flags & TL_RECORD_BLEEDS && !(flags & TL_RECORD_SAYS_BLEEDS))
        tl_put_string(buffer, "\tbleeds=true");
}

bool tl_forest_write(tl_forest *forest, tl_output *output, tl_error *error) {
    tl_buffer *buffer = &output->buffer;
    gpu_sums sums = sum_gpu_time(forest);
    tl_indices open_ops = {0}; /* their places */
    for (uint32_t place = 0; place < forest->records.count && tl_output_drain(output, error);
         place++) {
        uint32_t index = forest->order[place];
        const tl_tree_record *record = tl_record_at(forest, index);
        if (record->flags & TL_RECORD_TRIMMED)
            continue;
        tl_text line = tl_forest_line(forest, index, error);
        if (!line.data)
            break;
        while (open_ops.count && forest->last[TL_LAST(open_ops)] < place)
            open_ops.count--;
        put_fields(buffer, forest, record, line);
        put_findings(buffer, forest, index);
        if (!tl_kind_is_gpu(record->kind))
            put_gpu_time(buffer, &sums, forest->last[place]);
        else if (open_ops.count)
            tl_put_tag_text(buffer, "op", tl_record_name(forest, forest->order[TL_LAST(open_ops)]));
        tl_put_tag_integer(buffer, "place", place);
        tl_put_tag_integer(buffer, "last", forest->last[place]);
        tl_put_char(buffer, '\n');
        sums.next += tl_kind_is_gpu(record->kind);
        if (record->kind == TL_KIND_OP)
            TL_PUSH(open_ops, place);
    }
    TL_RELEASE(open_ops);
    TL_RELEASE(sums.places);
    TL_RELEASE(sums.before_ns);
    return !error->failed;
}
