#include "path/path.h"

#include "account/host.h"
#include "base/task.h"
#include "path/sheets.h"
#include "table/writer.h"
#include "tree/step_choice.h"

#define SHEETS(...) ((const tl_sheet_def *const[]){__VA_ARGS__, NULL})
#define MEMORY_SHEETS &tl_memory_def, &tl_memory_holders_def, &tl_memory_timeline_def

const tl_sheet_def *const tl_path_sheets[] = {&tl_path_answer_def,
                                              &tl_idle_def,
                                              &tl_idle_sites_def,
                                              &tl_steps_def,
                                              &tl_syncs_def,
                                              &tl_copies_def,
                                              &tl_launches_def,
                                              &tl_critical_path_def,
                                              &tl_critical_events_def,
                                              MEMORY_SHEETS,
                                              NULL};

typedef struct {
    const tl_path_settings *settings;
    tl_step_choice steps;
    tl_writer writer;
    tl_error *error;
    tl_arena names;        /* of windows */
    tl_path_source source; /* the one in hand */
} job;

static bool wants_any(const job *work, const tl_sheet_def *const *defs) {
    while (*defs && !tl_writer_wants(&work->writer, *defs))
        defs++;
    return *defs != NULL;
}

/* A step that the profiler marks goes by the name of its range. The names lie in the arena. */
static tl_windows list_steps(const tl_account *account, tl_arena *arena) {
    const tl_trace *trace = account->trace;
    tl_map range_at = {0};
    for (uint32_t node = 0;
         account->step_source == TL_STEPS_BY_PROFILER && node < trace->nodes.count; node++)
        if (tl_is_step(trace, node))
            tl_map_set(&range_at, (uint64_t)tl_node_at(trace, node)->start_ns, node);
    tl_windows steps = {0};
    TL_EACH(step, account->host_steps) {
        uint32_t range = tl_map_get(&range_at, (uint64_t)step->host.start_ns);
        TL_PUSH(steps,
                (tl_window){range == TL_NONE
                                ? tl_arena_format(arena, "step %lld", (long long)step->number)
                                : tl_node_name(trace, range),
                            step->host,
                            range == TL_NONE ? TL_MISSING : tl_node_at(trace, range)->uid, step});
    }
    tl_map_free(&range_at);
    return steps;
}

static void add_steps(const tl_windows *steps, tl_step_run run, tl_windows *windows,
                      tl_error *error) {
    size_t before = windows->count;
    TL_EACH(window, *steps)
        if (tl_step_run_holds(run, window->step->number))
            TL_PUSH(*windows, *window);
    if (windows->count > before)
        return;
    if (run.first == run.last)
        tl_fail(error, "the trace has no step %lld; tl-path --sheet steps lists them",
                (long long)run.first);
    else
        tl_fail(error, "the trace has no step from %lld to %lld; tl-path --sheet steps lists them",
                (long long)run.first, (long long)run.last);
}

static void add_ranges(const tl_trace *trace, const char *pattern, tl_windows *windows,
                       tl_error *error) {
    size_t before = windows->count;
    TL_EACH_ROOT(root, trace)
        if (tl_node_at(trace, root)->kind == TL_KIND_RANGE &&
            tl_text_matches(tl_node_name(trace, root), pattern))
            TL_PUSH(*windows,
                    (tl_window){tl_node_name(trace, root), tl_node_interval(trace, root),
                                tl_node_at(trace, root)->uid, .is_next = windows->count > before});
    if (windows->count == before)
        tl_fail(error,
                "the trace has no range '%s'; tl-select --kind range --fields name lists them",
                pattern);
}

static void find_critical_paths(job *work, tl_error *error) {
    tl_path_source *source = &work->source;
    tl_windows steps = list_steps(source->waits.account, &work->names);
    const tl_path_settings *settings = work->settings;
    tl_windows windows = {0};
    TL_EACH(run, work->steps)
        add_steps(&steps, *run, &windows, error);
    TL_EACH(pattern, settings->ranges)
        add_ranges(source->waits.trace, *pattern, &windows, error);
    if (!settings->steps.count && !settings->ranges.count) {
        TL_PUSH(windows, (tl_window){TL_TEXT("trace"), {INT64_MIN, INT64_MAX}, TL_MISSING});
        TL_EACH(step, steps)
            TL_PUSH(windows, *step);
    }
    tl_find_critical_paths(source, &windows, settings->top, error);
    TL_RELEASE(steps);
    TL_RELEASE(windows);
}

/* It only reads the account, so the gaps can be measured beside it. */
static void follow_causes(void *context, tl_error *error) {
    job *work = context;
    tl_path_source *source = &work->source;
    source->waits.causes = tl_causes_open(source->waits.account);
    source->steps = tl_steps_of(source->waits.causes);
    if (wants_any(work,
                  SHEETS(&tl_path_answer_def, &tl_critical_path_def, &tl_critical_events_def)))
        find_critical_paths(work, error);
}

static void analyse(job *work, tl_account *account, tl_error *error) {
    tl_path_source *source = &work->source;
    tl_task causes = {follow_causes, work};
    *source = (tl_path_source){0};
    tl_waits_open(&source->waits, account);
    tl_host_of(account); /* both need it */
    if (account->trace->nodes.count >= TL_WORTH_A_THREAD && tl_may_use_threads(0))
        tl_task_start(&causes);
    if (wants_any(work, SHEETS(&tl_path_answer_def, &tl_idle_def, &tl_idle_sites_def)))
        tl_measure_gaps(&source->waits, wants_any(work, SHEETS(&tl_idle_def)));
    if (wants_any(work, SHEETS(&tl_path_answer_def, MEMORY_SHEETS)))
        tl_measure_memory(source);
    tl_task_finish(&causes, error);
}

static bool write_source(void *context, tl_accounted **read, tl_error *error) {
    job *work = context;
    const tl_trace *trace = &(*read)->trace;
    if (work->settings->sheets.count && wants_any(work, SHEETS(MEMORY_SHEETS)) &&
        tl_facts_left_out(&trace->facts, "memory"))
        return tl_fail(error, "the memory sheets need allocation events, which this stream lacks; "
                              "add --memory to tl-parse");
    tl_path_source *source = &work->source;
    analyse(work, &(*read)->account, error);
    tl_writer_begin(&work->writer, trace->rank, &trace->facts);
    tl_writer_run(&work->writer, tl_path_sheets, source);
    tl_waits_close(&source->waits);
    TL_RELEASE(source->steps);
    TL_RELEASE(source->critical_classes);
    TL_RELEASE(source->critical_events);
    TL_RELEASE(source->peaks);
    TL_RELEASE(source->holders);
    TL_RELEASE(source->levels);
    return tl_writer_end(&work->writer);
}

static void read_sources(job *work, tl_words files) {
    const tl_trace_content content = {
        .frames = !work->settings->no_frames &&
                  wants_any(work, SHEETS(&tl_path_answer_def, &tl_idle_sites_def, &tl_syncs_def,
                                         &tl_memory_def, &tl_memory_holders_def)),
        .idle = true,
        .memory = wants_any(work, SHEETS(&tl_path_answer_def, MEMORY_SHEETS)),
    };
    tl_load_settings load = tl_load_defaults(work->settings->filter.partial);
    load.parse.frames = content.frames;
    load.parse.memory = content.memory;
    tl_load_accounts(files, &load, &work->settings->account, content, write_source, work,
                     work->error);
}

bool tl_path(tl_words files, const tl_path_settings *settings, tl_error *error) {
    tl_output output = {0};
    job work = {settings, .writer = {settings->sheets, &output, error, settings->top},
                .error = error};
    if (tl_check_sheet_names(settings->sheets, tl_path_sheets, error) &&
        tl_parse_step_choice(settings->steps, &work.steps, error) &&
        tl_output_open_sheets(&output, settings->filter.output, error))
        read_sources(&work, files);
    TL_RELEASE(work.steps);
    tl_arena_free(&work.names);
    return tl_output_close(&output, error);
}
