#include "tree/forest.h"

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

#define TAGS_MASK (((uint64_t)1 << TL_PACKED_BITS) - 1)

/* What the events of one pattern share. */
struct tl_pattern {
    uint32_t number;
    tl_id name, common;
    uint32_t common_size, thread;
    unsigned flags;
};

void tl_forest_free(tl_forest *forest) {
    TL_RELEASE(forest->records);
    tl_strings_free(&forest->names);
    tl_threads_free(&forest->threads);
    TL_RELEASE(forest->old_spans);
    TL_RELEASE(forest->steps);
    tl_map_free(&forest->forward);
    tl_faults_free(&forest->faults);
    tl_free(forest->order);
    tl_free(forest->last);
    TL_RELEASE(forest->by_time);
    TL_RELEASE(forest->gpu_by_time);
    TL_RELEASE(forest->marks);
    TL_RELEASE(forest->kinds_of_name);
    tl_map_free(&forest->unknown_kinds);
    *forest = (tl_forest){0};
}

static tl_id name_id(tl_forest *forest, tl_text name) {
    tl_id id = tl_intern(&forest->names, name);
    if (id == forest->kinds_of_name.count)
        TL_PUSH(forest->kinds_of_name, 0);
    return id;
}

static void set_times(tl_forest *forest, tl_tree_record *record, const tl_event *event) {
    record->start_ns = event->start_ns;
    record->dur_ns = event->dur_ns;
    forest->kind_counts[event->kind]++;
}

/* The record's tags are the next to be added to the store. */
static void note_stored(tl_forest *forest, tl_tree_record *record) {
    record->tags = tl_spool_size(&forest->store->spool) & TAGS_MASK;
    record->flags &= ~TL_RECORD_PACKED & TL_RECORD_FLAGS;
}

/* For an event whose tags are some ids and then `common_size` bytes that the store knows. */
static inline bool keep_ids(tl_forest *forest, tl_tree_record *record, const tl_event *event,
                            tl_id common, size_t common_size, tl_error *error) {
    tl_text ids = tl_text_first(event->tags, event->tags.size - common_size);
    tl_packed_tags packed;
    bool ends_in_tab = !common_size && ids.size && ids.data[ids.size - 1] == '\t';
    if (!ends_in_tab && tl_pack_tags(event->kind, ids, common, &packed)) {
        record->link = packed.link;
        record->tags = packed.rest & TAGS_MASK;
        record->flags |= TL_RECORD_PACKED;
        return true;
    }
    record->link = tl_link_among(event->kind, ids);
    note_stored(forest, record);
    return tl_store_add_ids(forest->store, ids, common, error);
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
    set_times(forest, record, event);
    record->name = name_id(forest, event->name);
    record->thread = tl_thread_number(&forest->threads, on_device, event->pid, event->tid);
    record->kind = event->kind & 0xF;
    record->flags = (flags | (record->flags & TL_RECORD_SAYS_PARENT)) & TL_RECORD_FLAGS;
    forest->kinds_of_name.items[record->name] |= (uint16_t)(1U << event->kind);
    forest->seen_flags |= flags;
    if (event->unknown_kind.data)
        tl_map_set(&forest->unknown_kinds, index, name_id(forest, event->unknown_kind));
    *common = tl_is_ids_then_common(event->tags, &found) ? found.id : TL_NONE;
    if (*common != TL_NONE)
        return keep_ids(forest, record, event, *common, found.common.size, error);
    record->link = tl_link_of(event->kind, &found);
    note_stored(forest, record);
    return tl_store_add(forest->store, tags, &found, error);
}

static bool describe_like(tl_forest *forest, tl_tree_record *record, const tl_event *event,
                          const struct tl_pattern *like, tl_error *error) {
    record->name = like->name;
    record->thread = like->thread;
    record->kind = event->kind & 0xF;
    record->flags |= like->flags & TL_RECORD_FLAGS;
    set_times(forest, record, event);
    return keep_ids(forest, record, event, like->common, like->common_size, error);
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
    tl_tree_record *record = &TL_LAST(forest->records);
    if (like && like->number == pattern)
        return describe_like(forest, record, event, like, error);
    tl_id common;
    bool added = describe(forest, index, event, &common, error);
    if (like && common != TL_NONE)
        *like = (struct tl_pattern){
            pattern,        record->name,
            common,         (uint32_t)tl_string(&store->common, common).size,
            record->thread, record->flags & ~TL_RECORD_SAYS_PARENT & TL_RECORD_FLAGS};
    return added;
}

bool tl_forest_add(tl_forest *forest, const tl_event *event, tl_error *error) {
    return tl_forest_add_like(forest, event, 0, error);
}

bool tl_forest_replace(tl_forest *forest, uint32_t record, const tl_event *event, tl_error *error) {
    forest->kind_counts[tl_record_at(forest, record)->kind]--;
    return describe(forest, record, event, &(tl_id){0}, error);
}

static bool read_tags(tl_forest *forest, const tl_tree_record *record, tl_error *error) {
    tl_store *store = forest->store;
    if (!(record->flags & TL_RECORD_PACKED))
        return tl_store_read(store, record->tags, error);
    store->tags.size = 0;
    tl_put_packed_tags(&store->tags, record->kind, (tl_packed_tags){record->link, record->tags},
                       &store->common);
    return true;
}

bool tl_forest_event(tl_forest *forest, uint32_t record, tl_event *event, tl_error *error) {
    const tl_tree_record *at = tl_record_at(forest, record);
    if (!read_tags(forest, at, error))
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

int64_t tl_forest_external_id(tl_forest *forest, uint32_t record, tl_error *error) {
    const tl_tree_record *at = tl_record_at(forest, record);
    if (at->flags & TL_RECORD_PACKED)
        return tl_packed_external_id(at->tags);
    return read_tags(forest, at, error)
               ? tl_tag_integer(tl_buffer_text(&forest->store->tags), "ext", TL_MISSING)
               : TL_MISSING;
}

bool tl_forest_set_link(tl_forest *forest, uint32_t record, int64_t link, tl_error *error) {
    tl_tree_record *at = tl_record_at(forest, record);
    bool kept = true;
    if (at->flags & TL_RECORD_PACKED) {
        read_tags(forest, at, error);
        note_stored(forest, at);
        kept =
            tl_store_add_ids(forest->store, tl_buffer_text(&forest->store->tags), TL_NONE, error);
    }
    at->link = link;
    return kept;
}

bool tl_forest_has(const tl_forest *forest, tl_kind kind, bool (*passes)(tl_text name)) {
    for (tl_id name = 0; name < tl_strings_count(&forest->names); name++)
        if (tl_name_has_kind(forest, name, kind) && passes(tl_string(&forest->names, name)))
            return true;
    return false;
}
