#include "tree/forest.h"
#include "tree/names.h"

static void check_unlinked(tl_forest *forest) {
    TL_EACH(record, forest->records)
        if (tl_kind_is_gpu(record->kind) && record->parent == TL_ROOT &&
            forest->kind_counts[TL_KIND_API])
            tl_note_fault(&forest->faults, TL_FAULT_UNLINKED, 1, record->dur_ns, "");
}

static void check_crossing(tl_forest *forest) {
    for (size_t place = 0; place < forest->records.count; place++) {
        uint32_t index = forest->order[place];
        const tl_tree_record *record = tl_record_at(forest, index);
        if (record->flags & TL_RECORD_BLEEDS && record->kind != TL_KIND_FRAME)
            tl_note_fault(&forest->faults, TL_FAULT_CROSSING, 1, TL_MAX(record->dur_ns, 0),
                          "first: event %u, %.*s", record->uid,
                          TL_BRIEF(tl_record_name(forest, index)));
    }
}

static void check_shapes(tl_forest *forest, int64_t gpu_ns) {
    bool has_framework_ops = false;
    TL_EACH(record, forest->records) {
        if (record->flags & TL_RECORD_HAS_SHAPES)
            return;
        /* Only a framework's own ops can have been recorded with shapes. */
        has_framework_ops |= record->kind == TL_KIND_OP &&
                             tl_text_starts(tl_string(&forest->names, record->name), "aten::");
    }
    if (has_framework_ops)
        tl_note_fault(&forest->faults, TL_FAULT_NO_SHAPES, (int64_t)forest->kind_counts[TL_KIND_OP],
                      gpu_ns, "");
}

/* By one call, or by the calls of one grafted capture, which all have the times of its replay. */
static bool launched_together(const tl_forest *forest, const tl_tree_record *a,
                              const tl_tree_record *b) {
    if (a->parent >= TL_ROOT || b->parent >= TL_ROOT)
        return false;
    const tl_tree_record *first = tl_record_at(forest, a->parent);
    const tl_tree_record *second = tl_record_at(forest, b->parent);
    return first->start_ns == second->start_ns && first->dur_ns == second->dur_ns;
}

/* A stream runs one kernel after another. Ends may overlap a little, and the branches of one graph
 * replay may be shown on one stream, but otherwise a kernel cannot outlast a later one. */
static void check_covering(tl_forest *forest) {
    struct {
        const tl_tree_record *longest;
        bool counted;
    } *streams = tl_allocate(tl_threads_count(&forest->threads), sizeof *streams);
    TL_EACH(index, forest->by_time) {
        const tl_tree_record *kernel = tl_record_at(forest, *index);
        if (kernel->kind != TL_KIND_KERNEL || !kernel->dur_ns)
            continue;
        const tl_tree_record *earlier = streams[kernel->thread].longest;
        if (!earlier || kernel->start_ns + kernel->dur_ns >= earlier->start_ns + earlier->dur_ns) {
            streams[kernel->thread].longest = kernel;
            streams[kernel->thread].counted = false;
        } else if (!streams[kernel->thread].counted &&
                   !launched_together(forest, kernel, earlier)) {
            streams[kernel->thread].counted = true;
            tl_note_fault(&forest->faults, TL_FAULT_COVERING, 1, earlier->dur_ns,
                          "first: event %u, %.*s", earlier->uid,
                          TL_BRIEF(tl_string(&forest->names, earlier->name)));
        }
    }
    free(streams);
}

static void check_steps(tl_forest *forest) {
    for (uint32_t index = 0; index < forest->records.count && forest->steps.count; index++) {
        bool is_gpu = tl_kind_is_gpu(tl_record_at(forest, index)->kind);
        uint32_t step = is_gpu ? tl_forest_step_of(forest, index) : TL_NONE;
        if (step != TL_NONE)
            forest->steps.items[step].launches = true;
    }
    TL_EACH(step, forest->steps) {
        /* Stopping the profiler just after step() leaves the stub of one more. */
        int64_t dur_ns = step->time.end_ns - step->time.start_ns;
        bool is_stub = step == &TL_LAST(forest->steps) && step > forest->steps.items &&
                       dur_ns < (step[-1].time.end_ns - step[-1].time.start_ns) / 10;
        if (!step->launches && !is_stub && forest->kind_counts[TL_KIND_API])
            tl_note_fault(&forest->faults, TL_FAULT_EMPTY_STEPS, 1, dur_ns,
                          "first: ProfilerStep#%lld", (long long)step->number);
    }
}

static void check_graphs(tl_forest *forest, int64_t gpu_ns) {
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

void tl_forest_find_faults(tl_forest *forest, bool unlinked_is_normal) {
    bool has_gpu = false;
    int64_t gpu_ns = 0;
    TL_EACH(record, forest->records) {
        if (tl_kind_is_gpu(record->kind)) {
            has_gpu = true;
            gpu_ns = tl_add(gpu_ns, record->dur_ns);
        }
    }
    check_crossing(forest);
    if (!has_gpu) {
        tl_note_fault(&forest->faults, TL_FAULT_NO_GPU, 1, 0, "");
        return;
    }
    if (!unlinked_is_normal)
        check_unlinked(forest);
    check_shapes(forest, gpu_ns);
    check_covering(forest);
    check_steps(forest);
    check_graphs(forest, gpu_ns);
}
