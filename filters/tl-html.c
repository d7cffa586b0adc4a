#include "render/html/html.h"
#include "render/request.h"

static const tl_command command = {
    "[OPTION]... -o FILE [FILE]...",
    "Write sheets as one web page that works offline: a summary, charts, and every sheet,\n"
    "sortable and searchable.",
    "  tl-perf trace.json.gz | tl-html -o report.html\n"
    "  tl-nccl rank*.json.gz | tl-html --svg charts\n",
};

static const tl_option options[] = {
    {"svg", 0, TL_OPTION_STRING, offsetof(tl_html_settings, svg_folder), "DIR",
     "write each chart to DIR/CHART.svg; a page too only with -o"},
    {"title", 0, TL_OPTION_STRING, offsetof(tl_html_settings, title), "TEXT",
     "the page's heading (default: the trace's name)"},
    {"all", 0, TL_OPTION_FLAG, offsetof(tl_html_settings, all), NULL,
     "keep every row and cell whole, however large the page grows"},
    {0},
};

static const char *const layouts[] = {"standard", "phases", "findings", "pictures", NULL};

int main(int argc, char **argv) {
    (void)argc;
    tl_error error = {0};
    tl_html_settings settings = {0};
    tl_render_request request = {.layouts = layouts};
    tl_book book = {0};
    const tl_option_group groups[] = {
        {NULL, tl_filter_options, &request.filter},
        {NULL, options, &settings},
        {NULL, tl_sheet_options, &request.sheets},
        {NULL, tl_render_pass_options, &request},
        {0},
    };
    bool parsed = tl_options_parse(&command, groups, argv, &request.files, &error);
    bool only_charts = settings.svg_folder && !request.filter.output;
    if (parsed && (only_charts || tl_render_avoid_terminal(&request, "report.html", &error)) &&
        tl_render_read(&request, only_charts || tl_render_has_file(&request), &book, &error) &&
        tl_html_write(&book, &settings, request.filter.output, &error))
        tl_render_pass(&request, &book, &error);
    tl_book_free(&book);
    tl_render_request_free(&request);
    return tl_exit_status(&error);
}
