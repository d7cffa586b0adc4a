#include "render/csv.h"
#include "table/choice.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Write sheets as CSV: all of them into a folder, or one to standard output.",
    "  tl-perf trace.json.gz | tl-csv -d report\n"
    "  tl-csv --sheet ops_summary trace.json.gz\n",
    .writes = TL_FILE_CSV,
    .folder_kind = TL_FOLDER_SHEETS,
};

#define AT(member) offsetof(tl_csv_settings, member)

static const tl_option options[] = {
    {"dir", 'd', TL_OPTION_STRING, AT(folder), "DIR", "write each sheet to DIR/SHEET.csv"},
    {"no-source", 0, TL_OPTION_FLAG, AT(no_source), NULL,
     "leave out DIR/source.csv, on the trace, its GPU, its steps and its warnings"},
    {"source", 0, TL_OPTION_FLAG, AT(source), NULL, NULL},
    {"no-guard", 0, TL_OPTION_FLAG, AT(no_guard), NULL,
     "put no apostrophe before text that starts with = + - @, a tab or a return"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_csv_settings settings = {0};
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
        tl_csv(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
