#include "diff/comparison.h"
#include "report/layout.h"
#include "report/op_sheet.h"
#include "stream/choice.h"

static tl_reader *open_reader(tl_words files, const tl_report_plan *plan, const char *capture) {
    tl_needs needs = {TL_STAGE_TREE,
                      plan->settings->filter.partial,
                      .frames = plan->content.frames,
                      .memory = plan->content.memory,
                      .pseudo_ops = plan->settings->pseudo_ops,
                      .capture = capture};
    return tl_reader_open(files, &needs);
}

static bool keeps_modelled_op(const void *settings, tl_text name, tl_text tags) {
    return tl_op_may_have_model(name, tags,
                                (tl_op_set)((const tl_report_settings *)settings)->op_set);
}

static bool read_second(tl_trace *second, const tl_report_plan *plan, tl_error *error) {
    const char *path = plan->settings->comparison;
    tl_reader *reader = open_reader((tl_words){&path, 1}, plan, plan->settings->comparison_capture);
    tl_line extra;
    if (tl_trace_read(second, reader, &plan->content, error) &&
        tl_reader_next(reader, &extra, error))
        tl_fail(error, "%s: this holds several traces or ranks; give --against just one", path);
    return tl_reader_close(reader, error);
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

static void put_facts(tl_buffer *buffer, const tl_report *report) {
    tl_put_facts(buffer, &report->trace->facts);
    if (report->gpu) {
        tl_put_fact(buffer, TL_FACT_META, report->trace->rank);
        tl_put_gpu_tags(buffer, report->gpu);
        tl_put_char(buffer, '\n');
    }
}

static bool has_match(const tl_strings *names, const char *pattern) {
    TL_EACH(name, names->texts)
        if (tl_text_matches(*name, pattern))
            return true;
    return false;
}

static void check_sheet_names(tl_report *report) {
    tl_words usual = {0};
    TL_EACH(name, report->offered.texts)
        if (!tl_text_ends(*name, TL_TWIN_SUFFIX))
            TL_PUSH(usual, name->data);
    TL_EACH(pattern, report->settings->sheets) {
        if (report->error->failed || has_match(&report->written, *pattern))
            continue;
        if (has_match(&report->offered, *pattern))
            tl_message("the sheet %s has no rows for this trace", *pattern);
        else
            tl_fail_no_sheet(*pattern, usual, report->error);
    }
    TL_RELEASE(usual);
}

static void write_report(tl_report *report, const tl_layout_use *layouts) {
    const tl_report_settings *settings = report->settings;
    const tl_trace *trace = report->trace;
    tl_buffer *buffer = &report->output->buffer;
    tl_arena arena = {0};
    if (check_frames(settings, trace, report->error) &&
        tl_gpu_choose(settings->gpu, &trace->facts, &arena, &report->gpu, report->error)) {
        report->costs = (tl_costs){trace, (tl_op_set)settings->op_set, report->gpu,
                                   tl_simulator_open(&settings->simulator, report->gpu)};
        report->comparison = report->second ? tl_comparison_new(trace, report->second) : NULL;
        tl_put_begin(buffer, trace->rank);
        put_facts(buffer, report);
        for (; layouts->layout; layouts++)
            layouts->layout->write(report, layouts->settings);
        tl_simulator_close(report->costs.simulator, buffer, trace->rank);
        check_sheet_names(report);
        tl_put_end(buffer);
        if (report->comparison)
            tl_comparison_free(report->comparison);
    }
    tl_report_free(report);
    tl_arena_free(&arena);
}

bool tl_report_run(tl_words files, tl_report_settings *settings, const tl_layout_use *layouts,
                   tl_output *output, tl_error *error) {
    tl_report_plan plan = {
        settings,
        {.idle = settings->comparison != NULL, .keeps = keeps_modelled_op, .context = settings}};
    for (const tl_layout_use *use = layouts; use->layout; use++)
        if (use->layout->prepare && !use->layout->prepare(use->settings, &plan, error))
            return false;
    if (!tl_report_settings_complete(settings, error))
        return false;
    plan.content.frames = settings->frames;

    tl_trace second = {0};
    tl_trace trace = {0};
    tl_reader *reader = open_reader(files, &plan, settings->capture);
    if (settings->comparison)
        read_second(&second, &plan, error);
    while (tl_trace_read(&trace, reader, &plan.content, error)) {
        tl_report report = {settings, &trace, settings->comparison ? &second : NULL,
                            .output = output, .error = error};
        write_report(&report, layouts);
        tl_trace_free(&trace);
    }
    tl_trace_free(&trace);
    tl_trace_free(&second);
    return tl_reader_close(reader, error);
}
