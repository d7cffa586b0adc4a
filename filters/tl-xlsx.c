#include "render/request.h"
#include "render/xlsx/xlsx.h"

static const tl_command command = {
    "[OPTION]... -o FILE [FILE]...",
    "Write sheets as an Excel workbook, with charts and a last sheet on the source.",
    "  tl-parse trace.json.gz | tl-tree | tl-perf | tl-xlsx -o report.xlsx\n"
    "  tl-xlsx --pass -o report.xlsx trace.json.gz | tl-show --summary\n",
};

static const tl_option options[] = {
    {"plain", 0, TL_OPTION_FLAG, offsetof(tl_xlsx_settings, plain), NULL,
     "write only the cells: no formats, charts or source sheet"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_error error = {0};
    tl_xlsx_settings settings = {0};
    tl_render_request request = {0};
    tl_book book = {0};
    const tl_option_group groups[] = {
        {NULL, tl_filter_options, &request.filter},
        {NULL, tl_sheet_options, &request.sheets},
        {NULL, tl_render_pass_options, &request},
        {NULL, options, &settings},
        {0},
    };
    if (tl_options_parse(&command, groups, argv, &request.files, &error) &&
        tl_render_avoid_terminal(&request, "report.xlsx", &error) &&
        tl_render_read(&request, tl_render_has_file(&request), &book, &error) &&
        tl_xlsx_write(&book, &settings, request.filter.output, &error))
        tl_render_pass(&request, &book, &error);
    tl_book_free(&book);
    tl_render_request_free(&request);
    return tl_exit_status(&error);
}
