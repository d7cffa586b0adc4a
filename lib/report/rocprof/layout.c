/* The sheets of TraceLens's rocprof report. */
#include "report/layout.h"

#include "report/rocprof/kernels.h"
#include "tree/names.h"

static const tl_name_category categories[] = {
    {"COMM", .test = tl_is_comm_kernel},
    {"GEMM", "gemm matmul cijk"},
    {"Elementwise", "elementwise"},
    {"Reduction", "reduce sum"},
    {"Convolution", "conv"},
    {"Normalization", "norm"},
    {"Attention", "flash attn fmha"},
    {"Memory", "copy memcpy"},
    {"Other"},
};

static const tl_kernel_settings defaults = {.top_details = -1};

static const tl_option options[] = {
    {"disable-kernel-summary", 0, TL_OPTION_FLAG, offsetof(tl_kernel_settings, no_summary), NULL,
     "leave out both kernel_summary sheets"},
    {"kernel-details", 0, TL_OPTION_FLAG, offsetof(tl_kernel_settings, details), NULL,
     "add kernel_details, with a row for each dispatch"},
    {"topk-kernels", 0, TL_OPTION_COUNT, offsetof(tl_kernel_settings, top_details), "N",
     "keep N rows of kernel_details"},
    {0},
};

static void write_sheets(tl_report *report, const void *settings) {
    tl_kernel_table table;
    tl_kernel_table_open(&table, report, (tl_classifier){categories});
    tl_add_whole_timeline(&table);
    tl_add_kernel_sheets(&table, settings, tl_report_add_even_if_empty);
    tl_kernel_table_close(&table);
}

const tl_layout tl_layout_rocprof = {
    "rocprof", "With --layout rocprof", options, &defaults, sizeof defaults, .write = write_sheets,
};
