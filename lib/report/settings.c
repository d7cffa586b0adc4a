#include "report/settings.h"

#include "table/choice.h"

#define AT(member) offsetof(tl_report_settings, member)

enum { MOST_HISTOGRAM_BINS = 1000000 };

tl_report_settings tl_report_defaults(void) {
    return (tl_report_settings){
        .load = tl_load_defaults(false),
        .micro_idle_ns = TL_MISSING,
        .short_kernel_ns = 10000,
        .histogram_bins = 100,
        .top_short_kernels = -1,
        .top_ops = -1,
        .top_roofline_ops = -1,
    };
}

/* The rows without help are TraceLens's spellings of the rows before them. */
const tl_option tl_report_input_options[] = {
    {"gpu", 0, TL_OPTION_STRING, AT(gpu), "NAME",
     "the roofline's GPU: a name from tl-model --list, an arch JSON file, or none (default: the "
     "trace's)"},
    {"gpu-arch-platform", 0, TL_OPTION_STRING, AT(gpu), "NAME", NULL},
    {"gpu-arch-json-path", 0, TL_OPTION_STRING, AT(gpu), "FILE", NULL},
    TL_OPS_OPTION(AT(op_set)),
    TL_ACCOUNT_OPTIONS(AT(account)),
    {"model-flops", 0, TL_OPTION_NUMBER, AT(workload.flops), "N",
     "the FLOPs of one GPU in a step, for the MFU"},
    TL_WORKLOAD_OPTIONS(AT(workload)),
    {"frames", 0, TL_OPTION_FLAG, AT(frames), NULL, "keep Python frames in the tree"},
    {"capture", 0, TL_OPTION_STRING, AT(load.tree.capture), "DIR",
     "for a raw trace: graft these graph captures"},
    {"pseudo-ops", 0, TL_OPTION_FLAG, AT(load.tree.pseudo_ops), NULL,
     "for a raw trace: insert pseudo ops"},
    {"enable-pseudo-ops", 0, TL_OPTION_FLAG, AT(load.tree.pseudo_ops), NULL, NULL},
    {"against", 0, TL_OPTION_STRING, AT(comparison), "FILE", "compare with this second trace"},
    {"comparison-json-path", 0, TL_OPTION_STRING, AT(comparison), "FILE", NULL},
    {"against-capture", 0, TL_OPTION_STRING, AT(comparison_capture), "DIR",
     "the second trace's graph captures"},
    {"include-unlinked-kernels", 0, TL_OPTION_FLAG, AT(unlinked), NULL,
     "let GPU events that have no launch widen gpu_timeline, and count in overlaps"},
    {0},
};

bool tl_report_settings_complete(tl_report_settings *settings, tl_error *error) {
    settings->kernel_summary |= tl_sheet_is_chosen(settings->sheets, "kernel_summary");
    settings->short_kernels |= tl_sheet_is_chosen(settings->sheets, "short_kernel_histogram") ||
                               tl_sheet_is_chosen(settings->sheets, "short_kernels_summary");
    TL_EACH(pattern, settings->sheets)
        settings->overlap |= tl_text_ends(tl_text_of(*pattern), "_overlap");
    settings->frames |= settings->call_stack || settings->recompute || settings->by_module ||
                        settings->load.tree.capture || settings->comparison_capture;
    settings->load.parse.frames = settings->frames;
    settings->load.parse.partial = settings->filter.partial;
    if (settings->histogram_bins < 1 || settings->histogram_bins > MOST_HISTOGRAM_BINS)
        return tl_fail_usage(error, "--short-kernel-histogram-bins takes a number from 1 to %d",
                             MOST_HISTOGRAM_BINS);
    return !settings->comparison_capture || settings->comparison ||
           tl_fail_usage(error, "--against-capture needs a second trace; give it with --against");
}
