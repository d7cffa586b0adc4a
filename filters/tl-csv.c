#include "render/csv.h"
#include "render/request.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Write sheets as CSV: all of them into a folder, or one to standard output.",
    "  tl-perf trace.json.gz | tl-csv -d report\n"
    "  tl-csv --sheet ops_summary trace.json.gz\n",
};

static const tl_option options[] = {
    {"dir", 'd', TL_OPTION_STRING, offsetof(tl_csv_settings, folder), "DIR",
     "write each sheet to DIR/SHEET.csv"},
    {"source", 0, TL_OPTION_FLAG, offsetof(tl_csv_settings, source), NULL,
     "also write DIR/source.csv, on the trace, its GPU and its warnings"},
    {"no-guard", 0, TL_OPTION_FLAG, offsetof(tl_csv_settings, no_guard), NULL,
     "put no apostrophe before text that starts with = + - or @"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_error error = {0};
    tl_csv_settings settings = {0};
    tl_render_request request = {0};
    tl_book book = {0};
    const tl_option_group groups[] = {
        {NULL, options, &settings},
        {NULL, tl_sheet_options, &request.sheets},
        {NULL, tl_render_pass_options, &request},
        {NULL, tl_filter_options, &request.filter},
        {0},
    };
    if (tl_options_parse(&command, groups, argv, &request.files, &error) &&
        tl_render_read(&request, settings.folder || tl_render_has_file(&request), &book, &error) &&
        tl_csv_write(&book, &settings, request.filter.output, &error))
        tl_render_pass(&request, &book, &error);
    tl_book_free(&book);
    tl_render_request_free(&request);
    return tl_exit_status(&error);
}
