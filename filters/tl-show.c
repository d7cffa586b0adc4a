#include "render/request.h"
#include "render/terminal/show.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Show sheets as tables that fit the terminal, with the top rows and the columns that\n"
    "matter most first.",
    "  tl-show --summary trace.json.gz\n"
    "  tl-perf trace.json.gz | tl-show --sheet GEMM --top 20\n",
};

static const tl_option options[] = {
    {"top", 0, TL_OPTION_COUNT, offsetof(tl_show_settings, top), "N",
     "show N rows of each sheet (default 10; 50 of a lone sheet)"},
    {"all", 0, TL_OPTION_FLAG, offsetof(tl_show_settings, all), NULL,
     "show every row and column, and cut nothing"},
    {"summary", 0, TL_OPTION_FLAG, offsetof(tl_show_settings, summary), NULL,
     "show only a summary, on one screen"},
    {"markdown", 0, TL_OPTION_FLAG, offsetof(tl_show_settings, markdown), NULL,
     "write every sheet as Markdown"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_error error = {0};
    tl_show_settings settings = {.top = -1};
    tl_render_request request = {0};
    tl_book book = {0};
    const tl_option_group groups[] = {
        {NULL, tl_sheet_options, &request.sheets},
        {NULL, options, &settings},
        {NULL, tl_render_pass_options, &request},
        {NULL, tl_filter_options, &request.filter},
        {0},
    };
    if (tl_options_parse(&command, groups, argv, &request.files, &error) &&
        tl_render_read(&request, tl_render_has_file(&request), &book, &error) &&
        tl_show(&book, &settings, request.filter.output, &error))
        tl_render_pass(&request, &book, &error);
    tl_book_free(&book);
    tl_render_request_free(&request);
    return tl_exit_status(&error);
}
