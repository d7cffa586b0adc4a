/* The sheets of TraceLens's rocprof report. */
#include "report/layout.h"

#include "report/sheets.h"
#include "tracelens/rocprof/kernels.h"

static const tl_name_category categories[] = {
    {"COMM", .is_communication = true},
    {"GEMM", TL_LIST("gemm", "matmul", "cijk")},
    {"Elementwise", TL_LIST("elementwise")},
    {"Reduction", TL_LIST("reduce", "sum")},
    {"Convolution", TL_LIST("conv")},
    {"Normalization", TL_LIST("norm")},
    {"Attention", TL_LIST("flash", "attn", "fmha")},
    {"Memory", TL_LIST("copy", "memcpy")},
    {"Other"},
};

typedef struct {
    bool no_summary;
    int64_t top_details;
} rocprof_settings;

static const rocprof_settings defaults = {.top_details = -1};

#define AT(member) offsetof(rocprof_settings, member)

static const tl_option options[] = {
    {"disable-kernel-summary", 0, TL_OPTION_FLAG, AT(no_summary), NULL,
     "leave out both kernel_summary sheets"},
    {"topk-kernels", 0, TL_OPTION_COUNT, AT(top_details), "N", "keep N rows of kernel_details"},
    {0},
};

/* clang-format off */
static const tl_sheet_def *const sheets[] = {
    &(const tl_sheet_def){"gpu_timeline", "Where the time of the run goes.", tl_time_part_fields, tl_rocprof_timeline},
    &tl_rocprof_summary_sheet, &tl_rocprof_category_sheet, &tl_rocprof_details_sheet,
    &tl_rocprof_short_sheet, &tl_rocprof_histogram_sheet, NULL,
};
/* clang-format on */

static bool prepare(void *own, tl_report_plan *plan, tl_error *error) {
    (void)own;
    (void)error;
    tl_rocprof_kernels_plan(plan);
    return true;
}

static void write_sheets(tl_report *report, const void *own) {
    const rocprof_settings *settings = own;
    tl_rocprof_kernels all = tl_rocprof_kernels_read(report, (tl_classifier){categories});
    all.top_details = settings->top_details;
    tl_write_event_sheets(&all.table, sheets,
                          (settings->no_summary ? 0 : TL_WITH_KERNEL_SUMMARY) |
                              (report->settings->kernel_details ? TL_WITH_KERNEL_DETAILS : 0));
    tl_rocprof_kernels_free(&all);
}

const tl_layout tl_layout_rocprof = {
    .name = "rocprof",
    .title = "With --layout rocprof",
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .sheets = sheets,
    .prepare = prepare,
    .write = write_sheets,
};
