#include "tree/forest.h"

#include "base/sort.h"
#include "tree/tags.h"

static const struct {
    tl_tree_tag tag;
    unsigned flags;
} noticed_tags[] = {
    {TL_TAG_RECOMPUTE, TL_RECORD_RECOMPUTE | TL_RECORD_SAYS_RECOMPUTE},
    {TL_TAG_BLEEDS, TL_RECORD_BLEEDS | TL_RECORD_SAYS_BLEEDS},
    {TL_TAG_FORWARD, TL_RECORD_SAYS_FORWARD},
    {TL_TAG_STEP, TL_RECORD_SAYS_STEP},
    {TL_TAG_DIMS, TL_RECORD_HAS_SHAPES},
};

enum { PATTERN_SLOTS = 1 << 14 };

/* What the events of one pattern share. */
struct tl_pattern {
    uint32_t number;
    uint32_t record; /* of the first */
    tl_id common;
    uint32_t common_size;
};

void tl_forest_free(tl_forest *forest) {
    TL_RELEASE(forest->records);
    tl_strings_free(&forest->names);
    tl_threads_free(&forest->threads);
    TL_RELEASE(forest->old_spans);
    TL_RELEASE(forest->steps);
    tl_map_free(&forest->forward);
    tl_faults_free(&forest->faults);
    free(forest->order);
    free(forest->last);
    TL_RELEASE(forest->by_time);
    tl_map_free(&forest->unknown_kinds);
    *forest = (tl_forest){0};
}

static void set_own_members(tl_forest *forest, tl_tree_record *record, const tl_event *event) {
    record->start_ns = event->start_ns;
    record->dur_ns = event->dur_ns;
    record->offset = tl_spool_size(&forest->store->spool) & (UINT64_MAX >> 20);
    forest->kind_counts[event->kind]++;
}

/* `*common` becomes the id of the tags that follow the event's ids, or else TL_NONE. */
static bool describe(tl_forest *forest, uint32_t index, const tl_event *event, tl_id *common,
                     tl_error *error) {
    tl_tree_tags found;
    tl_tree_tag first_kept = forest->drops_step_tags ? TL_TAG_FORWARD : TL_TAG_STEP;
    tl_text tags = tl_tree_tags_pick(&forest->store->picker, event->tags, first_kept, &found);
    unsigned flags = tags.size ? TL_RECORD_HAS_TAGS : 0;
    for (size_t i = 0; i < TL_COUNT_OF(noticed_tags); i++)
        flags |= noticed_tags[i].tag >= first_kept && found.values[noticed_tags[i].tag].data
                     ? noticed_tags[i].flags
                     : 0;
    if (found.values[TL_TAG_PLACE].data) {
        int64_t place = tl_value_integer(found.values[TL_TAG_PLACE], 0);
        TL_PUSH(forest->old_spans,
                (tl_old_span){index, place, tl_value_integer(found.values[TL_TAG_LAST], place)});
    }
    bool on_device = tl_kind_is_gpu(event->kind);
    tl_tree_record *record = tl_record_at(forest, index);
    set_own_members(forest, record, event);
    record->link = tl_link_of(event->kind, &found);
    record->name = tl_intern(&forest->names, event->name);
    record->thread = tl_thread_number(&forest->threads, on_device, event->pid, event->tid);
    record->kind = event->kind & 0xF;
    record->flags = (flags | (record->flags & TL_RECORD_SAYS_PARENT)) & 0xFFFF;
    *common = tl_is_ids_then_common(event->tags, &found) ? found.id : TL_NONE;
    if (event->unknown_kind.data)
        tl_map_set(&forest->unknown_kinds, index, tl_intern(&forest->names, event->unknown_kind));
    return tl_store_add(forest->store, tags, &found, error);
}

static bool describe_like(tl_forest *forest, tl_tree_record *record, const tl_event *event,
                          const struct tl_pattern *like, tl_error *error) {
    tl_text ids = tl_text_first(event->tags, event->tags.size - like->common_size);
    *record = *tl_record_at(forest, like->record);
    record->uid = event->uid;
    record->parent = event->parent;
    record->flags = (record->flags & ~TL_RECORD_SAYS_PARENT & 0xFFFF) |
                    (event->parent == TL_NONE ? 0 : TL_RECORD_SAYS_PARENT);
    record->link = tl_link_among(event->kind, ids);
    set_own_members(forest, record, event);
    return tl_store_add_ids(forest->store, ids, like->common, error);
}

bool tl_forest_add_like(tl_forest *forest, const tl_event *event, uint32_t pattern,
                        tl_error *error) {
    uint32_t index = (uint32_t)forest->records.count;
    if (index == TL_ROOT - 1)
        return tl_fail(error, "more events than the limit of %u; split the trace", index);
    TL_PUSH(forest->records,
            (tl_tree_record){.uid = event->uid,
                             .parent = event->parent,
                             .flags = event->parent == TL_NONE ? 0 : TL_RECORD_SAYS_PARENT});
    forest->is_unsettled |=
        event->uid == TL_NONE || event->uid < forest->next_uid || event->parent < TL_ROOT;
    if (event->uid != TL_NONE)
        forest->next_uid = TL_MAX(forest->next_uid, event->uid + 1);
    tl_store *store = forest->store;
    if (pattern && !store->patterns)
        store->patterns = TL_NEW(struct tl_pattern, PATTERN_SLOTS);
    struct tl_pattern *like = pattern ? &store->patterns[pattern % PATTERN_SLOTS] : NULL;
    if (like && like->number == pattern)
        return describe_like(forest, &TL_LAST(forest->records), event, like, error);
    tl_id common;
    bool added = describe(forest, index, event, &common, error);
    if (like && common != TL_NONE)
        *like = (struct tl_pattern){pattern, index, common,
                                    (uint32_t)tl_string(&store->common, common).size};
    return added;
}

bool tl_forest_add(tl_forest *forest, const tl_event *event, tl_error *error) {
    return tl_forest_add_like(forest, event, 0, error);
}

bool tl_forest_replace(tl_forest *forest, uint32_t record, const tl_event *event, tl_error *error) {
    forest->kind_counts[tl_record_at(forest, record)->kind]--;
    return describe(forest, record, event, &(tl_id){0}, error);
}

bool tl_forest_event(tl_forest *forest, uint32_t record, tl_event *event, tl_error *error) {
    const tl_tree_record *at = tl_record_at(forest, record);
    if (!tl_store_read(forest->store, at->offset, error))
        return false;
    *event = (tl_event){
        .kind = at->kind,
        .rank = forest->rank,
        .uid = at->uid,
        .parent = at->flags & TL_RECORD_SAYS_PARENT ? tl_parent_uid(forest, at) : TL_NONE,
        .pid = tl_thread_pid(&forest->threads, at->thread),
        .tid = tl_thread_tid(&forest->threads, at->thread),
        .start_ns = at->start_ns,
        .dur_ns = at->dur_ns,
        .name = tl_string(&forest->names, at->name),
        .tags = tl_buffer_text(&forest->store->tags),
    };
    if (at->kind == TL_KIND_OTHER)
        event->unknown_kind = tl_string(&forest->names, tl_map_get(&forest->unknown_kinds, record));
    return true;
}

static int by_time(const void *context, uint32_t a, uint32_t b) {
    const tl_tree_record *left = tl_record_at(context, a);
    const tl_tree_record *right = tl_record_at(context, b);
    if (left->start_ns != right->start_ns) {
        bool untimed = left->start_ns == TL_MISSING || right->start_ns == TL_MISSING;
        return (left->start_ns < right->start_ns) != untimed ? -1 : 1;
    }
    if (left->dur_ns != right->dur_ns)
        return TL_COMPARE(right->dur_ns, left->dur_ns);
    return TL_COMPARE(left->uid, right->uid);
}

const uint32_t *tl_forest_by_time(tl_forest *forest) {
    tl_indices *sorted = &forest->by_time;
    size_t count = forest->records.count;
    if (!sorted->count && count) {
        /* Each kind of event comes nearly in order, though kinds interleave. */
        size_t next[TL_KIND_COUNT] = {0};
        for (tl_kind kind = 1; kind < TL_KIND_COUNT; kind++)
            next[kind] = next[kind - 1] + forest->kind_counts[kind - 1];
        TL_RESERVE(*sorted, count);
        for (; sorted->count < count; sorted->count++)
            sorted->items[next[forest->records.items[sorted->count].kind]++] =
                (uint32_t)sorted->count;
    }
    while (sorted->count < count)
        TL_PUSH(*sorted, (uint32_t)sorted->count);
    tl_sort(sorted->items, count, by_time, forest);
    return sorted->items;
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
