/* The first pass of a fusion. */
#include "fuse/fusion.h"

/* The fused trace names and orders its processes itself. */
static const char *const replaced_metadata[] = {"process_name", "process_sort_index",
                                                "process_labels"};

tl_fused_rank *tl_fusion_rank(tl_fusion *fusion, uint32_t number) {
    uint32_t index = tl_map_get(&fusion->rank_of_number, number);
    if (index == TL_NONE) {
        index = (uint32_t)fusion->ranks.count;
        tl_map_set(&fusion->rank_of_number, number, index);
        TL_PUSH(fusion->ranks, (tl_fused_rank){.number = number});
    }
    return &fusion->ranks.items[index];
}

void tl_fusion_free(tl_fusion *fusion) {
    TL_EACH(rank, fusion->ranks) {
        TL_RELEASE(rank->runs);
        TL_RELEASE(rank->cycles);
        TL_RELEASE(rank->processes);
        tl_map_free(&rank->process_of_pid);
        tl_map_free(&rank->ends_of_flow);
    }
    TL_RELEASE(fusion->ranks);
    TL_RELEASE(fusion->sources);
    tl_arena_free(&fusion->arena);
    tl_map_free(&fusion->rank_of_number);
    for (tl_id_field field = 0; field < TL_ID_COUNT; field++)
        tl_id_space_free(&fusion->spaces[field]);
    tl_spool_free(&fusion->spool);
    tl_known_kernels_free(&fusion->kernels);
    tl_chrome_free(&fusion->writer);
    tl_element_free(&fusion->element);
    tl_element_repeats_free(&fusion->repeats);
}

/* Makes this the current element, and notes its ids whether or not it is kept. */
static bool read_element(tl_fusion *fusion, tl_text json) {
    if (!json.data || !tl_repeats_read(&fusion->repeats, &fusion->element, json))
        return false;
    for (tl_id_field field = 0; field < TL_ID_COUNT; field++) {
        int64_t id = tl_element_id(&fusion->element, field);
        if (id != TL_MISSING)
            tl_id_space_note(&fusion->spaces[field], id);
    }
    return true;
}

static bool keep_element(tl_fusion *fusion, tl_fused_rank *rank, tl_element_role role,
                         tl_error *error) {
    uint64_t start = tl_spool_size(&fusion->spool);
    uint32_t source = (uint32_t)fusion->sources.count - 1;
    if (!rank->runs.count || TL_LAST(rank->runs).end != start ||
        TL_LAST(rank->runs).source != source)
        TL_PUSH(rank->runs, (tl_spooled_run){start, .source = source});
    tl_spooled_element header = {.role = role, .template = fusion->repeats.current};
    tl_buffer *end = tl_spool_end(&fusion->spool);
    size_t place = end->size;
    tl_put(end, TL_BYTES_OF(header));
    tl_repeats_pack(&fusion->repeats, &fusion->element, end);
    header.size = (uint32_t)(end->size - place - sizeof header);
    memcpy(end->data + place, &header, sizeof header);
    TL_LAST(rank->runs).end = tl_spool_size(&fusion->spool);
    return tl_spool_drain(&fusion->spool, error);
}

static void note_process(const tl_element *element, tl_fused_rank *rank, tl_kind kind) {
    int64_t pid = tl_element_id(element, TL_ID_PID);
    if (pid == TL_MISSING)
        return;
    uint32_t index = tl_map_get(&rank->process_of_pid, (uint64_t)pid);
    if (index == TL_NONE) {
        index = (uint32_t)rank->processes.count;
        tl_map_set(&rank->process_of_pid, (uint64_t)pid, index);
        TL_PUSH(rank->processes, (tl_fused_process){pid});
    }
    rank->processes.items[index].is_gpu |= tl_kind_is_gpu(kind);
}

static void note_flow_end(const tl_element *element, tl_fused_rank *rank, tl_kind kind) {
    int64_t correlation = tl_element_id(element, TL_ID_CORRELATION);
    if (correlation == TL_MISSING || (kind != TL_KIND_API && !tl_kind_is_gpu(kind)))
        return;
    uint32_t known = tl_map_get(&rank->ends_of_flow, (uint64_t)correlation);
    uint32_t end = kind == TL_KIND_API ? TL_FLOW_HAS_START : TL_FLOW_HAS_END;
    tl_map_set(&rank->ends_of_flow, (uint64_t)correlation, known == TL_NONE ? end : known | end);
}

static bool take_metadata(tl_fusion *fusion, tl_fused_rank *rank, const tl_event *event,
                          tl_error *error) {
    for (size_t i = 0; i < TL_COUNT_OF(replaced_metadata); i++)
        if (tl_text_is(event->name, replaced_metadata[i]))
            return true;
    rank->has_original_names = true;
    return keep_element(fusion, rank, TL_ROLE_NAME, error);
}

/* Flows between forward and backward ops have ids of their own, which no event carries. */
static bool is_launch_flow(const tl_event *event, char phase) {
    return (phase == 's' || phase == 'f') && !tl_text_is(tl_chrome_category(event), "fwdbwd");
}

static void note_cycle(const tl_fusion *fusion, tl_fused_rank *rank, const tl_event *event) {
    uint32_t source = (uint32_t)fusion->sources.count - 1;
    if (!rank->cycles.count || TL_LAST(rank->cycles).source != source)
        TL_PUSH(rank->cycles, (tl_fused_cycle){source, {INT64_MAX, INT64_MIN}});
    tl_interval *time = &TL_LAST(rank->cycles).time;
    time->start_ns = TL_MIN(time->start_ns, event->start_ns);
    time->end_ns = TL_MAX(time->end_ns, event->start_ns + event->dur_ns);
}

static bool take_event(tl_fusion *fusion, tl_fused_rank *rank, const tl_event *event,
                       tl_error *error) {
    const tl_element *element = &fusion->element;
    if (tl_kind_is_gpu(event->kind) && event->start_ns != TL_MISSING)
        note_cycle(fusion, rank, event);
    if (!read_element(fusion, tl_chrome_element(&fusion->writer, event)))
        return true;
    if (!fusion->link && event->kind == TL_KIND_API && tl_text_has_any_case(event->name, "launch"))
        fusion->link = element->ids[TL_ID_CORRELATION].data ? TL_ID_CORRELATION : TL_ID_EXTERNAL;
    char phase = tl_chrome_phase(event);
    if (phase == 'M')
        return take_metadata(fusion, rank, event, error);
    bool selective = tl_fuse_chooses_events(fusion->selection);
    if (!tl_fuse_keeps_event(fusion->selection, &fusion->kernels, event))
        return !(selective && is_launch_flow(event, phase)) ||
               keep_element(fusion, rank, TL_ROLE_FLOW, error);
    bool is_raw = tl_chrome_is_raw(event);
    note_process(element, rank, event->kind);
    if (selective || !is_raw)
        note_flow_end(element, rank, event->kind);
    return keep_element(fusion, rank, TL_ROLE_EVENT, error) &&
           (is_raw || !read_element(fusion, tl_chrome_flow(&fusion->writer, event)) ||
            keep_element(fusion, rank, TL_ROLE_FLOW, error));
}

bool tl_fusion_take(tl_fusion *fusion, tl_fused_rank *rank, const tl_line *line, tl_error *error) {
    if (line->kind == TL_LINE_EVENT)
        return take_event(fusion, rank, &line->event, error);
    tl_text name = tl_chrome_metadata(&fusion->writer, &line->fact, TL_NAMING_THREAD);
    return !read_element(fusion, name) || keep_element(fusion, rank, TL_ROLE_REBUILT_NAME, error);
}

bool tl_fusion_add(tl_fusion *fusion, tl_fused_rank *rank, tl_text element, tl_error *error) {
    if (!read_element(fusion, element))
        return true;
    note_process(&fusion->element, rank, TL_KIND_KERNEL);
    return keep_element(fusion, rank, TL_ROLE_EVENT, error);
}
