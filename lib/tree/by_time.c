/* The records of a forest in order of time. */
#include "tree/forest.h"

void tl_forest_list_records(tl_forest *forest) {
    size_t gpu_count = 0;
    for (tl_kind kind = 0; kind < TL_KIND_COUNT; kind++)
        gpu_count += tl_kind_is_gpu(kind) ? forest->kind_counts[kind] : 0;
    forest->gpu_by_time.count = forest->by_time.count = 0;
    TL_RESERVE(forest->gpu_by_time, gpu_count);
    TL_RESERVE(forest->by_time, forest->records.count - gpu_count);
    for (uint32_t index = 0; index < forest->records.count; index++) {
        bool is_gpu = tl_kind_is_gpu(tl_record_at(forest, index)->kind);
        TL_PUSH(*(is_gpu ? &forest->gpu_by_time : &forest->by_time), index);
    }
}

/* A sort follows more runs of records at once than a CPU does by itself. */
static const tl_tree_record *record_of_run(const tl_forest *forest, uint32_t index) {
    enum { LATER = 4 };
    if (index + LATER < forest->records.count)
        tl_fetch_record(forest, index + LATER);
    return tl_record_at(forest, index);
}

static tl_keys time_keys(const void *forest, uint32_t index) {
    const tl_tree_record *record = record_of_run(forest, index);
    return (tl_keys){record->start_ns == TL_MISSING ? INT64_MAX : record->start_ns, ~record->dur_ns,
                     record->uid};
}

void tl_forest_sort_by_time(const tl_forest *forest, tl_indices records) {
    tl_sort_by_keys(records.items, records.count, time_keys, forest);
}

static int64_t first_start_ns(const tl_forest *forest, tl_indices records) {
    return records.count ? time_keys(forest, records.items[0]).first : INT64_MAX;
}

int64_t tl_forest_start_ns(const tl_forest *forest) {
    int64_t start_ns = TL_MIN(first_start_ns(forest, forest->by_time),
                              first_start_ns(forest, forest->gpu_by_time));
    return start_ns == INT64_MAX ? TL_MISSING : start_ns;
}

size_t tl_forest_first_from(const tl_forest *forest, int64_t start_ns) {
    size_t low = 0;
    for (size_t high = forest->by_time.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int64_t found_ns = tl_record_at(forest, forest->by_time.items[middle])->start_ns;
        if (found_ns != TL_MISSING && found_ns < start_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

tl_keys tl_record_uid_keys(const void *forest, uint32_t record) {
    return (tl_keys){record_of_run(forest, record)->uid};
}

int tl_records_by_uid(const void *forest, uint32_t a, uint32_t b) {
    return TL_COMPARE(tl_record_at(forest, a)->uid, tl_record_at(forest, b)->uid);
}

int tl_records_by_start(const void *forest, uint32_t a, uint32_t b) {
    int order = TL_COMPARE(tl_record_at(forest, a)->start_ns, tl_record_at(forest, b)->start_ns);
    return order ? order : tl_records_by_uid(forest, a, b);
}

int tl_places_by_start(const void *forest, uint32_t a, uint32_t b) {
    const uint32_t *order = ((const tl_forest *)forest)->order;
    return tl_records_by_start(forest, order[a], order[b]);
}
