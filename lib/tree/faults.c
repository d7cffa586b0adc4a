#include "formats/unknown.h"
#include "tree/forest.h"
#include "tree/names.h"

/* It shares the code of TL_FAULT_NO_GPU, whose advice would be wrong here. */
static const tl_warning_type unknown_dialect = {
    "no-gpu", "the events are in a dialect that tl does not know, so none counts as GPU work", NULL,
    "tl-parse(1) lists the profilers whose traces it reads"};

static void check_crossing(tl_forest *forest) {
    for (uint32_t place = 0; forest->seen_flags & TL_RECORD_BLEEDS && place < forest->records.count;
         place++) {
        const tl_tree_record *record = tl_record_in_order(forest, place);
        if (record->flags & TL_RECORD_BLEEDS && record->kind != TL_KIND_FRAME)
            tl_note_fault(&forest->faults, TL_FAULT_CROSSING, 1, TL_MAX(record->dur_ns, 0),
                          "first: event %u, %.*s", record->uid,
                          TL_BRIEF(tl_string(&forest->names, record->name)));
    }
}

/* Only a framework's own ops can have been recorded with shapes. */
static bool is_framework_op(tl_text name) {
    return tl_text_starts(name, "aten::");
}

static void check_shapes(tl_forest *forest, int64_t gpu_ns) {
    if (!(forest->seen_flags & TL_RECORD_HAS_SHAPES) &&
        tl_forest_has(forest, TL_KIND_OP, is_framework_op))
        tl_note_fault(&forest->faults, TL_FAULT_NO_SHAPES, (int64_t)forest->kind_counts[TL_KIND_OP],
                      gpu_ns, "");
}

static void check_graphs(tl_forest *forest, int64_t gpu_ns) {
    if (!tl_forest_has(forest, TL_KIND_API, tl_is_graph_launch))
        return;
    int64_t replays = 0;
    int64_t hidden_ns = 0;
    uint32_t launch = TL_NONE;
    tl_id launch_name = TL_NONE;
    bool is_replay = false;
    for (uint32_t place = 0; place < forest->records.count; place++) {
        const tl_tree_record *event = tl_record_in_order(forest, place);
        if (!tl_kind_is_gpu(event->kind) || event->parent >= TL_ROOT)
            continue;
        if (tl_record_at(forest, event->parent)->name != launch_name) {
            launch_name = tl_record_at(forest, event->parent)->name;
            is_replay = tl_is_graph_launch(tl_string(&forest->names, launch_name));
        }
        replays += is_replay && event->parent != launch;
        hidden_ns = tl_add(hidden_ns, is_replay ? event->dur_ns : 0);
        launch = event->parent;
    }
    if (hidden_ns > gpu_ns / 2)
        tl_note_fault(&forest->faults, TL_FAULT_GRAPHS, replays, hidden_ns, "%.0f%% of GPU time",
                      100 * (double)hidden_ns / (double)gpu_ns);
}

/* A process whose events are all of no known kind may be a device, as another profiler writes it.
 */
static void note_no_gpu(tl_forest *forest) {
    enum { MOST_READ = 1000 };
    bool *is_known = TL_NEW(bool, tl_process_count(&forest->threads) + 1);
    TL_EACH(record, forest->records)
        is_known[tl_record_process(forest, record)] |= record->kind != TL_KIND_OTHER;
    size_t count = 0;
    const char *dialect = NULL;
    tl_error unread = {0};
    tl_event event;
    for (uint32_t i = 0; i < forest->records.count && count < MOST_READ && !dialect; i++) {
        if (is_known[tl_record_process(forest, tl_record_at(forest, i))])
            continue;
        count++;
        dialect = tl_forest_event(forest, i, &event, &unread) ? tl_dialect_of(event.tags) : NULL;
    }
    tl_free(is_known);
    tl_note_fault(&forest->faults, TL_FAULT_NO_GPU, 1, 0, "%s%s",
                  dialect ? "it seems that of " : "", dialect ? dialect : "");
    if (count)
        forest->faults.warnings[TL_FAULT_NO_GPU].type = &unknown_dialect;
}

void tl_forest_find_faults(tl_forest *forest, bool unlinked_is_normal) {
    int64_t gpu_ns = 0;
    int64_t unlinked = 0;
    int64_t unlinked_ns = 0;
    for (size_t i = 0; i < forest->gpu_by_time.count; i++) {
        const tl_tree_record *event = tl_record_among(forest, TL_SPAN(forest->gpu_by_time), i);
        gpu_ns = tl_add(gpu_ns, event->dur_ns);
        unlinked += event->parent == TL_ROOT;
        unlinked_ns = tl_add(unlinked_ns, event->parent == TL_ROOT ? event->dur_ns : 0);
    }
    check_crossing(forest);
    tl_forest_find_lost_work(forest);
    if (!forest->gpu_by_time.count) {
        note_no_gpu(forest);
        return;
    }
    if (unlinked && !unlinked_is_normal && forest->kind_counts[TL_KIND_API])
        tl_note_fault(&forest->faults, TL_FAULT_UNLINKED, unlinked, unlinked_ns, "");
    check_shapes(forest, gpu_ns);
    check_graphs(forest, gpu_ns);
}
