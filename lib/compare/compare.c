#include "compare/compare.h"

#include "account/summary.h"
#include "compare/comment.h"
#include "compare/tabulate.h"
#include "diff/answer.h"
#include "diff/origin.h"
#include "model/cost.h"

#define SUMMARY "summary"
#define ALL "all"

/* The titles stand for those that tl_tabulate() takes from the reports. */
static const tl_field joined_fields[] = {
    {"KEY", TL_KEY, .help = "what the rows are joined on, such as `name`"},
    {"METRIC__TAG_diff", TL_DIFFERENCE, .help = "a variant's figure less the baseline's"},
    {"METRIC__TAG_pct", TL_CHANGE, .unit = TL_PERCENT,
     .help = "the same in percent of the baseline"},
    {"TAG::TITLE", .help = "a column of one report"},
    {0},
};

const tl_sheet_def *const tl_compare_sheets[] = {
    &(const tl_sheet_def){"SHEET", "A sheet of the reports, side by side.", joined_fields,
                          .even_if_empty = true},
    NULL,
};

typedef struct {
    const tl_compare_settings *settings;
    bool brief; /* for a terminal: only what fits on a screen */
    tl_saved_reports reports;
    tl_figures figures;
    tl_book result;
    tl_sheet *answer; /* in the result; NULL unless the summary is wanted */
    tl_buffer sentence;
} job;

static bool is_named(const job *work, const char *group) {
    TL_EACH(name, work->settings->groups)
        if (strcmp(*name, group) == 0)
            return true;
    return false;
}

static bool is_group(const char *name) {
    for (const tl_recipe *recipe = tl_recipes; recipe->group; recipe++)
        if (strcmp(name, recipe->group) == 0)
            return true;
    return strcmp(name, SUMMARY) == 0 || strcmp(name, ALL) == 0;
}

static bool fail_no_group(const char *name, tl_error *error) {
    tl_buffer groups = {0};
    for (const tl_recipe *recipe = tl_recipes; recipe->group; recipe = tl_next_group(recipe))
        tl_put_format(&groups, ", %s", recipe->group);
    tl_fail_usage(error, "there is no group of sheets '%s'; choose from " SUMMARY "%s and " ALL,
                  name, tl_buffer_string(&groups));
    tl_buffer_free(&groups);
    return false;
}

static bool check_groups(tl_words groups, tl_error *error) {
    TL_EACH(name, groups)
        if (!is_group(*name))
            return fail_no_group(*name, error);
    return true;
}

/* The standard layout has written it already. */
static void write_step_times(tl_report *report, const void *settings) {
    (void)settings;
    if (!(report->writer.features & TL_WITH_SUMMARY))
        tl_writer_add(&report->writer, &tl_step_times_def,
                      tl_step_times_def.make(&tl_step_times_def,
                                             &(tl_summary){report->account, &report->costs}));
}

static bool read_reports(job *work, tl_words variants, tl_error *error) {
    static const tl_layout step_times = {"step_times", .write = write_step_times};
    const tl_compare_settings *settings = work->settings;
    const tl_layout *const *layout =
        tl_find_layout(settings->known_layouts, settings->layout, error);
    tl_report_settings report = tl_report_defaults();
    report.kernel_summary = true;
    report.op_set = settings->op_set;
    report.account = settings->account;
    report.filter.partial = settings->filter.partial;
    if (settings->baselines.count && !variants.count)
        return tl_fail_usage(error, "give a run to compare with the baselines");
    tl_words files = {0};
    TL_EACH(file, settings->baselines)
        TL_PUSH(files, *file);
    TL_EACH(file, variants)
        TL_PUSH(files, *file);
    work->reports.baseline_count = TL_MAX(settings->baselines.count, 1);
    if (layout)
        tl_saved_reports_read(&work->reports, files, settings->names, settings->steps, &report,
                              (const tl_layout *const[]){*layout, &step_times, NULL}, error);
    TL_RELEASE(files);
    return !error->failed;
}

/* The sheets of the first variant have plain names, and those of the others end in their tags. */
static const char *name_for(job *work, const char *sheet, size_t variant) {
    return variant == work->reports.baseline_count
               ? sheet
               : tl_arena_format(&work->reports.arena, "%s_%s", sheet,
                                 work->reports.items[variant].tag)
                     .data;
}

static void summarize(job *work, size_t variant) {
    tl_run_change change = tl_change_to(&work->figures, &work->reports, variant);
    if (change.total.time_ns[0] && change.total.time_ns[1]) {
        tl_say_change(work->answer, &change);
        tl_say_ops(work->answer, &change);
        tl_book_add(&work->result,
                    tl_change_waterfall(&change, name_for(work, TL_WATERFALL, variant)));
    }
    int64_t top = work->settings->top < 0 && work->brief ? TL_BRIEF_OPS : work->settings->top;
    tl_sheet *ops = tl_change_ops(&change, name_for(work, TL_CHANGED_OPS, variant), top);
    if (ops->row_count)
        tl_book_add(&work->result, ops);
    else
        tl_sheet_free(ops);
    tl_run_change_free(&change);
}

/* The first report that lacks the recipe's sheet, or NULL. */
static const tl_saved_report *find_lacking(const job *work, const tl_recipe *recipe) {
    TL_EACH(report, work->reports)
        if (!tl_recipe_sheet(recipe, report))
            return report;
    return NULL;
}

/* Follows the recipes of the group that begins with `first`. Returns how many of them fit every
 * report, whether or not the group is wanted. */
static size_t compare_group(job *work, const tl_recipe *first, bool wanted, tl_error *error) {
    const tl_recipe *end = tl_next_group(first);
    size_t comparable = 0;
    bool named = is_named(work, first->group);
    const tl_saved_report *blamed = work->reports.items; /* NULL once a sheet is compared */
    for (const tl_recipe *recipe = first; recipe < end; recipe++) {
        const tl_saved_report *lacking = find_lacking(work, recipe);
        if (lacking == work->reports.items)
            continue;
        blamed = blamed ? lacking : NULL;
        comparable += !lacking;
        if (!lacking || (named && recipe->rules->style == TL_JOIN_SPLIT)) {
            if (wanted || named)
                tl_tabulate(recipe, &work->reports, &work->result, error);
        } else if (wanted && work->answer) {
            tl_put_format(&work->sentence, "%s is left out, since %s lacks it.", recipe->sheet,
                          lacking->tag);
            tl_add_sentence(work->answer, &work->sentence);
        }
    }
    if (named && blamed && first->rules->style < TL_JOIN_SPLIT)
        tl_fail(error,
                "%s: it has no sheet %s with the columns to compare; make the report with that "
                "sheet, or ask for all, which passes over what is missing",
                blamed->file, first->group);
    return comparable;
}

static bool make_sheets(job *work, tl_error *error) {
    bool usual = !work->settings->groups.count;
    if (usual || is_named(work, SUMMARY)) {
        work->answer = tl_sheet_new(TL_TEXT(TL_ANSWER));
        tl_book_add(&work->result, work->answer);
        for (size_t variant = work->reports.baseline_count; variant < work->reports.count;
             variant++)
            summarize(work, variant);
        if (work->figures.stepless && work->answer->row_count)
            tl_put_format(&work->sentence,
                          "These are whole runs, since %s does not say how many steps it has; "
                          "give --steps for each.",
                          work->figures.stepless->tag);
        tl_add_sentence(work->answer, &work->sentence);
    }
    size_t comparable = 0;
    bool all = (usual && !work->brief) || is_named(work, ALL);
    for (const tl_recipe *recipe = tl_recipes; recipe->group; recipe = tl_next_group(recipe))
        comparable += compare_group(work, recipe, all, error);
    if (!comparable && !work->figures.is_steady)
        return tl_fail(error,
                       "%s: it shares no sheet with the other reports, such as gpu_timeline or "
                       "ops_summary; give performance reports or traces",
                       work->reports.items[0].file);
    if (work->answer && !work->answer->row_count) {
        tl_put_string(&work->sentence, "Without gpu_timeline there is no total time to compare.");
        tl_add_sentence(work->answer, &work->sentence);
    }
    if (!work->result.sheets.count)
        return tl_fail(error, "the reports share no sheet of the groups that were asked for");
    return !error->failed;
}

static bool write_sheets(job *work, tl_error *error) {
    tl_buffer origins = {0};
    TL_EACH(report, work->reports)
        tl_put_origin(&origins, &report->book.facts, report->tag);
    tl_facts_add_lines(&work->result.facts, tl_buffer_text(&origins));
    tl_buffer_free(&origins);
    tl_output output = {0};
    if (make_sheets(work, error) &&
        tl_output_open_sheets(&output, work->settings->filter.output, error)) {
        tl_writer writer = {.output = &output, .error = error, .top = -1};
        tl_writer_begin(&writer, 0, &work->result.facts);
        TL_EACH(sheet, work->result.sheets)
            tl_writer_add(&writer, tl_compare_sheets[0], *sheet);
        work->result.sheets.count = 0; /* the writer has freed them */
        tl_writer_end(&writer);
    }
    return tl_output_close(&output, error);
}

/* `verdict` is NULL if there are no rules. */
static bool write_result(job *work, const tl_verdict *verdict, tl_error *error) {
    const char *path = work->settings->filter.output;
    if (work->settings->groups.count || tl_file_type_of(path)->bit != TL_FILE_MARKDOWN)
        return write_sheets(work, error);
    tl_output output = {0};
    if (tl_output_open(&output, path, error))
        tl_put_comment(&output.buffer, &work->reports, &work->figures, verdict);
    return tl_output_close(&output, error);
}

/* The verdicts take standard output, so the rest is written only if -o names a file. It is written
 * whatever they are, so that no earlier result is taken for this one. */
static void run_gate(job *work, const tl_gate_rules *rules, tl_error *error) {
    const char *path = work->settings->filter.output;
    tl_verdict verdict = tl_gate_check(rules, &work->reports, &work->figures);
    tl_output output = {0};
    if (tl_output_open(&output, NULL, error) && path && strcmp(path, "-") != 0)
        write_result(work, &verdict, error);
    tl_put(&output.buffer, tl_buffer_text(&verdict.lines));
    if (tl_output_close(&output, error) && verdict.refusal.failed)
        *error = verdict.refusal;
    else if (verdict.breaches)
        tl_stop(error, TL_EXIT_GATE);
    tl_buffer_free(&verdict.lines);
}

bool tl_compare(tl_words files, const tl_compare_settings *settings, tl_error *error) {
    job work = {.settings = settings};
    work.brief = !settings->groups.count && tl_output_is_terminal(settings->filter.output);
    if (!settings->rules.count)
        tl_expect_sheets(settings->filter.output);
    tl_gate_rules rules = {0};
    bool needs_figures =
        settings->rules.count || !settings->groups.count || is_named(&work, SUMMARY);
    if (check_groups(settings->groups, error) && tl_gate_parse(settings->rules, &rules, error) &&
        read_reports(&work, files, error) &&
        (!needs_figures || tl_read_figures(&work.figures, &work.reports, error))) {
        if (rules.count)
            run_gate(&work, &rules, error);
        else
            write_result(&work, NULL, error);
    }
    tl_figures_free(&work.figures);
    TL_RELEASE(rules);
    tl_book_free(&work.result);
    tl_saved_reports_free(&work.reports);
    tl_buffer_free(&work.sentence);
    return !error->failed;
}
