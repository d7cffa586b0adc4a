#include "path/path.h"
#include "table/choice.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Say why the GPU waits: the causes of idle time and their sites in the code, steps, syncs,\n"
    "copies, launches, the critical path, and memory. A FILE is a stream of events or a raw trace.",
    "  tl-path trace.json.gz\n"
    "  tl-path --sheet idle_sites --top 5 trace.json.gz\n"
    "  tl-path --step 1014 --sheet critical_path_events trace.json.gz",
    .writes = TL_FILE_SHEETS,
};

#define AT(member) offsetof(tl_path_settings, member)

static const tl_option options[] = {
    {"top", 0, TL_OPTION_COUNT, AT(top), "N", "keep N rows of each ranked sheet"},
    {"step", 0, TL_OPTION_LIST, AT(steps), "N",
     "find the critical path of these steps: 7, 7-9 or 7,9; may be repeated"},
    {"range", 0, TL_OPTION_LIST, AT(ranges), "PATTERN",
     "find the critical path of each annotation of this name; may be repeated"},
    {"no-frames", 0, TL_OPTION_FLAG, AT(no_frames), NULL,
     "name sites by annotation and op, not by Python frame"},
    TL_ACCOUNT_OPTIONS(AT(account)),
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_path_settings settings = {.top = -1};
    const tl_option_group groups[] = {
        {NULL, tl_sheet_options, &settings.sheets},
        {NULL, options, &settings},
        {NULL, tl_filter_options, &settings.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_path(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
