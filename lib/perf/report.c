#include "perf/report.h"

#include <unistd.h>

#include "perf/layouts.h"
#include "perf/pipeline.h"
#include "perf/user_filter.h"
#include "render/csv.h"
#include "render/html/html.h"
#include "render/json.h"
#include "render/terminal/show.h"
#include "render/xlsx/xlsx.h"
#include "stream/warning.h"

static const char *const trace_suffixes[] = {".gz", ".zst",    ".zip", ".json",   ".trace",
                                             ".pt", ".tl",     ".pb",  ".xplane", ".pftrace",
                                             ".db", ".sqlite", ".csv", NULL};

static tl_render_settings from_book(tl_book *book, const char *path) {
    return (tl_render_settings){.filter = {path}, .book = book};
}

static bool write_workbook(tl_book *book, const char *path, tl_error *error) {
    return tl_xlsx((tl_words){0}, &(tl_xlsx_settings){.render = from_book(book, path)}, error);
}

static bool write_page(tl_book *book, const char *path, tl_error *error) {
    return tl_html((tl_words){0}, &(tl_html_settings){.render = from_book(book, path)}, error);
}

static bool write_markdown(tl_book *book, const char *path, tl_error *error) {
    return tl_show((tl_words){0},
                   &(tl_show_settings){-1, .markdown = true, .render = from_book(book, path)},
                   error);
}

static bool write_json(tl_book *book, const char *path, tl_error *error) {
    return tl_json_lines((tl_words){0}, &(tl_json_settings){.render = from_book(book, path)},
                         error);
}

static bool write_folder(tl_book *book, const char *path, tl_error *error) {
    return tl_csv((tl_words){0}, &(tl_csv_settings){path, .render = from_book(book, NULL)}, error);
}

static const tl_report_form forms[] = {
    {TL_FILE_WORKBOOK, TL_LIST("tl-xlsx", "-o"), write_workbook},
    {TL_FILE_PAGE, TL_LIST("tl-html", "-o"), write_page},
    {TL_FILE_MARKDOWN, TL_LIST("tl-show", "--markdown", "-o"), write_markdown},
    {TL_FILE_JSON, TL_LIST("tl-json", "-o"), write_json},
    {TL_FILE_JSON_LINES, TL_LIST("tl-json", "-o"), write_json},
    {0, TL_LIST("tl-csv", "-d"), write_folder},
};

static const char *usual_output(const char *trace, tl_arena *arena) {
    tl_text name = tl_shared_name(tl_text_of(trace));
    bool is_pattern = strpbrk(trace, "*?[") && access(trace, F_OK) != 0;
    if (is_pattern || !name.size || tl_text_is(name, ".") || tl_text_is(name, ".."))
        name = TL_TEXT("job");
    for (size_t before = 0; before != name.size;) {
        before = name.size;
        for (const char *const *suffix = trace_suffixes; *suffix; suffix++)
            name = name.size > strlen(*suffix) ? tl_text_without(name, *suffix) : name;
    }
    return tl_arena_format(arena, "%.*s_report.xlsx",
                           TL_SPELL(tl_text_is(name, "-") ? TL_TEXT("trace") : name))
        .data;
}

static bool choose_form(tl_report_job *job, const char *output, tl_error *error) {
    if (strcmp(output, "-") == 0)
        return tl_fail_usage(
            error, "-o needs the name of a file or folder; for a stream of sheets, use tl-perf");
    for (size_t i = 0; i < TL_COUNT_OF(forms) && !tl_is_gzip_name(output); i++)
        if (forms[i].type == tl_file_type_of(output)->bit)
            job->form = &forms[i];
    return job->form ||
           tl_fail_usage(
               error,
               "%s: a report is NAME.xlsx, NAME.html, NAME.md, NAME.json, or a folder of CSV",
               output);
}

bool tl_report_job_settle(tl_report_job *job, tl_words traces, tl_error *error) {
    tl_report_settings *report = &job->perf.report;
    if (!traces.count)
        return tl_fail_usage(error, "name a trace, or - for standard input");
    if (!report->filter.output)
        report->filter.output = usual_output(traces.items[0], &job->arena);
    /* A pipe does not tell the later stages of a dry run where the trace lay. */
    if (!report->load.tree.capture && traces.count == 1)
        report->load.tree.capture = tl_captures_beside(traces.items[0], &job->arena);
    report->load.parse.are_job = true;
    report->load.tree.serving = report->load.relink = true;
    if (!choose_form(job, report->filter.output, error))
        return false;
    tl_words *names = &job->perf.layout_names;
    job->has_usual_layouts = !names->count;
    if (job->has_usual_layouts)
        for (const tl_layout *const *layout = job->form->type == TL_FILE_PAGE ? tl_page_layouts
                                                                              : tl_summary_layouts;
             *layout; layout++)
            TL_PUSH(*names, (*layout)->name);
    if (job->filter && !strchr(job->filter, '/'))
        job->filter = tl_arena_format(&job->arena, "./%s", job->filter).data;
    return !job->filter || (tl_is_file(job->filter) && access(job->filter, X_OK) == 0) ||
           tl_fail(error, "%s: a filter must be an executable file; see tl-stream(5)", job->filter);
}

static bool make_book(tl_report_job *job, tl_words traces, tl_book *book, tl_error *error) {
    tl_report_settings *report = &job->perf.report;
    if (!job->filter)
        return tl_perf_book(book, traces, &job->perf, error);
    if (!tl_report_settings_complete(report, error))
        return false;
    tl_user_filter filter;
    if (tl_user_filter_start(&filter, job->filter, traces, report->load, error)) {
        /* The filter may have inserted lines, which need their place in the tree and no more. */
        report->load.tree.only_link = true;
        tl_perf_book(book, (tl_words){&filter.result, 1}, &job->perf, &filter.reading_error);
    }
    return tl_user_filter_finish(&filter, error);
}

static bool show_summary(tl_book *book, const char *path, tl_error *error) {
    tl_output output = {0};
    if (tl_show((tl_words){0},
                &(tl_show_settings){-1, .summary = true, .render = from_book(book, NULL)}, error) &&
        tl_output_open(&output, NULL, error)) {
        tl_put_string(&output.buffer, "\nReport: ");
        for (const char *at = path; *at; at++)
            tl_put_char(&output.buffer,
                        (char)((unsigned char)*at < ' ' || *at == '\x7f' ? '?' : *at));
        tl_put_char(&output.buffer, '\n');
    }
    return tl_output_close(&output, error);
}

bool tl_report_job_run(tl_report_job *job, tl_words traces, tl_error *error) {
    const char *path = job->perf.report.filter.output;
    if (job->dry_run)
        return tl_print_pipeline(job, traces, error);
    tl_book book = {0};
    tl_print_warnings(job->quiet); /* else the summary shows them */
    if (make_book(job, traces, &book, error) && job->form->write(&book, path, error) && !job->quiet)
        show_summary(&book, path, error);
    tl_book_free(&book);
    return !error->failed;
}

void tl_report_job_free(tl_report_job *job) {
    tl_perf_settings_free(&job->perf);
    TL_RELEASE(job->parse_options);
    TL_RELEASE(job->tree_options);
    tl_arena_free(&job->arena);
}
