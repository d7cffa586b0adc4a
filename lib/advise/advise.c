#include "advise/advise.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "advise/forms.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/task.h"
#include "formats/operands.h"
#include "report/layout.h"
#include "whatif/ranks.h"
#include "whatif/whatif.h"

enum { USUAL_FINDINGS = 8 };

const tl_sheet_def *const tl_advise_sheets[] = {&tl_findings_def, &tl_difference_def, NULL};

typedef enum { AS_SHEETS, AS_TEXT, AS_MARKDOWN, AS_JSON, AS_FOLDER } form;

static const unsigned file_types[AS_FOLDER + 1] = {
    [AS_SHEETS] = TL_FILE_SHEETS,
    [AS_TEXT] = TL_FILE_TEXT,
    [AS_MARKDOWN] = TL_FILE_MARKDOWN,
    [AS_JSON] = TL_FILE_JSON,
};

/* Sheets go to the report's output; text, Markdown and JSON go to these. */
typedef struct {
    const tl_advise_settings *settings;
    form form;
    tl_screen *screen;
    tl_buffer *page, *json;
    tl_job_gain ranks;
} job;

static bool choose_form(const tl_advise_settings *settings, form *chosen, tl_error *error) {
    const char *path = settings->report.filter.output;
    unsigned promised = tl_file_type_of(path)->bit;
    if (settings->text + settings->markdown + settings->json + settings->sheets +
            !!settings->folder >
        1)
        return tl_fail_usage(error,
                             "give just one of --text, --markdown, --json, --sheets and --dir");
    if (settings->folder && path)
        return tl_fail_usage(error, "--dir and --output exclude each other; give one of them");
    const struct {
        bool holds;
        form form;
    } choices[] = {
        {settings->folder != NULL, AS_FOLDER},
        {settings->text, AS_TEXT},
        {settings->markdown, AS_MARKDOWN},
        {settings->json, AS_JSON},
        {settings->sheets, AS_SHEETS},
        {promised == TL_FILE_MARKDOWN, AS_MARKDOWN},
        {promised == TL_FILE_JSON, AS_JSON},
        {promised & TL_FILE_SHEETS, AS_SHEETS},
        {settings->all || promised == TL_FILE_TEXT || tl_output_is_terminal(path), AS_TEXT},
        {true, AS_SHEETS},
    };
    size_t first = 0;
    while (!choices[first].holds)
        first++;
    *chosen = choices[first].form;
    return tl_check_suffix(path, file_types[*chosen], error);
}

static bool prepare(void *context, tl_report_plan *plan, tl_error *error) {
    const job *work = context;
    (void)error;
    /* As tl-report does, so that the two give the same findings. */
    plan->settings->load.tree.serving = plan->settings->load.relink = true;
    plan->settings->frames = !work->settings->no_frames;
    tl_plan_findings(plan);
    return true;
}

static size_t screen_height(const tl_advise_settings *settings) {
    struct winsize size;
    bool limited = !settings->all && tl_output_is_terminal(settings->report.filter.output) &&
                   ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row;
    return limited ? size.ws_row : SIZE_MAX;
}

static void write_sheets(tl_advice *advice, int64_t top) {
    tl_report *report = advice->seen.report;
    tl_put_advice_warnings(&report->output->buffer, advice);
    tl_sheet_def findings = tl_findings_def;
    findings.even_if_empty = findings.ranked = true;
    report->writer.top = top;
    tl_writer_run(&report->writer, (const tl_sheet_def *[]){&findings, &tl_difference_def, NULL},
                  advice);
}

/* The trace's warnings are on standard error already, so a terminal needs only the advice's. */
static tl_facts gather_warnings(tl_advice *advice, bool with_traces) {
    tl_facts warnings = {0};
    tl_buffer lines = {0};
    tl_put_advice_warnings(&lines, advice);
    tl_facts_add_lines(&warnings, tl_buffer_text(&lines));
    TL_EACH(fact, advice->seen.trace->facts)
        if (with_traces && fact->kind == TL_FACT_WARNING)
            tl_facts_add(&warnings, fact->line);
    tl_buffer_free(&lines);
    return warnings;
}

static void write_forms(const job *work, tl_advice *advice) {
    const tl_advise_settings *settings = work->settings;
    tl_facts warnings = gather_warnings(advice, work->form != AS_TEXT || settings->all);
    size_t usual = settings->all ? SIZE_MAX : USUAL_FINDINGS;
    if (work->form == AS_TEXT)
        tl_show_advice(work->screen, advice, &warnings,
                       settings->top < 0 ? usual : (size_t)settings->top, screen_height(settings));
    if (work->form == AS_MARKDOWN || work->form == AS_FOLDER) {
        tl_put_string(work->page, work->page->size ? "\n" : "");
        tl_put_analysis(work->page, advice, &warnings);
    }
    if (work->form == AS_JSON || work->form == AS_FOLDER)
        tl_put_advice_json(work->json, advice, &warnings);
    tl_facts_free(&warnings);
}

typedef struct {
    tl_account *account;
    tl_causes *causes;
} search;

static void find_causes(void *context, tl_error *error) {
    search *self = context;
    (void)error;
    self->causes = tl_causes_add(NULL, self->account);
}

/* The causes are found beside the evidence. */
static void write_source(tl_report *report, const void *context) {
    const job *work = context;
    tl_advice advice;
    search found = {report->account};
    tl_task searching = {find_causes, &found};
    tl_host_of(report->account);
    if (report->trace->nodes.count >= TL_WORTH_A_THREAD &&
        tl_may_use_threads(report->settings->load.parse.threads))
        tl_task_start(&searching);
    tl_evidence seen = tl_evidence_of(report);
    tl_task_finish(&searching, &(tl_error){0});
    tl_causes *causes = tl_settle_linked(found.causes);
    tl_advice_open(&advice, seen, causes, work->ranks);
    if (work->form == AS_SHEETS)
        write_sheets(&advice, work->settings->top);
    else if (!report->error->failed)
        write_forms(work, &advice);
    tl_advice_close(&advice);
    tl_causes_close(causes);
}

/* A rank cannot tell waiting from transfer, so a job's files are first simulated together. A pipe
 * cannot be read twice. What fails here fails again, and is reported then. */
static tl_job_gain simulate_job(tl_words files, const tl_report_settings *settings) {
    tl_job_gain ranks = {files};
    tl_operands operands = {0};
    tl_error ignored = {0};
    bool are_files = tl_expand_operands(files, &operands, &ignored) && operands.count > 1;
    TL_EACH(operand, operands)
        are_files &= strcmp(operand->path, "-") != 0 && tl_is_file(operand->path);
    tl_operands_free(&operands);
    const char *scale = tl_free_communication;
    tl_whatif_settings change = {
        {&scale, 1}, .account = settings->account, .filter = settings->filter};
    tl_prediction step = {0};
    ranks.rank_count = are_files ? tl_predict_job(files, &change, &step) : 0;
    ranks.gain = tl_gain_percent(step);
    return ranks;
}

static bool run(tl_words files, tl_advise_settings *settings, job *work, tl_error *error) {
    static const tl_layout layout = {"advice", .prepare = prepare, .write = write_source};
    const tl_layout_use layouts[] = {{&layout, work}, {0}};
    tl_output output = {0};
    work->ranks = simulate_job(files, &settings->report);
    const char *path = work->form == AS_SHEETS ? settings->report.filter.output : "/dev/null";
    if (tl_output_open_sheets(&output, path, error))
        tl_report_run(files, &settings->report, layouts, &output, error);
    return tl_output_close(&output, error);
}

static void write_folder(const char *path, const job *work, tl_error *error) {
    const struct {
        const char *name;
        const tl_buffer *content;
    } files[] = {{"analysis.md", work->page}, {"analysis.json", work->json}};
    tl_folder folder = {0};
    tl_folder_open(&folder, path, TL_FOLDER_ADVICE, error);
    for (size_t i = 0; i < TL_COUNT_OF(files) && !error->failed; i++) {
        tl_output output = {0};
        if (tl_folder_begin_file(&folder, tl_text_of(files[i].name), "", &output, error))
            tl_put(&output.buffer, tl_buffer_text(files[i].content));
        tl_folder_end_file(&folder, &output, error);
    }
    tl_folder_close(&folder, error);
}

bool tl_advise(tl_words files, tl_advise_settings *settings, tl_error *error) {
    tl_screen screen = {0};
    tl_buffer page = {0};
    tl_buffer json = {0};
    job work = {settings, .screen = &screen, .page = &page, .json = &json};
    if (!choose_form(settings, &work.form, error))
        return false;
    if (work.form == AS_SHEETS) {
        run(files, settings, &work, error);
    } else if (work.form == AS_FOLDER) {
        if (run(files, settings, &work, error))
            write_folder(settings->folder, &work, error);
    } else {
        work.page = work.json = &screen.output.buffer;
        if (tl_screen_open(&screen, settings->report.filter.output, error))
            run(files, settings, &work, error);
        tl_screen_close(&screen, error);
    }
    tl_buffer_free(&page);
    tl_buffer_free(&json);
    return !error->failed;
}
