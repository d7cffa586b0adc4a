#include "perf/layouts.h"
#include "render/terminal/show.h"
#include "table/choice.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Show sheets as tables that fit the terminal, with the top rows and the columns that\n"
    "matter most first.",
    "  tl-show --summary trace.json.gz\n"
    "  tl-perf trace.json.gz | tl-show --sheet GEMM --top 20\n",
    .writes = TL_FILE_TEXT | TL_FILE_MARKDOWN,
};

#define AT(member) offsetof(tl_show_settings, member)

static const tl_option options[] = {
    {"top", 0, TL_OPTION_COUNT, AT(top), "N",
     "show N rows of each sheet (default: 10; 50 of a lone sheet)"},
    {"all", 'a', TL_OPTION_FLAG, AT(all), NULL, "show every row and column, and cut nothing"},
    {"summary", 0, TL_OPTION_FLAG, AT(summary), NULL, "show only a summary, on one screen"},
    {"markdown", 0, TL_OPTION_FLAG, AT(markdown), NULL, "write every sheet as Markdown"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_show_settings settings = {.top = -1};
    const tl_option_group groups[] = {
        {NULL, tl_sheet_options, &settings.render.sheets},
        {NULL, options, &settings},
        {NULL, tl_pass_options, &settings.render},
        {NULL, tl_filter_options, &settings.render.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error)) {
        settings.render.layouts = settings.summary ? tl_screen_layouts : NULL;
        tl_show(files, &settings, &error);
    }
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
