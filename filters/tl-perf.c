#include "report/perf.h"
#include "stream/choice.h"

static const tl_command command = {
    "[OPTION]... [FILE]...",
    "Make the performance sheets: where GPU time goes, by category, op and shape, and how far\n"
    "each op is from the roofline. A FILE is a stream of events or a raw trace.",
    "  tl-parse trace.json.gz | tl-tree | tl-perf | tl-xlsx -o report.xlsx\n"
    "  tl-perf --sheet GEMM trace.json.gz",
    .writes = TL_FILE_SHEETS,
};

#define AT(member) offsetof(tl_perf_settings, member)

static const tl_option options[] = {
    {"layout", 0, TL_OPTION_LIST, AT(layout_names), "NAME",
     "make this set of sheets; may be repeated (default: standard)"},
    {"micro-idle-thresh-us", 0, TL_OPTION_TIME, AT(report.micro_idle_ns), "US",
     "split idle time at gaps of this length"},
    {"enable-kernel-summary", 0, TL_OPTION_FLAG, AT(report.kernel_summary), NULL,
     "add kernel_summary"},
    {"disable-coll-analysis", 0, TL_OPTION_FLAG, AT(report.no_collectives), NULL,
     "leave out coll_analysis"},
    {"short-kernel-study", 0, TL_OPTION_FLAG, AT(report.short_kernels), NULL,
     "add the two sheets on short kernels"},
    {"short-kernel-threshold-us", 0, TL_OPTION_TIME, AT(report.short_kernel_ns), "US",
     "a kernel below this is short (default: 10)"},
    {"short-kernel-histogram-bins", 0, TL_OPTION_COUNT, AT(report.histogram_bins), "N",
     "bins of their histogram (default: 100)"},
    {"topk-short-kernels", 0, TL_OPTION_COUNT, AT(report.top_short_kernels), "N",
     "keep N rows of short_kernels_summary"},
    {"topk-ops", 0, TL_OPTION_COUNT, AT(report.top_ops), "N", "keep N rows of ops_unique_args"},
    {"topk-roofline-ops", 0, TL_OPTION_COUNT, AT(report.top_roofline_ops), "N",
     "keep N rows of each roofline sheet"},
    {"group-by-num-kernels", 0, TL_OPTION_FLAG, AT(report.by_kernel_count), NULL,
     "tell ops apart by how many kernels they launch"},
    {"group-by-parent-module", 0, TL_OPTION_FLAG, AT(report.by_module), NULL,
     "tell ops apart by their nn.Module; needs frames"},
    {"include-first-occurrence-time", 0, TL_OPTION_FLAG, AT(report.first_occurrence), NULL,
     "say when each op first ran"},
    {"include-overlap-info", 0, TL_OPTION_FLAG, AT(report.overlap), NULL,
     "add sheets on which kernels run beside each op"},
    {"include-call-stack", 0, TL_OPTION_FLAG, AT(report.call_stack), NULL,
     "add each op's call stack; needs frames"},
    {"detect-recompute", 0, TL_OPTION_FLAG, AT(report.recompute), NULL,
     "tell recomputed ops apart; needs frames"},
    {"kernel-details", 0, TL_OPTION_FLAG, AT(report.kernel_details), NULL,
     "with --layout rocprof or genesis: add kernel_details, with a row for each dispatch"},
    {"notes", 0, TL_OPTION_FLAG, AT(report.notes), NULL,
     "with --layout genesis or hip-activity: add the sheets of a Markdown summary"},
    {0},
};

int main(int argc, char **argv) {
    (void)argc;
    tl_perf_settings settings = tl_perf_settings_new();
    const tl_option_group common_groups[] = {
        {"Sheets", tl_sheet_options, &settings.report.sheets},
        {NULL, options, &settings},
        {"Input and models", tl_report_input_options, &settings.report},
        {NULL, tl_simulator_options, &settings.report.simulator},
        {"General", tl_filter_options, &settings.report.filter},
        {0},
    };
    const tl_option_group *groups = tl_perf_option_groups(&settings, common_groups);
    tl_words files = {0};
    tl_error error = {0};
    if (tl_options_parse(&command, groups, argv, &files, &error))
        tl_perf(files, &settings, &error);
    tl_options_release(groups, &files);
    tl_perf_settings_free(&settings);
    return tl_exit_status(&error);
}
