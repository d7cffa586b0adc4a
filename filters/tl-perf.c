#include "perf/perf.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Make the performance sheets: where GPU time goes, by category, op and shape, and how far\n"
    "each op is from the roofline. A FILE is a stream of events or a raw trace.",
    "  tl-parse trace.json.gz | tl-tree | tl-perf | tl-xlsx -o report.xlsx\n"
    "  tl-perf --sheet GEMM trace.json.gz",
    .writes = TL_FILE_SHEETS,
};

static const tl_option rank_options[] = {
    {"rank", 0, TL_OPTION_COUNT, offsetof(tl_parse_settings, rank), "N",
     "give a raw trace this rank"},
    {"default-rank", 0, TL_OPTION_COUNT, offsetof(tl_parse_settings, default_rank), "N",
     "count from N for traces whose content and name give no rank"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_perf_settings settings = tl_perf_settings_new();
    const tl_option_group own_groups[] = {{"General", tl_filter_options, &settings.report.filter},
                                          {NULL, rank_options, &settings.report.load.parse},
                                          {0}};
    const tl_option_group *groups = tl_perf_option_groups(&settings, own_groups);
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_perf(files, &settings, &error);
    tl_options_release(groups, &files);
    tl_perf_settings_free(&settings);
    return tl_exit_status(&error);
}
