/* The second pass of a fusion. */
#include "fuse/fusion.h"

static int by_number(const void *a, const void *b) {
    return TL_COMPARE(((const tl_fused_rank *)a)->number, ((const tl_fused_rank *)b)->number);
}

static int by_pid(const void *a, const void *b) {
    return TL_COMPARE(((const tl_fused_process *)a)->pid, ((const tl_fused_process *)b)->pid);
}

static bool is_wanted(const tl_fusion *fusion, const tl_fused_rank *rank, tl_element_role role) {
    const tl_element *element = &fusion->element;
    if (role == TL_ROLE_EVENT)
        return true;
    if (role == TL_ROLE_FLOW)
        return tl_map_get(&rank->ends_of_flow, (uint64_t)tl_element_id(element, TL_ID_FLOW)) ==
               (TL_FLOW_HAS_START | TL_FLOW_HAS_END);
    if (role == TL_ROLE_REBUILT_NAME && rank->has_original_names)
        return false;
    return !tl_fuse_chooses_events(fusion->selection) ||
           tl_map_get(&rank->process_of_pid, (uint64_t)tl_element_id(element, TL_ID_PID)) !=
               TL_NONE;
}

static bool write_run(tl_fusion *fusion, const tl_fused_rank *rank, tl_spooled_run run,
                      tl_error *error) {
    tl_placement placement = {rank->number, fusion->spaces, fusion->link,
                              fusion->sources.items[run.source].base_ns, &rank->clock};
    for (tl_spooled_element header; run.start < run.end; run.start += sizeof header + header.size) {
        tl_text bytes = tl_spool_read(&fusion->spool, run.start, sizeof header, error);
        if (!bytes.data)
            return false;
        memcpy(&header, bytes.data, sizeof header);
        bytes = tl_spool_read(&fusion->spool, run.start, sizeof header + header.size, error);
        if (!bytes.data)
            return false;
        tl_repeats_unpack(&fusion->repeats, &fusion->element, header.template,
                          tl_text_after(bytes, sizeof header));
        if (!is_wanted(fusion, rank, header.role))
            continue;
        tl_put_placed_element(tl_chrome_begin_element(&fusion->writer), &fusion->element,
                              &placement);
        if (!tl_output_drain(fusion->writer.output, error))
            return false;
    }
    return true;
}

static void begin_metadata(tl_buffer *json, const char *name, int64_t pid) {
    json->size = 0;
    tl_put_format(json, "{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%lld,\"tid\":0,\"args\":{", name,
                  (long long)pid);
}

static void write_processes(tl_fusion *fusion, tl_fused_rank *rank, tl_buffer *json,
                            tl_error *error) {
    if (rank->processes.count)
        qsort(rank->processes.items, rank->processes.count, sizeof(tl_fused_process), by_pid);
    TL_EACH(process, rank->processes) {
        int64_t pid = tl_id_space_map(&fusion->spaces[TL_ID_PID], rank->number, process->pid);
        begin_metadata(json, "process_name", pid);
        tl_put_format(json, "\"name\":\"RANK %u - %s\",\"rank\":%u}}", rank->number,
                      process->is_gpu ? "GPU" : "CPU", rank->number);
        tl_chrome_add(&fusion->writer, tl_buffer_text(json), error);
        begin_metadata(json, "process_sort_index", pid);
        tl_put_format(json, "\"sort_index\":%lld,\"rank\":%u}}",
                      2LL * rank->number + process->is_gpu, rank->number);
        tl_chrome_add(&fusion->writer, tl_buffer_text(json), error);
    }
}

/* Afterwards each base time is how far the source's times move. */
static void count_from_earliest(tl_fusion *fusion) {
    int64_t earliest_ns = INT64_MAX;
    TL_EACH(source, fusion->sources)
        earliest_ns = TL_MIN(earliest_ns, source->base_ns);
    TL_EACH(source, fusion->sources)
        source->base_ns -= earliest_ns;
}

static bool check_cycles(const tl_fusion *fusion, const tl_fused_rank *rank, tl_error *error) {
    for (size_t i = 1; i < rank->cycles.count; i++) {
        const tl_fused_cycle *last = &rank->cycles.items[i - 1];
        const tl_fused_cycle *next = &rank->cycles.items[i];
        const tl_fused_source *sources = fusion->sources.items;
        int64_t shift_ns = sources[next->source].base_ns - sources[last->source].base_ns;
        if (TL_MAX(last->time.start_ns, next->time.start_ns + shift_ns) <
            TL_MIN(last->time.end_ns, next->time.end_ns + shift_ns))
            return tl_fail(error, TL_SAME_RANK, sources[next->source].file, rank->number,
                           sources[last->source].file);
    }
    return true;
}

bool tl_fusion_write(tl_fusion *fusion, tl_output *output, tl_error *error) {
    count_from_earliest(fusion);
    TL_EACH(rank, fusion->ranks)
        if (!check_cycles(fusion, rank, error))
            return false;
    qsort(fusion->ranks.items, fusion->ranks.count, sizeof(tl_fused_rank), by_number);
    /* Viewers hold a pid in 32 bits. */
    for (tl_id_field field = 0; field < TL_ID_COUNT; field++)
        tl_id_space_plan(&fusion->spaces[field], TL_LAST(fusion->ranks).number,
                         field == TL_ID_PID ? INT32_MAX : INT64_MAX);
    if (!fusion->link)
        fusion->link = TL_ID_EXTERNAL;
    fusion->writer.output = output;
    tl_chrome_begin(&fusion->writer, NULL);
    tl_buffer json = {0};
    TL_EACH(rank, fusion->ranks)
        for (size_t run = 0; run < rank->runs.count && !error->failed; run++)
            write_run(fusion, rank, rank->runs.items[run], error);
    TL_EACH(rank, fusion->ranks)
        write_processes(fusion, rank, &json, error);
    tl_chrome_end(&fusion->writer);
    tl_buffer_free(&json);
    return !error->failed;
}
