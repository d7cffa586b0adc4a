#include "account/sum.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Add up GPU time by any labels. The rows, with idle time, add up to the time on the clock.\n"
    "A FILE is a stream of events or a raw trace of any format.",
    "  tl-sum trace.json.gz\n"
    "  tl-sum --by phase,work --per-step trace.json.gz\n"
    "  tl-select --step 3 trace.json.gz | tl-sum --by range --depth 2",
    .writes = TL_FILE_SHEETS,
};

#define AT(member) offsetof(tl_sum_settings, member)

static const tl_option options[] = {
    {"by", 0, TL_OPTION_LIST, AT(keys), "KEY,...",
     "any of class, work, category, step, phase, range, module, layer, op, kernel, stream, gpu, "
     "rank, collective, group, rule and wait (default: work)"},
    {"per-step", 0, TL_OPTION_FLAG, AT(per_step), NULL, "give the mean of the steady steps"},
    {"gpu-only", 0, TL_OPTION_FLAG, AT(gpu_only), NULL,
     "for a raw trace: skip the host's events, which is faster but gives no FLOPs"},
    {"depth", 0, TL_OPTION_COUNT, AT(depth), "N", "keep only the N outermost ranges"},
    {"top", 0, TL_OPTION_COUNT, AT(top), "N", "keep only the first N rows"},
    {"capture", 0, TL_OPTION_STRING, AT(load.tree.capture), "DIR",
     "for a raw trace: graft these graph captures"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_sum_settings settings = {.top = -1, .load = tl_load_defaults(false)};
    const tl_option_group groups[] = {
        {NULL, options, &settings},
        {NULL, tl_account_options, &settings.account},
        {"Figures without shapes", tl_workload_options, &settings.workload},
        {"General", tl_filter_options, &settings.filter},
        {0},
    };
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_sum_run(files, &settings, &error);
    tl_options_release(groups, &files);
    return tl_exit_status(&error);
}
