#include "render/xlsx/xlsx.h"
#include "table/choice.h"

static const tl_command command = {
    "[OPTION]... -o FILE [FILE]...",
    "Write sheets as an Excel workbook, with an overview, charts and a last sheet on the source.",
    "  tl-parse trace.json.gz | tl-tree | tl-perf | tl-xlsx -o report.xlsx\n"
    "  tl-xlsx --pass -o report.xlsx trace.json.gz | tl-show --summary\n",
    .writes = TL_FILE_WORKBOOK,
};

#define AT(member) offsetof(tl_xlsx_settings, member)

static const tl_option options[] = {
    {"plain", 0, TL_OPTION_FLAG, AT(plain), NULL,
     "write only the cells: no formats, charts or source sheet"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_xlsx_settings settings = {0};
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
        tl_xlsx(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
