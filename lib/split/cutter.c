#include "split/cutter.h"

#include "base/sort.h"
#include "tree/serving/graphs.h"
#include "json/value.h"

typedef struct {
    tl_cutter *cutter;
    tl_output output;
    tl_piece_figures *figures;
    tl_error *error;
    tl_indices hosts, flows, gpu; /* of the step in hand */
} piece;

static const tl_warning_type outside_steps = {
    "outside-steps", "GPU events that are unlinked or launched between steps were left out",
    "event", "tl-split keeps them, unless it is given --inside-steps"};

void tl_cutter_warn(const tl_cutter *cutter, tl_text file) {
    tl_buffer line = {0};
    if (cutter->left_out.count)
        tl_warn(&line, cutter->forest->rank, file, &cutter->left_out);
    tl_buffer_free(&line);
}

void tl_cutter_free(tl_cutter *cutter) {
    tl_reach_free(&cutter->reach);
    tl_free(cutter->first_child);
    tl_free(cutter->next);
    tl_free(cutter->piece_of);
    tl_free(cutter->is_instant);
    tl_free(cutter->root_thread);
    tl_map_free(&cutter->followers);
    TL_RELEASE(cutter->metadata);
    tl_chrome_free(&cutter->writer);
}

static void follow(tl_cutter *cutter, uint32_t record, int64_t correlation) {
    if (correlation != TL_MISSING)
        cutter->next[record] = tl_map_set(&cutter->followers, (uint64_t)correlation, record);
}

/* An element that is no event of tl's own is known by its phase. */
static bool sort_out_element(tl_cutter *cutter, uint32_t record, tl_json_document *document,
                             tl_error *error) {
    tl_event event;
    if (!tl_forest_event(cutter->forest, record, &event, error))
        return false;
    char phase = tl_chrome_phase(&event);
    tl_text raw = tl_tag_find(event.tags, "raw");
    if (phase == 's' || phase == 'f')
        follow(cutter, record,
               tl_json_integer(tl_json_member(tl_json_parse(document, raw), "id"), TL_MISSING));
    else if (phase == 'M' || (event.start_ns == TL_MISSING && phase != 'X'))
        TL_PUSH(cutter->metadata, record);
    /* Only a complete event has a duration, and so can lie in a step. */
    cutter->is_instant[record] = phase != 'X';
    return true;
}

static uint32_t *find_root_threads(const tl_forest *forest) {
    uint32_t *threads = TL_NEW(uint32_t, forest->records.count);
    for (uint32_t place = 0; place < forest->records.count; place++) {
        const tl_tree_record *record = tl_record_in_order(forest, place);
        threads[forest->order[place]] =
            record->parent < TL_ROOT ? threads[record->parent] : record->thread;
    }
    return threads;
}

static bool prepare(tl_cutter *cutter, tl_error *error) {
    const tl_forest *forest = cutter->forest;
    size_t count = forest->records.count;
    cutter->as_stream = cutter->settings->format == TL_PIECES_AS_STREAMS;
    if (!cutter->as_stream && tl_strings_find(&forest->names, TL_TEXT(TL_CAPTURE_ROOT)) != TL_NONE)
        return tl_fail(error,
                       "JSON nests events by time alone, so it cannot hold grafted captures; "
                       "give --format stream, or split the trace before grafting");
    cutter->reach = tl_reach_of(forest, cutter->steps);
    cutter->left_out.type = &outside_steps;
    cutter->root_thread = find_root_threads(forest);
    cutter->first_child = memset(TL_NEW(uint32_t, count), 0xFF, count * sizeof(uint32_t));
    cutter->next = TL_NEW(uint32_t, count);
    cutter->piece_of = TL_NEW(uint32_t, count);
    cutter->is_instant = TL_NEW(bool, count);
    /* Most such elements are the two ends of flows. */
    tl_map_reserve(&cutter->followers, forest->kind_counts[TL_KIND_OTHER] / 2);
    tl_json_document document = {0};
    for (uint32_t index = 0; index < count && !error->failed; index++) {
        const tl_tree_record *record = tl_record_at(forest, index);
        if (record->kind == TL_KIND_OTHER) {
            sort_out_element(cutter, index, &document, error);
        } else if (tl_kind_is_gpu(record->kind) && record->parent < TL_ROOT) {
            cutter->next[index] = cutter->first_child[record->parent];
            cutter->first_child[record->parent] = index;
        } else if (record->kind == TL_KIND_GPU_RANGE ||
                   (tl_kind_is_gpu(record->kind) && cutter->settings->inside_steps)) {
            follow(cutter, index, record->link);
        }
    }
    tl_json_free(&document);
    tl_event first;
    cutter->is_raw = tl_forest_event(cutter->forest, 0, &first, error) && tl_chrome_is_raw(&first);
    return !error->failed;
}

/* No event goes into one piece twice, even if its steps overlap. */
static bool take(piece *cut, tl_indices *list, uint32_t record) {
    tl_cutter *cutter = cut->cutter;
    if (cutter->piece_of[record] == cutter->piece_count)
        return false;
    cutter->piece_of[record] = cutter->piece_count;
    TL_PUSH(*list, record);
    return true;
}

static bool can_lie_in_step(const tl_cutter *cutter, uint32_t record) {
    tl_kind kind = tl_record_at(cutter->forest, record)->kind;
    return tl_kind_is_host(kind) || kind == TL_KIND_RANGE ||
           (kind == TL_KIND_OTHER && !cutter->is_instant[record]);
}

/* The host events that a step takes. */
typedef struct {
    tl_text pid;
    tl_interval starts; /* they start in this, before its end */
    int64_t end_ns;     /* and end by this */
    bool is_whole;      /* with all that is within the step's reach */
} scope;

/* A launch or an op that outlasts the piece is kept; a frame or a range may enclose other steps. */
static bool is_in_scope(const tl_cutter *cutter, const scope *step, uint32_t index) {
    const tl_tree_record *record = tl_record_at(cutter->forest, index);
    bool may_outlast =
        step->is_whole && (record->kind == TL_KIND_API || record->kind == TL_KIND_OP);
    if (!can_lie_in_step(cutter, index) ||
        (!may_outlast && tl_record_interval(record).end_ns > step->end_ns))
        return false;
    tl_text pid = tl_thread_pid(&cutter->forest->threads, cutter->root_thread[index]);
    return tl_text_equal(pid, step->pid) || (step->is_whole && record->kind != TL_KIND_OTHER &&
                                             tl_strings_find(&cutter->reach.pids, pid) == TL_NONE);
}

static void gather_hosts(piece *cut, const scope *step) {
    const tl_forest *forest = cut->cutter->forest;
    for (size_t i = tl_forest_first_from(forest, step->starts.start_ns); i < forest->by_time.count;
         i++) {
        uint32_t index = forest->by_time.items[i];
        const tl_tree_record *record = tl_record_at(forest, index);
        if (record->start_ns == TL_MISSING || record->start_ns >= step->starts.end_ns)
            break;
        if (!is_in_scope(cut->cutter, step, index))
            continue;
        take(cut, &cut->hosts, index);
        /* A pseudo op without times goes with its launch. */
        if (record->parent < TL_ROOT &&
            tl_record_at(forest, record->parent)->start_ns == TL_MISSING)
            take(cut, &cut->hosts, record->parent);
    }
}

static void gather_followers(piece *cut, uint32_t host) {
    const tl_cutter *cutter = cut->cutter;
    const tl_tree_record *call = tl_record_at(cutter->forest, host);
    for (uint32_t event = cutter->first_child[host]; event != TL_NONE; event = cutter->next[event])
        take(cut, &cut->gpu, event);
    if (call->kind == TL_KIND_OP || call->link == TL_MISSING)
        return;
    /* A list is always taken whole, so its first member tells whether it has been. */
    for (uint32_t event = tl_map_get(&cutter->followers, (uint64_t)call->link); event != TL_NONE;
         event = cutter->next[event]) {
        bool is_flow = tl_record_at(cutter->forest, event)->kind == TL_KIND_OTHER;
        if (!take(cut, is_flow ? &cut->flows : &cut->gpu, event))
            break;
    }
}

static void put_record(piece *cut, uint32_t record) {
    tl_cutter *cutter = cut->cutter;
    tl_chrome_writer *writer = &cutter->writer;
    tl_event event;
    if (cutter->as_stream) {
        if (tl_forest_event(cutter->forest, record, &event, cut->error))
            tl_put_event(&cut->output.buffer, &event);
        tl_put_char(&cut->output.buffer, '\n');
        tl_output_drain(&cut->output, cut->error);
        cut->figures->event_count++;
    } else if (tl_forest_event(cutter->forest, record, &event, cut->error)) {
        tl_chrome_add(writer, tl_chrome_element(writer, &event), cut->error);
        if (!cutter->is_raw &&
            (tl_kind_is_gpu(event.kind) || cutter->first_child[record] != TL_NONE))
            tl_chrome_add(writer, tl_chrome_flow(writer, &event), cut->error);
    }
}

static void put_records(piece *cut, tl_indices *records) {
    tl_sort(records->items, records->count, tl_records_by_uid, cut->cutter->forest);
    for (size_t i = 0; i < records->count && !cut->error->failed; i++)
        put_record(cut, records->items[i]);
}

static void count_gpu_events(piece *cut) {
    tl_piece_figures *figures = cut->figures;
    tl_interval span = {INT64_MAX, INT64_MIN};
    TL_EACH(index, cut->gpu) {
        const tl_tree_record *event = tl_record_at(cut->cutter->forest, *index);
        figures->gpu_event_count++;
        if (event->start_ns == TL_MISSING)
            continue;
        span.start_ns = TL_MIN(span.start_ns, event->start_ns);
        span.end_ns = TL_MAX(span.end_ns, tl_record_interval(event).end_ns);
        figures->gpu_time_ns = tl_add(figures->gpu_time_ns, event->dur_ns);
    }
    if (span.start_ns <= span.end_ns)
        figures->gpu_span_ns = tl_add(figures->gpu_span_ns, tl_add(span.end_ns, -span.start_ns));
}

static void gather_unlinked(piece *cut, tl_interval launched) {
    const tl_reach *reach = &cut->cutter->reach;
    size_t end = tl_first_unlinked_from(reach, launched.end_ns);
    for (size_t i = tl_first_unlinked_from(reach, launched.start_ns); i < end; i++)
        take(cut, &cut->gpu, reach->unlinked.items[i].record);
}

/* `last` ends the unbroken run of the piece's steps that this one is in. */
static void gather_step(piece *cut, uint32_t place, uint32_t last, bool is_whole) {
    const tl_cutter *cutter = cut->cutter;
    const tl_engine_step *step = &cutter->steps->items[place];
    scope taken = {tl_step_pid(cutter->forest, step),
                   {step->time.start_ns, tl_add(step->time.end_ns, 1)},
                   step->time.end_ns,
                   is_whole};
    cut->hosts.count = cut->flows.count = cut->gpu.count = 0;
    if (is_whole) {
        taken.starts.end_ns = cutter->reach.end_ns[place];
        taken.end_ns = TL_MAX(cutter->reach.end_ns[place], cutter->reach.end_ns[last]);
        /* Even a step that takes no time holds its own range. */
        if (step->event != TL_NONE)
            take(cut, &cut->hosts, step->event);
        gather_unlinked(cut, taken.starts);
    }
    gather_hosts(cut, &taken);
    TL_EACH(host, cut->hosts)
        gather_followers(cut, *host);
}

static void put_steps(piece *cut, const tl_indices *places) {
    for (size_t i = 0, last = 0; i < places->count && !cut->error->failed; i++) {
        last = TL_MAX(last, i);
        while (last + 1 < places->count && places->items[last + 1] == places->items[last] + 1)
            last++;
        gather_step(cut, places->items[i], places->items[last],
                    !cut->cutter->settings->inside_steps);
        count_gpu_events(cut);
        put_records(cut, &cut->hosts);
        put_records(cut, &cut->flows);
        put_records(cut, &cut->gpu);
    }
}

/* The piece has taken its events, so gathering again finds only the others. */
static void count_left_out(piece *cut, const tl_indices *places) {
    tl_cutter *cutter = cut->cutter;
    TL_EACH(place, *places) {
        gather_step(cut, *place, *place, true);
        TL_EACH(index, cut->gpu) {
            const tl_tree_record *event = tl_record_at(cutter->forest, *index);
            if (tl_kind_is_gpu(event->kind)) {
                cutter->left_out.count++;
                cutter->left_out.time_ns =
                    tl_add(cutter->left_out.time_ns, TL_MAX(event->dur_ns, 0));
            }
        }
    }
}

static void put_meta_without_steps(tl_buffer *buffer, const tl_fact *meta) {
    size_t start = buffer->size;
    tl_put_fact(buffer, TL_FACT_META, meta->rank);
    size_t heading_end = buffer->size;
    tl_text rest = meta->tags;
    for (tl_tag tag; tl_tags_next(&rest, &tag);) {
        if (!tl_text_is(tag.key, "steps") && !tl_text_is(tag.key, "steps_from")) {
            tl_put_char(buffer, '\t');
            tl_put(buffer, tl_tag_field(tag));
        }
    }
    if (buffer->size > heading_end)
        tl_put_char(buffer, '\n');
    else
        buffer->size = start;
}

/* A fused trace has the facts of other ranks too. Its first fact has the rank of the whole. */
static bool concerns_piece(const tl_cutter *cutter, const tl_fact *fact) {
    return fact->rank == cutter->forest->rank || fact->rank == cutter->facts->items[0].rank;
}

/* A part of a loop does not repeat, and the step before is gone, so a piece states its steps. One
 * that holds only a part of one of tl-tree's steps leaves them to be found again. */
static void put_host_steps(piece *cut, const tl_indices *places) {
    const tl_forest *forest = cut->cutter->forest;
    tl_buffer *buffer = &cut->output.buffer;
    if (cut->cutter->steps->count != forest->steps.count || cut->cutter->settings->tracelens_steps)
        return;
    tl_put_fact(buffer, TL_FACT_META, forest->rank);
    tl_put_tag(buffer, "steps_from", tl_text_of(tl_step_source_name(forest->step_source)));
    tl_put_char(buffer, '\n');
    TL_EACH(place, *places) {
        const tl_host_step *step = tl_host_step_of(forest, &cut->cutter->steps->items[*place]);
        if (step)
            tl_put_step(buffer, forest->rank, step);
    }
}

/* Damage to the trace may touch any piece. Its count of steps and what tl-tree found do not. */
static void begin_stream(piece *cut, const tl_indices *places) {
    tl_buffer *buffer = &cut->output.buffer;
    tl_put_begin(buffer, cut->cutter->forest->rank);
    TL_EACH(fact, *cut->cutter->facts) {
        if (fact->kind == TL_FACT_META) {
            put_meta_without_steps(buffer, fact);
        } else if ((fact->kind != TL_FACT_WARNING && fact->kind != TL_FACT_STEP) ||
                   (tl_is_lasting_warning(fact) && concerns_piece(cut->cutter, fact))) {
            tl_put(buffer, fact->line);
            tl_put_char(buffer, '\n');
        }
    }
    put_host_steps(cut, places);
}

static void end_trace(piece *cut) {
    tl_cutter *cutter = cut->cutter;
    if (cutter->is_raw)
        put_records(cut, &cutter->metadata);
    else
        tl_chrome_add_names(&cutter->writer, cutter->facts, cut->error);
    TL_EACH(fact, *cutter->facts)
        if (concerns_piece(cutter, fact))
            tl_chrome_save_fact(&cutter->writer, fact, TL_NONE);
    tl_chrome_end(&cutter->writer);
    cut->figures->event_count = (int64_t)cutter->writer.element_count;
}

bool tl_cut_piece(tl_cutter *cutter, const tl_indices *places, tl_folder *folder, const char *path,
                  tl_piece_figures *figures, tl_error *error) {
    piece cut = {cutter, .figures = figures, .error = error};
    *figures = (tl_piece_figures){0};
    if ((cutter->piece_count++ || prepare(cutter, error)) &&
        tl_folder_begin_path(folder, path, &cut.output, error)) {
        cutter->writer.output = &cut.output;
        if (cutter->as_stream)
            begin_stream(&cut, places);
        else
            tl_chrome_begin(&cutter->writer, cutter->facts);
        put_steps(&cut, places);
        if (cutter->settings->inside_steps)
            count_left_out(&cut, places);
        if (cutter->as_stream)
            tl_put_end(&cut.output.buffer);
        else
            end_trace(&cut);
        cutter->writer.output = NULL;
    }
    TL_RELEASE(cut.hosts);
    TL_RELEASE(cut.flows);
    TL_RELEASE(cut.gpu);
    return tl_folder_end_file(folder, &cut.output, error);
}
