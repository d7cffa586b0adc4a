/* Every replay is paired before any is grafted, since one of them can rule out the whole merge. */
#include "tree/serving/graft.h"

#include "base/sort.h"
#include "tree/names.h"
#include "tree/serving/edit.h"
#include "tree/serving/pairing.h"

typedef struct {
    uint32_t place; /* in the order before grafting */
    uint32_t step;
} graph_launch;

typedef struct {
    uint32_t launch;
    const tl_graph *graph;
    size_t first_event, event_count;
} pending_graft;

typedef struct {
    tl_editor editor;
    tl_captures *captures;
    tl_capture_mismatches mismatches;
    TL_VECTOR(pending_graft) grafts;
    TL_VECTOR(tl_replayed_event) events; /* of all the grafts */
    bool hopeless;
    tl_buffer text;
} merger;

/* Appends the GPU events of a launch, which tree order puts directly after it. */
static tl_replay list_events(merger *merge, uint32_t place) {
    const tl_forest *forest = merge->editor.forest;
    tl_indices records = {0};
    for (uint32_t below = place + 1;
         below <= forest->last[place] && tl_kind_is_gpu(tl_record_in_order(forest, below)->kind);
         below++)
        TL_PUSH(records, forest->order[below]);
    tl_sort(records.items, records.count, tl_records_by_start, forest);
    TL_EACH(record, records) {
        int64_t stream = tl_value_integer(tl_edit_tag(&merge->editor, *record, "stream"),
                                          -1 - (int64_t)tl_record_at(forest, *record)->thread);
        TL_PUSH(merge->events,
                (tl_replayed_event){tl_record_name(forest, *record), stream, *record, TL_NONE});
    }
    size_t count = records.count;
    TL_RELEASE(records);
    return (tl_replay){count ? merge->events.items + merge->events.count - count : NULL, count};
}

static bool is_merged(const tl_forest *forest, uint32_t place) {
    return place < forest->last[place] &&
           tl_text_is(tl_record_name(forest, forest->order[place + 1]), TL_CAPTURE_ROOT);
}

static void plan_launch(merger *merge, graph_launch launch, const tl_graph *graph) {
    const tl_forest *forest = merge->editor.forest;
    if (is_merged(forest, launch.place))
        return;
    size_t first = merge->events.count;
    tl_replay replay = list_events(merge, launch.place);
    tl_buffer *detail = &merge->text;
    detail->size = 0;
    tl_put_format(detail, "first: step %u, event %u", launch.step,
                  tl_record_in_order(forest, launch.place)->uid);
    tl_text where = tl_buffer_text(detail);
    if (!replay.count) {
        tl_capture_mismatch_add(&merge->mismatches, TL_CAPTURE_NO_EVENTS, where);
        return;
    }
    tl_put_string(detail, ": ");
    tl_pairing result = tl_pair_replay(graph, replay, detail);
    where.data = detail->data;
    switch (result) {
    case TL_PAIRED: break;
    case TL_PAIRED_UNCHECKED:
        tl_capture_mismatch_add(&merge->mismatches, TL_CAPTURE_UNCHECKED, where);
        break;
    case TL_PAIRING_FAILED:
        tl_capture_mismatch_add(&merge->mismatches, TL_CAPTURE_MISMATCH, tl_buffer_text(detail));
        merge->events.count = first;
        return;
    case TL_PAIRING_HOPELESS:
        merge->mismatches.warnings[TL_CAPTURE_UNCHECKED].count = 0;
        tl_capture_mismatch_add(&merge->mismatches, TL_CAPTURE_DROPPED, where);
        merge->hopeless = true;
        return;
    }
    TL_PUSH(merge->grafts,
            (pending_graft){forest->order[launch.place], graph, first, replay.count});
}

static void plan_step(merger *merge, const tl_engine_step *step, const graph_launch *launches,
                      size_t count) {
    const tl_capture *capture =
        tl_captures_choose(merge->captures, &step->label, count, &merge->mismatches);
    if (!capture)
        return;
    const tl_graphs *graphs = &capture->graphs;
    if (graphs->count != 1 && graphs->count != count) {
        tl_capture_mismatch_add(
            &merge->mismatches, TL_CAPTURE_GRAPH_COUNT,
            tl_arena_format(&merge->mismatches.arena,
                            "first: step %u replays %zu, and %.*s has %zu", launches->step, count,
                            TL_BRIEF(tl_base_name(tl_text_of(capture->path))), graphs->count));
        return;
    }
    for (size_t i = 0; i < count && !merge->hopeless; i++)
        plan_launch(merge, launches[i], &graphs->items[graphs->count == 1 ? 0 : i]);
}

/* The places of the graph launches, by start. Those inside a graft replay nothing. */
static tl_indices find_launches(const tl_forest *forest) {
    tl_indices places = {0};
    for (uint32_t place = 0; place < forest->records.count; place++) {
        const tl_tree_record *call = tl_record_in_order(forest, place);
        if (call->kind != TL_KIND_API || call->start_ns == TL_MISSING ||
            !tl_is_graph_launch(tl_string(&forest->names, call->name)))
            continue;
        TL_PUSH(places, place);
        if (is_merged(forest, place))
            place = forest->last[place];
    }
    tl_sort(places.items, places.count, tl_places_by_start, forest);
    return places;
}

static void plan(merger *merge, const tl_engine_steps *steps) {
    const tl_forest *forest = merge->editor.forest;
    tl_indices places = find_launches(forest);
    TL_VECTOR(graph_launch) launches = {0};
    TL_EACH(place, places) {
        uint32_t step =
            tl_engine_step_around(steps, tl_record_interval(tl_record_in_order(forest, *place)));
        if (step != TL_NONE)
            TL_PUSH(launches, (graph_launch){*place, step});
        else if (!is_merged(forest, *place))
            tl_capture_mismatch_add(&merge->mismatches, TL_CAPTURE_NO_STEPS, TL_ABSENT);
    }
    for (size_t first = 0, end = 0; first < launches.count && !merge->hopeless; first = end) {
        uint32_t step = launches.items[first].step;
        while (end < launches.count && launches.items[end].step == step)
            end++;
        plan_step(merge, &steps->items[step], launches.items + first, end - first);
    }
    TL_RELEASE(launches);
    TL_RELEASE(places);
}

/* Fills `records` with the copy of each node. Idle frames keep their uids even if left out. */
static bool copy_graph(merger *merge, const pending_graft *graft, bool whole, uint32_t *records) {
    tl_forest *forest = merge->editor.forest;
    tl_tree_record launch = *tl_record_at(forest, graft->launch);
    uint64_t uid = forest->next_uid;
    TL_EACH(node, graft->graph->nodes) {
        tl_event copy = node->event;
        copy.uid = (uint32_t)TL_MIN(uid, TL_ROOT);
        uid++;
        if (node->is_idle && !whole)
            continue;
        copy.parent = copy.parent == TL_NONE ? graft->launch : records[copy.parent];
        copy.start_ns = launch.start_ns;
        copy.dur_ns = launch.dur_ns;
        uint32_t *record = &records[node - graft->graph->nodes.items];
        *record = tl_edit_insert(&merge->editor, copy);
        if (*record == TL_NONE)
            return false;
    }
    forest->next_uid = (uint32_t)TL_MIN(uid, TL_ROOT);
    return true;
}

static bool apply(merger *merge, const pending_graft *graft, bool whole) {
    uint32_t *records = TL_NEW(uint32_t, graft->graph->nodes.count);
    bool ok = copy_graph(merge, graft, whole, records);
    for (size_t i = 0; ok && i < graft->event_count; i++) {
        const tl_replayed_event *event = &merge->events.items[graft->first_event + i];
        const tl_dispatch *dispatch = &graft->graph->dispatches.items[event->dispatch];
        tl_record_at(merge->editor.forest, event->record)->parent = records[dispatch->node];
        if (dispatch->correlation == TL_MISSING)
            continue;
        merge->text.size = 0;
        tl_put_tag_integer(&merge->text, "corr", dispatch->correlation);
        ok = tl_edit_set_tag(&merge->editor, event->record, "corr", tl_buffer_text(&merge->text));
    }
    tl_free(records);
    return ok;
}

/* The last uids may be those of frames that were left out. */
static void state_next_uid(merger *merge, tl_facts *facts) {
    const tl_forest *forest = merge->editor.forest;
    merge->text.size = 0;
    tl_put_fact(&merge->text, TL_FACT_META, forest->rank);
    tl_put_tag_integer(&merge->text, "next_uid", forest->next_uid);
    tl_facts_add(facts, tl_buffer_text(&merge->text));
}

bool tl_forest_graft(tl_forest *forest, const tl_engine_steps *steps, tl_captures *captures,
                     tl_facts *facts, tl_error *error) {
    merger merge = {{forest, error}, captures};
    plan(&merge, steps);
    size_t own_count = forest->records.count;
    size_t copy_count = 0;
    TL_EACH(graft, merge.grafts)
        copy_count += graft->graph->nodes.count;
    TL_EACH(graft, merge.grafts)
        if (merge.hopeless || !apply(&merge, graft, copy_count <= TL_MOST_WHOLE_COPIES))
            break;
    if (forest->records.count > own_count) {
        tl_edit_finish(&merge.editor);
        state_next_uid(&merge, facts);
    }
    tl_capture_mismatches_report(&merge.mismatches, forest->rank, facts);
    TL_RELEASE(merge.grafts);
    TL_RELEASE(merge.events);
    tl_buffer_free(&merge.text);
    tl_editor_free(&merge.editor);
    return !error->failed;
}
