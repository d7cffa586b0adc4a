#include "perf/pipeline.h"

#include "base/output.h"

/* Options of tl-perf that are spelled from the settings, since they have defaults or serve an
 * earlier stage. */
static const char *const placed_options[] = {
    "layout", "frames", "capture", "pseudo-ops", "enable-pseudo-ops", NULL};

/* Any word that is not plain is quoted, so none is ever code. */
static void put_word(tl_buffer *line, const char *word) {
    bool is_plain = *word;
    for (const char *at = word; *at; at++)
        is_plain &= tl_is_letter(*at) || tl_is_digit(*at) || strchr("_./:=,+@%-", *at);
    tl_put_string(line, line->size ? " " : "");
    tl_put_string(line, is_plain ? "" : "'");
    for (const char *at = word; *at; at++)
        tl_put(line, *at == '\'' ? TL_TEXT("'\\''") : (tl_text){at, 1});
    tl_put_string(line, is_plain ? "" : "'");
}

static void put_stage(tl_buffer *line, const char *const *words) {
    tl_put_string(line, line->size ? " |" : "");
    for (; *words; words++)
        put_word(line, *words);
}

static void put_option(tl_buffer *line, const char *name, const char *value) {
    tl_put_format(line, " --%s", name);
    if (value)
        put_word(line, value);
}

static void put_given(tl_buffer *line, const tl_given_options *options) {
    TL_EACH(given, *options)
        if (!tl_fits_any(tl_text_of(given->name), placed_options, tl_text_is))
            put_option(line, given->name, given->value);
}

static void put_tree_stages(tl_buffer *line, tl_report_job *job, tl_words traces) {
    const tl_report_settings *report = &job->perf.report;
    put_stage(line, TL_LIST("tl-parse", report->frames ? "--frames" : NULL));
    put_given(line, &job->parse_options);
    TL_EACH(trace, traces)
        put_word(line, (*trace)[0] == '-' && (*trace)[1]
                           ? tl_arena_format(&job->arena, "./%s", *trace).data
                           : *trace);
    put_stage(line, TL_LIST("tl-tree", "--serving"));
    if (report->load.tree.capture)
        put_option(line, "capture", report->load.tree.capture);
    put_given(line, &job->tree_options);
    if (report->load.tree.pseudo_ops)
        put_option(line, "pseudo-ops", NULL);
    if (report->filter.partial)
        put_option(line, "partial", NULL);
    /* Other layouts, a diff and a user's filter may all read what launches nothing. */
    if (job->has_usual_layouts && !job->filter && !report->comparison)
        put_option(line, "lean", NULL);
    if (job->filter) {
        put_stage(line, TL_LIST(job->filter));
        put_stage(line, TL_LIST("tl-tree"));
    }
}

bool tl_print_pipeline(tl_report_job *job, tl_words traces, tl_error *error) {
    tl_report_settings *report = &job->perf.report;
    tl_output output = {0};
    if (tl_report_settings_complete(report, error) && tl_output_open(&output, NULL, error)) {
        tl_buffer *line = &output.buffer;
        put_tree_stages(line, job, traces);
        put_stage(line, TL_LIST("tl-perf", report->frames ? "--frames" : NULL));
        TL_EACH(name, job->perf.layout_names)
            put_option(line, "layout", *name);
        if (report->load.tree.capture)
            put_option(line, "capture", report->load.tree.capture);
        if (report->load.tree.pseudo_ops)
            put_option(line, "pseudo-ops", NULL);
        put_given(line, &job->perf.given);
        put_stage(line, job->form->command);
        put_word(line, report->filter.output);
        if (!job->quiet) {
            put_option(line, "pass", NULL);
            put_stage(line, TL_LIST("tl-show", "--summary"));
        }
        tl_put_char(line, '\n');
    }
    return tl_output_close(&output, error);
}
