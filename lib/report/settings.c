#include "report/settings.h"

#include "stream/choice.h"

#define AT(member) offsetof(tl_report_settings, member)

enum { MOST_HISTOGRAM_BINS = 1000000 };

const tl_report_settings tl_report_defaults = {
    .micro_idle_ns = TL_MISSING,
    .short_kernel_ns = 10000,
    .histogram_bins = 100,
    .top_short_kernels = -1,
    .top_ops = -1,
    .top_roofline_ops = -1,
};

/* The rows without help are TraceLens's spellings of the rows before them. */
const tl_option tl_report_input_options[] = {
    {"gpu", 0, TL_OPTION_STRING, AT(gpu), "NAME",
     "the roofline's GPU: a name from tl-model --list, an arch JSON file, or none (default: the "
     "trace's)"},
    {"gpu-arch-platform", 0, TL_OPTION_STRING, AT(gpu), "NAME", NULL},
    {"gpu-arch-json-path", 0, TL_OPTION_STRING, AT(gpu), "FILE", NULL},
    {"ops", 0, TL_OPTION_CHOICE, AT(op_set), "all|tracelens",
     "model all the ops that tl knows, or keep to TraceLens's ops and sheets"},
    {"frames", 0, TL_OPTION_FLAG, AT(frames), NULL, "keep Python frames in the tree"},
    {"capture", 0, TL_OPTION_STRING, AT(capture), "DIR",
     "for a raw trace: graft these graph captures"},
    {"pseudo-ops", 0, TL_OPTION_FLAG, AT(pseudo_ops), NULL, "for a raw trace: insert pseudo ops"},
    {"enable-pseudo-ops", 0, TL_OPTION_FLAG, AT(pseudo_ops), NULL, NULL},
    {"against", 0, TL_OPTION_STRING, AT(comparison), "FILE", "compare with this second trace"},
    {"comparison-json-path", 0, TL_OPTION_STRING, AT(comparison), "FILE", NULL},
    {"against-capture", 0, TL_OPTION_STRING, AT(comparison_capture), "DIR",
     "the second trace's graph captures"},
    {"include-unlinked-kernels", 0, TL_OPTION_FLAG, AT(unlinked), NULL,
     "count GPU events that have no launch in the timeline and in overlaps"},
    {0},
};

const tl_option tl_report_sheet_options[] = {
    {"micro-idle-thresh-us", 0, TL_OPTION_TIME, AT(micro_idle_ns), "US",
     "split idle time at gaps of this length"},
    {"enable-kernel-summary", 0, TL_OPTION_FLAG, AT(kernel_summary), NULL, "add kernel_summary"},
    {"disable-coll-analysis", 0, TL_OPTION_FLAG, AT(no_collectives), NULL,
     "leave out coll_analysis"},
    {"short-kernel-study", 0, TL_OPTION_FLAG, AT(short_kernels), NULL,
     "add the two sheets on short kernels"},
    {"short-kernel-threshold-us", 0, TL_OPTION_TIME, AT(short_kernel_ns), "US",
     "a kernel below this is short (default: 10)"},
    {"short-kernel-histogram-bins", 0, TL_OPTION_COUNT, AT(histogram_bins), "N",
     "bins of their histogram (default: 100)"},
    {"topk-short-kernels", 0, TL_OPTION_COUNT, AT(top_short_kernels), "N",
     "keep N rows of short_kernels_summary"},
    {"topk-ops", 0, TL_OPTION_COUNT, AT(top_ops), "N", "keep N rows of ops_unique_args"},
    {"topk-roofline-ops", 0, TL_OPTION_COUNT, AT(top_roofline_ops), "N",
     "keep N rows of each roofline sheet"},
    {"group-by-num-kernels", 0, TL_OPTION_FLAG, AT(by_kernel_count), NULL,
     "tell ops apart by how many kernels they launch"},
    {"group-by-parent-module", 0, TL_OPTION_FLAG, AT(by_module), NULL,
     "tell ops apart by their nn.Module; needs frames"},
    {"include-first-occurrence-time", 0, TL_OPTION_FLAG, AT(first_occurrence), NULL,
     "say when each op first ran"},
    {"include-overlap-info", 0, TL_OPTION_FLAG, AT(overlap), NULL,
     "add sheets on which kernels run beside each op"},
    {"include-call-stack", 0, TL_OPTION_FLAG, AT(call_stack), NULL,
     "add each op's call stack; needs frames"},
    {"detect-recompute", 0, TL_OPTION_FLAG, AT(recompute), NULL,
     "tell recomputed ops apart; needs frames"},
    {0},
};

bool tl_report_settings_complete(tl_report_settings *settings, tl_error *error) {
    settings->kernel_summary |= tl_sheet_is_chosen(settings->sheets, "kernel_summary");
    settings->short_kernels |= tl_sheet_is_chosen(settings->sheets, "short_kernel_histogram") ||
                               tl_sheet_is_chosen(settings->sheets, "short_kernels_summary");
    TL_EACH(pattern, settings->sheets)
        settings->overlap |= tl_text_ends(tl_text_of(*pattern), "_overlap");
    settings->frames |= settings->call_stack || settings->recompute || settings->by_module ||
                        settings->capture || settings->comparison_capture;
    if (settings->histogram_bins < 1 || settings->histogram_bins > MOST_HISTOGRAM_BINS)
        return tl_fail_usage(error, "--short-kernel-histogram-bins takes a number from 1 to %d",
                             MOST_HISTOGRAM_BINS);
    return !settings->comparison_capture || settings->comparison ||
           tl_fail_usage(error, "--against-capture needs a second trace; give it with --against");
}
