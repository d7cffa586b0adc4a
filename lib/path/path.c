#include "path/path.h"

#include "path/answer.h"
#include "path/critical.h"
#include "path/memory.h"
#include "table/choice.h"
#include "tree/load.h"
#include "tree/step_choice.h"

/* clang-format off */
enum {
    ANSWER, IDLE, IDLE_SITES, STEPS, SYNCS, COPIES, LAUNCHES, CRITICAL_PATH, CRITICAL_EVENTS,
    MEMORY, MEMORY_HOLDERS, MEMORY_TIMELINE, SHEET_COUNT
};
/* clang-format on */

static const struct {
    const char *name;
    tl_sheet *(*make)(tl_waits *waits); /* NULL for those that are made together */
    bool ranked;                        /* --top cuts it */
} sheets[SHEET_COUNT] = {
    [ANSWER] = {"answer"},
    [IDLE] = {"idle", tl_idle_sheet},
    [IDLE_SITES] = {"idle_sites", tl_idle_sites_sheet, true},
    [STEPS] = {"steps"},
    [SYNCS] = {"syncs", tl_syncs_sheet, true},
    [COPIES] = {"copies", tl_copies_sheet, true},
    [LAUNCHES] = {"launches", tl_launches_sheet},
    [CRITICAL_PATH] = {"critical_path"},
    [CRITICAL_EVENTS] = {"critical_path_events"},
    [MEMORY] = {"memory"},
    [MEMORY_HOLDERS] = {"memory_holders", NULL, true},
    [MEMORY_TIMELINE] = {"memory_timeline"},
};

/* Sets of sheets, as bits. */
#define SHEET(number) (1U << (number))
enum {
    EVERY_SHEET = SHEET(SHEET_COUNT) - 1,
    CRITICAL_SHEETS = SHEET(CRITICAL_PATH) | SHEET(CRITICAL_EVENTS),
    MEMORY_SHEETS = SHEET(MEMORY) | SHEET(MEMORY_HOLDERS) | SHEET(MEMORY_TIMELINE),
    ANSWER_NEEDS = SHEET(IDLE_SITES) | SHEET(CRITICAL_PATH) | SHEET(MEMORY),
    SITED_SHEETS = SHEET(IDLE_SITES) | SHEET(SYNCS) | SHEET(MEMORY) | SHEET(MEMORY_HOLDERS),
};

typedef struct {
    const tl_path_settings *settings;
    unsigned written, needed;
    tl_step_choice steps;
    tl_output output;
    tl_error *error;
} job;

static bool choose_sheets(job *work) {
    const char *names[SHEET_COUNT];
    for (size_t i = 0; i < SHEET_COUNT; i++)
        names[i] = sheets[i].name;
    tl_indices chosen = {0};
    tl_choose_sheets(work->settings->sheets, (tl_words){names, SHEET_COUNT}, &chosen, work->error);
    TL_EACH(number, chosen)
        work->written |= SHEET(*number);
    TL_RELEASE(chosen);
    work->written = work->written ? work->written : EVERY_SHEET;
    work->needed = work->written | (work->written & SHEET(ANSWER) ? ANSWER_NEEDS : 0);
    return !work->error->failed;
}

static void add_steps(job *work, const tl_steps *steps, tl_step_run run, tl_indices *windows) {
    size_t before = windows->count;
    TL_EACH(step, *steps)
        if (tl_step_run_holds(run, step->number))
            TL_PUSH(*windows, step->node);
    if (windows->count > before)
        return;
    if (run.first == run.last)
        tl_fail(work->error, "the trace has no step %lld; tl-path --sheet steps lists them",
                (long long)run.first);
    else
        tl_fail(work->error,
                "the trace has no step from %lld to %lld; tl-path --sheet steps lists them",
                (long long)run.first, (long long)run.last);
}

static void add_ranges(job *work, const tl_trace *trace, const char *pattern, tl_indices *windows) {
    size_t before = windows->count;
    TL_EACH_ROOT(root, trace)
        if (tl_node_at(trace, root)->kind == TL_KIND_RANGE &&
            tl_text_matches(tl_node_name(trace, root), pattern))
            TL_PUSH(*windows, root);
    if (windows->count == before)
        tl_fail(work->error,
                "the trace has no range '%s'; tl-select --kind range --fields name lists them",
                pattern);
}

static void fill_critical_path(job *work, tl_waits *waits, const tl_steps *steps, tl_sheet **made) {
    const tl_path_settings *settings = work->settings;
    tl_indices windows = {0};
    TL_EACH(run, work->steps)
        add_steps(work, steps, *run, &windows);
    TL_EACH(pattern, settings->ranges)
        add_ranges(work, waits->trace, *pattern, &windows);
    if (!settings->steps.count && !settings->ranges.count) {
        TL_PUSH(windows, TL_NONE);
        TL_EACH(step, *steps)
            TL_PUSH(windows, step->node);
    }
    tl_fill_critical_sheets(waits, (tl_span){windows.items, windows.count}, settings->top,
                            made[CRITICAL_PATH], made[CRITICAL_EVENTS], work->error);
    TL_RELEASE(windows);
}

static void make_sheets(job *work, const tl_trace *trace, tl_sheet **made) {
    tl_waits waits;
    tl_waits_open(&waits, trace);
    tl_steps steps = tl_steps_of(&waits);
    made[STEPS] = tl_steps_sheet(&steps);
    for (unsigned i = IDLE; i < SHEET_COUNT; i++)
        if (!made[i])
            made[i] = sheets[i].make && work->needed & SHEET(i)
                          ? sheets[i].make(&waits)
                          : tl_sheet_new(tl_text_of(sheets[i].name));
    if (work->needed & CRITICAL_SHEETS)
        fill_critical_path(work, &waits, &steps, made);
    if (work->needed & MEMORY_SHEETS)
        tl_fill_memory_sheets(&waits, made[MEMORY], made[MEMORY_HOLDERS], made[MEMORY_TIMELINE]);
    made[ANSWER] =
        tl_path_answer(&waits, &steps, made[IDLE_SITES], made[CRITICAL_PATH], made[MEMORY]);
    TL_RELEASE(steps);
    tl_waits_close(&waits);
}

static bool write_source(void *context, tl_trace *trace, tl_error *error) {
    job *work = context;
    bool named = work->settings->sheets.count > 0;
    if (named && work->written & MEMORY_SHEETS && tl_facts_left_out(&trace->facts, "memory"))
        return tl_fail(error, "the memory sheets need allocation events, which this stream lacks; "
                              "add --memory to tl-parse");
    tl_sheet *made[SHEET_COUNT] = {0};
    make_sheets(work, trace, made);
    tl_put_begin(&work->output.buffer, trace->rank);
    tl_put_facts(&work->output.buffer, &trace->facts);
    for (unsigned i = 0; i < SHEET_COUNT; i++) {
        bool wanted = work->written & SHEET(i) && !work->error->failed;
        if (wanted && made[i]->row_count) {
            tl_sheet_keep_first(made[i], sheets[i].ranked ? work->settings->top : -1);
            tl_sheet_write(made[i], &work->output, work->error);
        } else if (wanted && named) {
            tl_message("the sheet %s has no rows for this trace%s", sheets[i].name,
                       SHEET(i) & MEMORY_SHEETS ? "; record it with profile_memory=True" : "");
        }
        tl_sheet_free(made[i]);
    }
    tl_put_end(&work->output.buffer);
    return !error->failed;
}

static void read_sources(job *work, tl_words files) {
    const tl_trace_content content = {
        .frames = !work->settings->no_frames && work->needed & SITED_SHEETS,
        .idle = true,
        .memory = work->needed & MEMORY_SHEETS,
    };
    tl_load_settings load = tl_load_defaults(work->settings->filter.partial);
    load.parse.frames = content.frames;
    load.parse.memory = content.memory;
    tl_load_traces(files, &load, content, write_source, work, work->error);
}

bool tl_path(tl_words files, const tl_path_settings *settings, tl_error *error) {
    job work = {settings, .error = error};
    if (choose_sheets(&work) && tl_parse_step_choice(settings->steps, &work.steps, error) &&
        tl_output_open_sheets(&work.output, settings->filter.output, error))
        read_sources(&work, files);
    TL_RELEASE(work.steps);
    return tl_output_close(&work.output, error);
}
