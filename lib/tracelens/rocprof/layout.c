/* The sheets of TraceLens's rocprof report. */
#include "report/layout.h"

#include "tracelens/rocprof/kernels.h"
#include "tree/names.h"

static const tl_name_category categories[] = {
    {"COMM", .test = tl_is_comm_kernel},
    {"GEMM", TL_LIST("gemm", "matmul", "cijk")},
    {"Elementwise", TL_LIST("elementwise")},
    {"Reduction", TL_LIST("reduce", "sum")},
    {"Convolution", TL_LIST("conv")},
    {"Normalization", TL_LIST("norm")},
    {"Attention", TL_LIST("flash", "attn", "fmha")},
    {"Memory", TL_LIST("copy", "memcpy")},
    {"Other"},
};

#define AT(member) offsetof(tl_kernel_settings, member)

static const tl_option options[] = {
    {"disable-kernel-summary", 0, TL_OPTION_FLAG, AT(no_summary), NULL,
     "leave out both kernel_summary sheets"},
    {"topk-kernels", 0, TL_OPTION_COUNT, AT(top_details), "N", "keep N rows of kernel_details"},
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
    .name = "rocprof",
    .title = "With --layout rocprof",
    .options = options,
    .defaults = &tl_kernel_defaults,
    .settings_size = sizeof tl_kernel_defaults,
    .write = write_sheets,
};
