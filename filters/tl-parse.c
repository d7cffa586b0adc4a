#include "formats/parse.h"

static const tl_command command = {
    "[OPTION]... [TRACE]...",
    "Turn profiler traces into a stream of events, one a line. The format is known by content:\n"
    "PyTorch JSON, JAX XPlane, rocprofv3 (JSON, CSV, rocpd), Perfetto or Nsight Systems SQLite,\n"
    "plain, gzip or zstd. A saved report (.xlsx, or a folder of CSV) becomes a stream of sheets.",
    "  tl-parse trace.json.gz | tl-tree | tl-perf | tl-xlsx -o report.xlsx\n"
    "  tl-parse trace.json.gz | awk -F'\\t' '$1==\"kernel\" {t[$9]+=$8} END {for (k in t) print "
    "t[k], k}'",
    .writes = TL_FILE_EVENTS,
};

typedef struct {
    tl_parse_settings parse;
    tl_words only;
    const char *output;
    bool list;
} command_line;

#define AT(member) offsetof(command_line, member)

static const tl_option options[] = {
    {"frames", 0, TL_OPTION_FLAG, AT(parse.frames), NULL, "keep Python frames"},
    {"memory", 0, TL_OPTION_FLAG, AT(parse.memory), NULL, "keep allocations and frees"},
    {"raw", 0, TL_OPTION_FLAG, AT(parse.raw), NULL,
     "keep every event, each with its JSON in the tag raw"},
    {"all-metadata", 0, TL_OPTION_FLAG, AT(parse.all_metadata), NULL,
     "keep all metadata, which may hold a job's command line and access tokens"},
    {"only", 0, TL_OPTION_LIST, AT(only), "KIND",
     "keep only events of these kinds, such as op,kernel; may be repeated"},
    {"rank", 0, TL_OPTION_COUNT, AT(parse.rank), "N", "give every event this rank"},
    {"default-rank", 0, TL_OPTION_COUNT, AT(parse.default_rank), "N",
     "count from N for traces whose content and name give no rank"},
    {"strict", 0, TL_OPTION_FLAG, AT(parse.strict), NULL,
     "fail on any damage instead of repairing it"},
    {"threads", 0, TL_OPTION_COUNT, AT(parse.threads), "N",
     "use at most N threads (default: one for each CPU)"},
    {"list", 0, TL_OPTION_FLAG, AT(list), NULL,
     "only list the traces that would be read, with their ranks"},
    TL_OUTPUT_OPTION(AT(output)),
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    command_line settings = {.parse.rank = -1};
    const tl_option_group groups[] = {
        {NULL, options, &settings},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error)) {
        if (settings.list)
            tl_list_traces(files, &settings.parse, settings.output, &error);
        else
            tl_parse(files, settings.parse, settings.only, settings.output, &error);
    }
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
