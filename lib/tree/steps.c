/* The step finder. It takes the first source of marks that gives a step, where a step is a mark
 * within no other that launches something. */
#include "tree/serving/steps.h"
#include "tree/step_marks.h"
#include "json/quote.h"

static const struct {
    void (*mark)(const tl_step_evidence *evidence, tl_step_marks *marks);
    bool takes_rest; /* what is launched after the last mark belongs to it */
} sources[TL_NO_STEPS] = {
    [TL_STEPS_BY_MARKER] = {tl_mark_by_marker, true},
    [TL_STEPS_BY_PROFILER] = {tl_mark_by_profiler, true},
    [TL_STEPS_BY_ENGINE] = {tl_mark_by_engine, true},
    [TL_STEPS_BY_OPTIMIZER] = {tl_mark_by_optimizer},
    [TL_STEPS_BY_TAGS] = {tl_mark_by_tags},
    [TL_STEPS_BY_LOOP] = {tl_mark_by_loop},
};

static int by_process_and_start(const void *a, const void *b) {
    const tl_step_mark *left = a;
    const tl_step_mark *right = b;
    if (left->process != right->process)
        return TL_COMPARE(left->process, right->process);
    int order = TL_COMPARE(left->time.start_ns, right->time.start_ns);
    order = order ? order : TL_COMPARE(right->time.end_ns, left->time.end_ns);
    return order ? order : TL_COMPARE(left->record, right->record);
}

static bool launches_anything(const tl_launch_list *launches, tl_id process) {
    size_t first = tl_first_launch_from(launches, process, INT64_MIN);
    return first < launches->count && launches->items[first].process == process;
}

/* Orders the marks, and drops those within another. Where no process that has marks launches
 * anything, as when a profiler recorded no calls, the marks are those of all. */
static bool keep_outermost(tl_step_marks *marks, const tl_launch_list *launches) {
    bool are_own = !launches->count;
    TL_EACH(mark, *marks)
        are_own |= mark->process != TL_NONE && launches_anything(launches, mark->process);
    TL_EACH(mark, *marks)
        mark->process = are_own ? mark->process : launches->items[0].process;
    qsort(marks->items, marks->count, sizeof *marks->items, by_process_and_start);
    size_t kept = 0;
    TL_EACH(mark, *marks)
        if (!kept || marks->items[kept - 1].process != mark->process ||
            marks->items[kept - 1].time.end_ns < mark->time.end_ns)
            marks->items[kept++] = *mark;
    marks->count = kept;
    return are_own;
}

/* The marks of one process keep the numbers that their names or tags give, if those rise. */
static void number_marks(const tl_step_evidence *evidence, tl_step_mark *marks, size_t count) {
    bool rise = true;
    for (size_t i = 0; i < count; i++) {
        if (marks[i].number == TL_MISSING && marks[i].record != TL_NONE)
            marks[i].number = tl_stated_step(evidence->forest, marks[i].record, evidence->error);
        rise &= marks[i].number > (i ? marks[i - 1].number : TL_MISSING);
    }
    for (size_t i = 0; i < count && !rise; i++)
        marks[i].number = (int64_t)i;
}

/* Stopping the profiler just after step() leaves the stub of one more. */
static bool is_stub(const tl_step_mark *marks, const tl_step_mark *mark, size_t count) {
    return mark > marks && mark + 1 == marks + count &&
           mark->time.end_ns - mark->time.start_ns <
               (mark[-1].time.end_ns - mark[-1].time.start_ns) / 10;
}

static void note_empty(tl_forest *forest, const tl_step_mark *mark) {
    tl_note_fault(&forest->faults, TL_FAULT_EMPTY_STEPS, 1, mark->time.end_ns - mark->time.start_ns,
                  "first: %.*s", TL_BRIEF(tl_record_name(forest, mark->record)));
}

/* Makes the steps of one process's marks. */
static void add_steps(const tl_step_evidence *evidence, tl_step_source source,
                      const tl_step_mark *marks, size_t count, bool are_own) {
    tl_forest *forest = evidence->forest;
    const tl_launch_list *launches = evidence->launches;
    tl_id process = marks->process;
    size_t first_step = forest->steps.count;
    int64_t reached_ns = TL_MISSING;
    size_t next = tl_first_launch_from(launches, process, marks->time.start_ns);
    for (const tl_step_mark *mark = marks; mark < marks + count; mark++) {
        int64_t until_ns = mark + 1 < marks + count     ? mark[1].time.start_ns
                           : sources[source].takes_rest ? INT64_MAX
                                                        : mark->time.end_ns;
        size_t end = tl_first_launch_from(launches, process, until_ns);
        bool is_whole = source != TL_STEPS_BY_PROFILER || !is_stub(marks, mark, count);
        if (next == end && (launches->count || !is_whole)) {
            if (source == TL_STEPS_BY_PROFILER && is_whole && forest->kind_counts[TL_KIND_API])
                note_empty(forest, mark);
            continue;
        }
        bool is_first = forest->steps.count == first_step;
        tl_host_step step = {mark->number,
                             are_own ? tl_process_pid(&forest->threads, process) : TL_ABSENT,
                             mark->time,
                             is_first && mark->has_start ? mark->time.start_ns : reached_ns,
                             mark->has_end ? mark->time.end_ns : TL_MISSING,
                             .backlog_end_ns = TL_MISSING};
        reached_ns = TL_MAX(reached_ns, step.range_end_ns);
        for (; next < end; next++) {
            const tl_launched *launched = &launches->items[next];
            step.host.end_ns = TL_MAX(step.host.end_ns, launched->time_ns + 1);
            reached_ns = TL_MAX(
                reached_ns, tl_record_interval(tl_launched_event(forest, launches, next)).end_ns);
        }
        if (!is_first)
            TL_LAST(forest->steps).step.host.end_ns = step.host.start_ns;
        TL_PUSH(forest->steps, (tl_forest_step){step, are_own ? process : TL_NONE, mark->record});
    }
    /* Without launches, what starts before the last step's work has ended belongs to it. */
    if (forest->has_no_launch && forest->steps.count > first_step) {
        int64_t *end_ns = &TL_LAST(forest->steps).step.host.end_ns;
        *end_ns = TL_MAX(*end_ns, reached_ns);
    }
}

static void try_source(const tl_step_evidence *evidence, tl_step_source source) {
    tl_step_marks marks = {0};
    sources[source].mark(evidence, &marks);
    bool are_own = marks.count && keep_outermost(&marks, evidence->launches);
    for (size_t first = 0, end = 0; first < marks.count; first = end) {
        tl_id process = marks.items[first].process;
        while (end < marks.count && marks.items[end].process == process)
            end++;
        number_marks(evidence, marks.items + first, end - first);
        if (!evidence->launches->count || launches_anything(evidence->launches, process))
            add_steps(evidence, source, marks.items + first, end - first, are_own);
    }
    TL_RELEASE(marks);
}

/* A step has the phase of the engine's labels that begin in it. */
static void find_phases(tl_forest *forest) {
    tl_engine_steps labels = tl_engine_steps_of(forest);
    TL_EACH(label, labels) {
        const tl_tree_record *range = tl_record_at(forest, label->event);
        uint32_t place =
            tl_forest_step_at(forest, tl_record_process(forest, range), range->start_ns);
        tl_step_phase phase = tl_phase_of(&label->label);
        if (place == TL_NONE || phase == TL_PHASE_IDLE)
            continue;
        tl_step_phase *known = &forest->steps.items[place].step.phase;
        *known = *known == TL_PHASE_IDLE || *known == phase ? phase : TL_PHASE_MIXED;
    }
    TL_RELEASE(labels);
}

/* By GPU, the end of the events without a launch that precede their stream's first linked one. */
static int64_t *find_unlinked_backlogs(const tl_forest *forest) {
    size_t gpus = tl_process_count(&forest->threads);
    size_t count = gpus + tl_threads_count(&forest->threads);
    int64_t *ends_ns = TL_NEW(int64_t, count); /* then by stream, until its first linked event */
    for (size_t i = 0; i < count; i++)
        ends_ns[i] = TL_MISSING;
    for (size_t i = 0; i < forest->gpu_by_time.count; i++) {
        const tl_tree_record *event = tl_record_among(forest, TL_SPAN(forest->gpu_by_time), i);
        if (ends_ns[gpus + event->thread] == INT64_MAX)
            continue;
        int64_t *of_stream = &ends_ns[gpus + event->thread];
        int64_t *of_gpu = &ends_ns[tl_record_process(forest, event)];
        if (event->parent < TL_ROOT)
            *of_gpu = TL_MAX(*of_gpu, *of_stream);
        *of_stream = event->parent < TL_ROOT ? INT64_MAX
                                             : TL_MAX(*of_stream, tl_record_interval(event).end_ns);
    }
    return ends_ns;
}

static void find_backlogs(tl_forest *forest, const tl_launch_list *launches) {
    if (!forest->steps.count || !launches->count || forest->has_no_launch)
        return;
    int64_t *ends_ns = find_unlinked_backlogs(forest);
    TL_EACH(first, forest->steps) {
        if (first > forest->steps.items && first[-1].process == first->process)
            continue;
        tl_id process = first->process == TL_NONE ? launches->items[0].process : first->process;
        size_t end = tl_first_launch_from(launches, process, first->step.host.end_ns);
        int64_t least_ns = INT64_MAX;
        for (size_t i = tl_first_launch_from(launches, process, INT64_MIN); i < end; i++) {
            const tl_tree_record *event = tl_launched_event(forest, launches, i);
            int64_t *of_gpu = &ends_ns[tl_record_process(forest, event)];
            if (launches->items[i].time_ns < first->step.host.start_ns)
                *of_gpu = TL_MAX(*of_gpu, tl_record_interval(event).end_ns);
            else
                least_ns = TL_MIN(least_ns, *of_gpu);
        }
        if (least_ns > first->step.host.start_ns && least_ns < INT64_MAX)
            first->step.backlog_end_ns = least_ns;
    }
    tl_free(ends_ns);
}

static int by_process_and_host_start(const void *a, const void *b) {
    const tl_forest_step *left = a;
    const tl_forest_step *right = b;
    return left->process != right->process
               ? TL_COMPARE(left->process, right->process)
               : TL_COMPARE(left->step.host.start_ns, right->step.host.start_ns);
}

/* The steps that an earlier tl-tree found stand, though lines may have been cut since: a part of a
 * loop does not repeat. Those that no longer launch anything go. */
static void take_stated_steps(tl_forest *forest, tl_facts *facts, const tl_launch_list *launches) {
    TL_EACH(fact, *facts) {
        tl_forest_step stated = {.record = TL_NONE};
        if (fact->rank != forest->rank || !tl_step_parse(fact, &stated.step, &facts->arena))
            continue;
        bool has_calls = launches->count && launches->items[0].process != TL_NONE;
        stated.process = tl_process_named(&forest->threads, stated.step.pid);
        tl_id process =
            stated.step.pid.data || !has_calls ? stated.process : launches->items[0].process;
        if (!has_calls || tl_first_launch_from(launches, process, stated.step.host.start_ns) <
                              tl_first_launch_from(launches, process, stated.step.host.end_ns))
            TL_PUSH(forest->steps, stated);
    }
    if (forest->steps.count)
        qsort(forest->steps.items, forest->steps.count, sizeof *forest->steps.items,
              by_process_and_host_start);
}

/* A GPU's latest step so far. */
typedef struct {
    const tl_forest_step *step;
    int64_t end_ns;
} gpu_progress;

/* Steps end per GPU, so in a process that has several they begin at several times. */
static void find_earlier_begins(tl_forest *forest, const tl_launch_list *launches,
                                tl_arena *arena) {
    gpu_progress *gpus = TL_NEW(gpu_progress, tl_process_count(&forest->threads));
    tl_buffer json = {0};
    for (size_t place = 0; launches->count && place < forest->steps.count; place++) {
        tl_forest_step *step = &forest->steps.items[place];
        tl_id process = step->process == TL_NONE ? launches->items[0].process : step->process;
        size_t end = tl_first_launch_from(launches, process, step->step.host.end_ns);
        json.size = 0;
        for (size_t i = tl_first_launch_from(launches, process, step->step.host.start_ns); i < end;
             i++) {
            const tl_tree_record *event = tl_launched_event(forest, launches, i);
            gpu_progress *gpu = &gpus[tl_record_process(forest, event)];
            if (!gpu->step || gpu->step->process != step->process) {
                gpu->end_ns = TL_MISSING;
            } else if (gpu->step != step && gpu->end_ns < step->step.begin_ns) {
                tl_put_char(&json, json.size ? ',' : '{');
                tl_put_json_string(&json, tl_thread_pid(&forest->threads, event->thread));
                tl_put_char(&json, ':');
                tl_put_time(&json, gpu->end_ns);
            }
            gpu->step = step;
            gpu->end_ns = TL_MAX(TL_MAX(gpu->end_ns, step->step.range_end_ns),
                                 tl_record_interval(event).end_ns);
        }
        if (json.size)
            step->step.earlier_begins = tl_arena_format(arena, "%s}", tl_buffer_string(&json));
    }
    tl_buffer_free(&json);
    tl_free(gpus);
}

bool tl_forest_find_steps(tl_forest *forest, const tl_launch_list *launches, tl_facts *facts,
                          const char *marker, tl_error *error) {
    forest->has_no_launch = launches->count && launches->items[0].process == TL_NONE;
    tl_step_evidence evidence = {forest, launches, marker, error};
    forest->step_source = marker ? TL_NO_STEPS : tl_step_source_of(facts);
    if (forest->step_source != TL_NO_STEPS)
        take_stated_steps(forest, facts, launches);
    bool are_stated = forest->steps.count > 0;
    for (tl_step_source source = 0; source < TL_NO_STEPS && !forest->steps.count; source++) {
        try_source(&evidence, source);
        forest->step_source = forest->steps.count ? source : TL_NO_STEPS;
        if (marker && !forest->steps.count)
            tl_fail(error,
                    "no range or op that launches work is named '%s'; tl-select --kind range "
                    "--fields name lists the ranges",
                    marker);
    }
    if (!are_stated) {
        find_phases(forest);
        find_backlogs(forest, launches);
        find_earlier_begins(forest, launches, &facts->arena);
    }
    return !error->failed;
}

uint32_t tl_forest_step_at(const tl_forest *forest, tl_id process, int64_t time_ns) {
    const tl_forest_step *steps = forest->steps.items;
    if (forest->steps.count && !steps->step.pid.data)
        process = TL_NONE;
    size_t after = 0;
    for (size_t high = forest->steps.count; after < high;) {
        size_t middle = after + (high - after) / 2;
        if (steps[middle].process != process ? steps[middle].process < process
                                             : steps[middle].step.host.start_ns <= time_ns)
            after = middle + 1;
        else
            high = middle;
    }
    return after && steps[after - 1].process == process &&
                   time_ns < steps[after - 1].step.host.end_ns
               ? (uint32_t)after - 1
               : TL_NONE;
}

int64_t tl_forest_step_number(const tl_forest *forest, uint32_t record, uint32_t root) {
    const tl_tree_record *timed = tl_record_at(forest, record);
    while (timed->parent < TL_ROOT &&
           (tl_kind_is_gpu(timed->kind) || timed->start_ns == TL_MISSING))
        timed = tl_record_at(forest, timed->parent);
    /* Ops without times, such as a TPU's, launch nothing. */
    if (timed->start_ns == TL_MISSING)
        timed = tl_record_at(forest, record);
    bool counts = tl_kind_is_gpu(timed->kind)
                      ? forest->has_no_launch
                      : tl_kind_is_host(timed->kind) || timed->kind == TL_KIND_RANGE;
    uint32_t place =
        counts && forest->steps.count
            ? tl_forest_step_at(forest, tl_record_process(forest, tl_record_at(forest, root)),
                                timed->start_ns)
            : TL_NONE;
    return place == TL_NONE ? TL_MISSING : forest->steps.items[place].step.number;
}
