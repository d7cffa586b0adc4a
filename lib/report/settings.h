/* The options of the performance report. Their texts are those of argv. */
#ifndef TL_REPORT_SETTINGS_H
#define TL_REPORT_SETTINGS_H

#include "account/load.h"
#include "model/simulator.h"
#include "model/workload.h"

typedef struct {
    tl_words sheets; /* the only ones to write; none means the usual ones */
    const char *gpu;
    int op_set; /* a tl_op_set */
    const char *comparison, *comparison_capture;
    tl_load_settings load;
    tl_account_settings account;
    tl_workload_settings workload;
    bool frames;
    bool unlinked, no_collectives, kernel_summary, short_kernels, kernel_details, notes;
    bool by_kernel_count, by_module, first_occurrence, overlap, call_stack, recompute;
    int64_t micro_idle_ns; /* TL_MISSING for no such rows */
    int64_t short_kernel_ns, histogram_bins;
    int64_t top_short_kernels, top_ops, top_roofline_ops; /* -1 for all */
    tl_simulator_settings simulator;
    tl_filter_settings filter;
} tl_report_settings;

tl_report_settings tl_report_defaults(void);

/* The options about the input and the models, which any program that builds on the report takes. */
extern const tl_option tl_report_input_options[];

/* Turns on what the chosen sheets need, and checks that the options agree. */
bool tl_report_settings_complete(tl_report_settings *settings, tl_error *error);

#endif
