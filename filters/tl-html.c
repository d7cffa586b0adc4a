#include "perf/layouts.h"
#include "render/html/html.h"
#include "table/choice.h"

static const tl_command command = {
    "[OPTION]... -o FILE [FILE]...",
    "Write sheets as one web page that works offline: the budget, findings, a timeline, charts,\n"
    "and every sheet.",
    "  tl-perf trace.json.gz | tl-html -o report.html\n"
    "  tl-nccl rank*.json.gz | tl-html --svg charts\n",
    .writes = TL_FILE_PAGE,
    .folder_kind = TL_FOLDER_CHARTS,
};

#define AT(member) offsetof(tl_html_settings, member)

static const tl_option options[] = {
    {"svg", 0, TL_OPTION_STRING, AT(svg_folder), "DIR",
     "write each chart to DIR/CHART.svg; a page too only with -o"},
    {"title", 0, TL_OPTION_STRING, AT(title), "TEXT",
     "the page's heading (default: the trace's name)"},
    {"all", 'a', TL_OPTION_FLAG, AT(all), NULL,
     "keep every row and cell whole, however large the page grows"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_html_settings settings = {.render.layouts = tl_page_layouts};
    const tl_option_group groups[] = {
        {NULL, tl_sheet_options, &settings.render.sheets},
        {NULL, options, &settings},
        {NULL, tl_pass_options, &settings.render},
        {NULL, tl_filter_options, &settings.render.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_html(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
