#include "render/json.h"
#include "table/choice.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Write events or the rows of sheets as JSON, one object a line. A FILE is a stream, a saved\n"
    "report or a raw trace, which gives its events, or with --sheet its report.",
    "  tl-perf trace.json.gz | tl-json | jq 'select(.sheet == \"GEMM\")'\n"
    "  tl-model trace.json.gz | tl-json -o events.json\n",
    .writes = TL_FILE_OBJECTS,
};

static const tl_option options[] = {
    {"facts", 0, TL_OPTION_FLAG, offsetof(tl_json_settings, facts), NULL,
     "also write the warnings, GPUs, steps, metadata and each sheet's titles"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_json_settings settings = {0};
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
        tl_json_lines(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
