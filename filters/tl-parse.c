#include "formats/source.h"

static const tl_command command = {
    "[OPTION]... [TRACE]...",
    "Turn profiler traces into a stream of events, one a line. The format is known by content:\n"
    "PyTorch JSON, JAX XPlane, rocprofv3 (JSON, CSV, rocpd), Perfetto or Nsight Systems SQLite,\n"
    "plain, gzip or zstd. A saved report (.xlsx, or a folder of CSV) becomes a stream of sheets.",
    "  tl-parse trace.json.gz | tl-tree | tl-perf | tl-xlsx -o report.xlsx\n"
    "  tl-parse trace.json.gz | awk -F'\\t' '$1==\"kernel\" {t[$9]+=$8} END {for (k in t) print "
    "t[k], k}'",
};

typedef struct {
    tl_parse_settings parse;
    tl_words only;
    const char *output;
} settings;

static const tl_option options[] = {
    {"frames", 0, TL_OPTION_FLAG, offsetof(settings, parse.frames), NULL, "keep Python frames"},
    {"memory", 0, TL_OPTION_FLAG, offsetof(settings, parse.memory), NULL,
     "keep allocations and frees"},
    {"raw", 0, TL_OPTION_FLAG, offsetof(settings, parse.raw), NULL,
     "keep every element, each with its JSON in the tag raw"},
    {"only", 0, TL_OPTION_LIST, offsetof(settings, only), "KIND",
     "keep only events of this kind, such as kernel; may be repeated"},
    {"rank", 0, TL_OPTION_COUNT, offsetof(settings, parse.rank), "N", "give every event this rank"},
    {"default-rank", 0, TL_OPTION_COUNT, offsetof(settings, parse.default_rank), "N",
     "count from N for traces whose content and name give no rank"},
    {"strict", 0, TL_OPTION_FLAG, offsetof(settings, parse.strict), NULL,
     "fail on any damage instead of repairing it"},
    {"threads", 0, TL_OPTION_COUNT, offsetof(settings, parse.threads), "N",
     "use at most N threads (default: the CPUs allowed)"},
    {"output", 'o', TL_OPTION_STRING, offsetof(settings, output), "FILE",
     "write to FILE, replacing it only on success"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    settings chosen = {.parse.rank = -1};
    const tl_option_group groups[] = {{NULL, options, &chosen}, {0}};
    tl_words files = {0};
    tl_output output = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error) &&
        tl_parse_kinds(chosen.only, &chosen.parse.only, &error) &&
        tl_output_open(&output, chosen.output, &error))
        tl_parse_files(files, &chosen.parse, &output, &error);
    tl_output_close(&output, &error);
    TL_RELEASE(chosen.only);
    TL_RELEASE(files);
    return tl_exit_status(&error);
}
