#include "comm/nccl.h"
#include "table/choice.h"

static const tl_command command = {
    "[OPTION]... [FILE | DIR | PATTERN]...",
    "Match the collectives of many ranks, and say which rank is late, how much of the time is\n"
    "waiting, and what bandwidth is reached. The input is a trace or a stream for each rank.",
    "  tl-nccl traces/\n"
    "  tl-nccl 'run/**/rank*.json.gz' | tl-xlsx -o collectives.xlsx\n"
    "  cat rank*.tl | tl-nccl --sheet straggler_summary",
    .writes = TL_FILE_SHEETS,
};

#define AT(member) offsetof(tl_nccl_settings, member)

static const tl_option options[] = {
    {"summary", 0, TL_OPTION_FLAG, AT(summary), NULL,
     "leave out the sheets with a row per kernel or collective"},
    {"no-answer", 0, TL_OPTION_FLAG, AT(no_answer), NULL, "leave out the answer in sentences"},
    {"all2allv-heatmap", 0, TL_OPTION_FLAG, AT(heatmap), NULL,
     "add what each rank sends each other in all_to_allv"},
    {"agg-metrics", 0, TL_OPTION_LIST, AT(metrics), "LIST",
     "the statistics of the summaries, also std, var, sum and count (default: " TL_USUAL_METRICS
     "); may be repeated"},
    {"top", 0, TL_OPTION_COUNT, AT(top), "N", "write the first N rows of each sheet"},
    {"recorded-clocks", 0, TL_OPTION_FLAG, AT(recorded_clocks), NULL,
     "keep the times of ranks whose clocks are off"},
    {"align-clocks", 0, TL_OPTION_FLAG, AT(align_clocks), NULL, "correct them (the default)"},
    {"own-args", 0, TL_OPTION_FLAG, AT(own_args), NULL,
     "as TraceLens: only a kernel's own args, and columns for every rank"},
    TL_ACCOUNT_OPTIONS(AT(account)),
    {"by-place", 0, TL_OPTION_FLAG, AT(by_place), NULL,
     "number the ranks in the order given, whatever they say"},
    {"world-size", 0, TL_OPTION_COUNT, AT(world_size), "N",
     "warn if a rank below N is missing (default: from the traces)"},
    {"gpus-per-node", 0, TL_OPTION_COUNT, AT(gpus_per_node), "N",
     "for the node columns (default: by host, else the first rank's devices)"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_nccl_settings settings = {.top = -1, .gpus_per_node = -1};
    const tl_option_group groups[] = {
        {NULL, tl_sheet_options, &settings.sheets},
        {NULL, options, &settings},
        {NULL, tl_filter_options, &settings.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_nccl(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
