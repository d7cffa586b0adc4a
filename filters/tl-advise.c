#include "advise/advise.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Say what to change first. Each finding has its simulated gain in step time, a best case, and\n"
    "the tl-whatif command that gives that figure. A FILE is a stream of events or a raw trace.",
    "  tl-advise trace.json.gz\n"
    "  tl-advise -o analysis.md trace.json.gz\n"
    "  tl-advise --json --against target.json.gz trace.json.gz | jq .findings[0]",
    .writes = TL_FILE_SHEETS,
    .folder_kind = TL_FOLDER_ADVICE,
};

#define AT(member) offsetof(tl_advise_settings, member)

static const tl_option options[] = {
    {"text", 0, TL_OPTION_FLAG, AT(text), NULL, "write a ranked list (default at a terminal)"},
    {"sheets", 0, TL_OPTION_FLAG, AT(sheets), NULL, "write sheets (default in a pipe)"},
    {"markdown", 0, TL_OPTION_FLAG, AT(markdown), NULL, "write analysis.md (default for -o *.md)"},
    {"json", 0, TL_OPTION_FLAG, AT(json), NULL, "write JSON (default for -o *.json)"},
    {"dir", 'd', TL_OPTION_STRING, AT(folder), "DIR",
     "write analysis.md and analysis.json into DIR"},
    {"top", 0, TL_OPTION_COUNT, AT(top), "N",
     "list N findings (default: 8); keep N rows of the sheet"},
    {"all", 'a', TL_OPTION_FLAG, AT(all), NULL, "list every finding, with its evidence"},
    {"no-frames", 0, TL_OPTION_FLAG, AT(no_frames), NULL,
     "do not read Python frames: faster, but with coarser sites"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_advise_settings settings = {.top = -1, .report = tl_report_defaults()};
    const tl_option_group groups[] = {
        {"Output", options, &settings},
        {"Input and models", tl_report_input_options, &settings.report},
        {"General", tl_filter_options, &settings.report.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_advise(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
