#include "account/passes.h"
#include "diff/comparison.h"
#include "report/job/reader.h"
#include "report/layout.h"

typedef struct {
    const tl_report_settings *settings;
    const tl_layout_use *layouts;
    tl_output *output;
    tl_accounted *second;
    tl_stated_workload workload;
} run;

static bool keeps_modelled_op(const void *settings, tl_text name, tl_text tags) {
    return tl_op_may_have_model(name, tags,
                                (tl_op_set)((const tl_report_settings *)settings)->op_set);
}

static bool take_second(void *context, tl_accounted **source, tl_error *error) {
    tl_accounted **second = context;
    if (*second)
        return tl_fail(error, "%s: this holds several traces or ranks; give --against just one",
                       (*source)->trace.input);
    *second = *source;
    *source = NULL;
    return true;
}

static bool read_second(tl_accounted **second, const tl_report_plan *plan, tl_error *error) {
    const tl_report_settings *settings = plan->settings;
    tl_load_settings load = tl_load_defaults(settings->filter.partial);
    load.parse.frames = settings->frames;
    load.tree.pseudo_ops = settings->load.tree.pseudo_ops;
    load.tree.capture = settings->comparison_capture;
    load.no_captures = settings->load.no_captures;
    const char *path = settings->comparison;
    return tl_load_accounts((tl_words){&path, 1}, &load, &settings->account, plan->content,
                            take_second, second, error);
}

static bool check_frames(const tl_report_settings *settings, const tl_trace *trace,
                         tl_error *error) {
    const char *option = settings->call_stack  ? "--include-call-stack"
                         : settings->recompute ? "--detect-recompute"
                         : settings->by_module ? "--group-by-parent-module"
                                               : NULL;
    return !option || !tl_facts_left_out(&trace->facts, "frames") ||
           tl_fail(error,
                   "%s needs Python frames, which this stream lacks; add --frames to tl-parse",
                   option);
}

static void put_gpus(tl_buffer *buffer, const tl_report *report) {
    TL_EACH(gpu, report->account->gpus) {
        if (!gpu->name.size || !gpu->events.count)
            continue;
        tl_put_fact(buffer, TL_FACT_META, report->trace->rank);
        tl_put_tag_text(buffer, "gpu_used", gpu->name);
        tl_put_tag_text(buffer, "id", gpu->id);
        tl_put_char(buffer, '\n');
    }
    if (report->gpu) {
        tl_put_fact(buffer, TL_FACT_META, report->trace->rank);
        tl_put_gpu_tags(buffer, report->gpu);
        tl_put_char(buffer, '\n');
    }
}

static void write_report(tl_report *report, const tl_layout_use *layouts,
                         const tl_stated_workload *workload) {
    const tl_report_settings *settings = report->settings;
    const tl_trace *trace = report->trace;
    tl_buffer *buffer = &report->output->buffer;
    tl_arena arena = {0};
    if (check_frames(settings, trace, report->error) &&
        tl_check_workload(report->account, workload, report->error) &&
        tl_gpu_choose(settings->gpu, &trace->facts, &arena, &report->gpu, report->error)) {
        report->costs = (tl_costs){trace, (tl_op_set)settings->op_set, report->gpu,
                                   tl_simulator_open(&settings->simulator, report->gpu), workload};
        report->comparison = report->second ? tl_comparison_new(trace, report->second) : NULL;
        report->writer = (tl_writer){settings->sheets, report->output, report->error, .top = -1};
        tl_writer_begin(&report->writer, trace->rank, &trace->facts);
        put_gpus(buffer, report);
        tl_warn_of_workload(buffer, report->account, &report->costs);
        for (const tl_layout_use *use = layouts; use->layout; use++)
            if (use->layout->begin)
                use->layout->begin(report);
        for (; layouts->layout; layouts++) {
            report->writer.layout = layouts->layout->name;
            layouts->layout->write(report, layouts->settings);
        }
        tl_simulator_close(report->costs.simulator, buffer, trace->rank);
        tl_writer_end(&report->writer);
        if (report->comparison)
            tl_comparison_free(report->comparison);
    }
    tl_report_free(report);
    tl_arena_free(&arena);
}

static bool take_trace(void *context, tl_accounted **source, tl_error *error) {
    run *state = context;
    tl_accounted *second = state->second;
    tl_report report = {state->settings,
                        &(*source)->trace,
                        &(*source)->account,
                        second ? &second->trace : NULL,
                        second ? &second->account : NULL,
                        .output = state->output,
                        .error = error};
    write_report(&report, state->layouts, &state->workload);
    return !error->failed && tl_output_flush(state->output, error);
}

bool tl_report_run(tl_words files, tl_report_settings *settings, const tl_layout_use *layouts,
                   tl_output *output, tl_error *error) {
    tl_report_plan plan = {
        settings,
        {.idle = settings->comparison != NULL, .keeps = keeps_modelled_op, .context = settings}};
    for (const tl_layout_use *use = layouts; use->layout; use++)
        if (use->layout->prepare && !use->layout->prepare(use->settings, &plan, error))
            return false;
    settings->load.no_captures |= settings->op_set == TL_OPS_TRACELENS;
    settings->frames |= tl_load_finds_captures(files, &settings->load);
    if (!tl_report_settings_complete(settings, error))
        return false;
    plan.content.frames = settings->frames;

    run state = {settings, layouts, output};
    if (tl_workload_read(&state.workload, &settings->workload, error) &&
        (!settings->comparison || read_second(&state.second, &plan, error)))
        tl_load_accounts(files, &settings->load, &settings->account, plan.content, take_trace,
                         &state, error);
    tl_accounted_free(state.second);
    return !error->failed;
}

bool tl_report_into_book(tl_book *book, tl_words files, tl_report_settings *settings,
                         const tl_layout_use *layouts, tl_error *error) {
    tl_job_reader *reader = tl_job_reader_open(book);
    tl_feed feed;
    settings->load.sheets = tl_job_reader_sink(reader);
    tl_feed_open(&feed, settings->load.sheets, "the report");
    tl_report_run(files, settings, layouts, &feed.text, error);
    tl_feed_close(&feed, error);
    tl_job_reader_close(reader, error);
    return !error->failed;
}

bool tl_read_book(tl_book *book, tl_words files, tl_report_settings settings,
                  const tl_layout *const *layouts, tl_error *error) {
    TL_VECTOR(tl_layout_use) uses = {0};
    for (; layouts && *layouts; layouts++)
        TL_PUSH(uses, tl_layout_use_new(*layouts));
    if (!uses.count)
        TL_PUSH(uses, tl_layout_use_new(&tl_layout_standard));
    TL_PUSH(uses, (tl_layout_use){0});
    tl_report_into_book(book, files, &settings, uses.items, error);
    TL_EACH(use, uses)
        tl_free(use->settings);
    TL_RELEASE(uses);
    return !error->failed;
}
