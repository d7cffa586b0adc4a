#include "render/views.h"

#include "render/spell.h"

/* These tell rows apart that would otherwise look alike. */
static const char *const *const leading = TL_LIST("source", "rank", "gpu_pid", "is_recompute");

static const char *const *const dull =
    TL_LIST("total_*_kernel_time*", "Input type_first", "process_*", "thread_name*", "*UID*",
            "*kernel_details*", "*duration_us*", "*Strides*", "*stride*");

/* The first row applies whose pattern fits the sheet's name and whose marker fits a title. Columns
 * are patterns too, and may be missing. */
static const struct {
    const char *sheet, *marker;
    const char *const *columns;
} views[] = {
    {"*", "*__*_diff",
     TL_LIST("name", "type", "op category", "Kernel name", "*ms__*", "*_sum__*", "*::time ms",
             "*::*direct_kernel_time_ms", "*::Kernel duration*_sum", "param: ?", "Input Dims",
             "*__*_diff", "*__*_pct")},
    {"traces", "top categories",
     TL_LIST("path", "gpu", "time ms", "category (%)", "idle (%)", "exposed comm (%)",
             "top categories")},
    {"best", "times seen", TL_LIST("name", "Input Dims", "TFLOPS/s", "TB/s", "gpu", "path")},
    {"diff_stats*", "cpu_op_name",
     TL_LIST("name", "cpu_op_name", "kernel_time", "kernel_time_sum", "operation_count",
             "Input Dims")},
    {"phase_summary", "phase",
     TL_LIST("phase", "steps", "tokens", "GPU time (ms)", TL_SHARE_COLUMN, "GPU time per *")},
    {"steps", "host_us",
     TL_LIST("step", "time_us", "computation_us", "exposed_*", "idle_us", "slow", "slow_part",
             "host_us")},
    {"idle_sites", "site", TL_LIST("site", "time_us", "host_wait (%)", "gaps")},
    {"syncs", "root_op", TL_LIST("site", "host_us", "count", "awaited", "call", "root_op")},
    {"modules", "Pct Parent",
     TL_LIST("name", "depth", "GPU Time", "Backward GPU Time", "Pct Parent",
             "Non-nn.Module GPU Time")},
    {"*_only_*", "*::*",
     TL_LIST("name", "*::*direct*_sum", "*::Kernel*_sum", "*::*_count", "param: ?", "Input Dims")},
    {"*", "GFLOPS_first",
     TL_LIST("name", "param: ?", "param: H_Q", "param: N_*", "param: d_h_qk", "param: *shape",
             "param: shape_in?", "Kernel Time (µs)_sum", "name_count", "TFLOPS/s_mean", "TB/s_mean",
             "Pct Roofline_mean", "overlap_pct_mean", "param: dtype*", "FLOPS/Byte_first")},
    {"unified_perf_summary*", "name",
     TL_LIST("name", "Kernel Time (µs)_sum", TL_SHARE_COLUMN, "operation_count", "TFLOPS/s_mean",
             "TB/s_mean", "Pct Roofline_mean", "overlap_pct_mean", "Input Dims", "op category",
             "Roofline Bound", "Input type")},
    {"*unique_args*", "name",
     TL_LIST("name", "total_direct_kernel_time_sum", TL_SHARE_COLUMN, "operation_count",
             "total_direct_kernel_time_mean", "overlap_pct_mean", "Input Dims", "op category",
             "Input type")},
    {"*summary*", "total_direct_kernel_time_ms",
     TL_LIST("name", "op category", "total_direct_kernel_time_ms", TL_SHARE_COLUMN,
             TL_RUNNING_SHARE_COLUMN, "Count", "Categories", "time ms per gpu")},
    {"kernel_summary", "Kernel name",
     TL_LIST("Kernel name", "Kernel duration (µs)_sum", "Percent of kernels time (%)",
             "Kernel duration (µs)_count", "Kernel duration (µs)_mean", "Parent cpu_op",
             "Kernel stream")},
    {"kernel_summary", "Total Kernel Time (ms)",
     TL_LIST("name", "Total Kernel Time (ms)", TL_SHARE_COLUMN, "Count", "Mean Kernel Time (µs)",
             "Category")},
    {"*", "Total Time (ns)",
     TL_LIST("Name", "Total Time", "Time %", "Instances", "Avg", "Min", "Max")},
    {"*", "KAvg_ns", TL_LIST("Kernel Name", "API Name", "Count", "?Avg_ns", "DevId")},
    {"short_kernels_summary", "*",
     TL_LIST("Kernel name", "name", "Short Kernel *", "Parent cpu_op", "Input dims")},
    {"*", "GPU_kernel_launch_latency",
     TL_LIST("name", "total_direct_kernel_time", "op category", "pid", "Input Dims")},
    {"*", "dur_sum",
     TL_LIST("Collective name", "dur_sum", "operation_count", "dur_mean", "In msg size (MB)_first",
             "dtype", "Group size", "Process Group Name", "dur_min", "dur_max")},
    {"nccl_summary_implicit_sync", "*",
     TL_LIST("Collective name", "Total comm latency (ms)", "count", "Full msg size (MB)",
             "comm_latency_mean", "bus bw (GB/s)_mean", "skew in start time_mean", "Group size",
             "dtype")},
    {"nccl_summary_all2allv", "*",
     TL_LIST("Process Group Name", "Total wall_time (ms)", "count", "total data * (MB)_mean",
             "throughput (GB/s)_mean", "size_imbalance_mean", "skew in start time_mean", "dtype")},
    {"nccl_*", "collective_id",
     TL_LIST("collective_id", "Collective name", "Full msg size (MB)", "total data * (MB)",
             "comm_latency", "wall_time (us)", "dur", "skew in start time", "bus bw (GB/s)",
             "throughput (GB/s)", "size_imbalance", "In msg size (MB)", "Group size", "dtype")},
};

/* At each place in a title, the first row that fits applies. */
static const struct {
    const char *part, *short_part;
} abbreviations[] = {
    {TL_RUNNING_SHARE_COLUMN, "cumul. %"},
    {TL_SHARE_COLUMN, "%"},
    {"Percent of kernels time (%)", "%"},
    {"Percent of total time (%)", "% of total"},
    {"total_direct_kernel_time_ms", "time ms"},
    {"total_direct_kernel_time_sum", "time µs"},
    {"total_direct_kernel_time_mean", "mean µs"},
    {"total_direct_kernel_time", "µs"},
    {"total_subtree_kernel_time", "subtree"},
    {"Total Kernel Time (ms)", "time ms"},
    {"Mean Kernel Time (µs)", "mean µs"},
    {"Kernel Time (µs)_sum", "time µs"},
    {"Kernel Time (µs)_mean", "mean µs"},
    {"Kernel duration (µs)_sum", "time µs"},
    {"Kernel duration (µs)_mean", "mean µs"},
    {"Kernel duration (µs)_count", "count"},
    {"Short Kernel duration (µs) sum", "time µs"},
    {"Short Kernel duration (µs) mean", "mean µs"},
    {"Short Kernel duration (µs) percent of total time", "% of total"},
    {"Short Kernel count", "count"},
    {"operation_count", "count"},
    {"name_count", "count"},
    {"TFLOPS/s_mean", "TFLOPS/s"},
    {"TB/s_mean", "TB/s"},
    {"Pct Roofline_mean", "% roof"},
    {"overlap_pct_mean", "overlap"},
    {"GPU time per step (ms)", "ms/step"},
    {"GPU time per token (µs)", "µs/token"},
    {"GPU time (ms)", "time ms"},
    {"computation_us", "compute µs"},
    {"exposed_comm_us", "comm µs"},
    {"exposed_memcpy_us", "copies µs"},
    {"Backward GPU Time", "backward"},
    {"Non-nn.Module GPU Time", "non-module"},
    {"op category", "category"},
    {"Collective name", "collective"},
    {"Process Group Name", "group"},
    {"Group size", "ranks"},
    {"Total comm latency (ms)", "time ms"},
    {"Total wall_time (ms)", "time ms"},
    {"total data communicated (MB)", "MB"},
    {"comm_latency_mean", "mean µs"},
    {"comm_latency", "latency µs"},
    {"skew in start time_mean", "skew µs"},
    {"skew in start time", "skew µs"},
    {"(GB/s)_mean", "GB/s"},
    {" msg size (MB)", " MB"},
    {"_wait_time_us", " wait µs"},
    {"times_arrived_", ""},
    {"pct_arrived_last", "% last"},
    {"num_collectives", "collectives"},
    {"total_nccl_dur_us", "comm µs"},
    {"param: ", ""},
    {"_first", ""},
    {"__", " "},
};

static bool has_column(const tl_sheet *sheet, const char *pattern) {
    TL_EACH(column, sheet->columns)
        if (tl_text_matches(column->title, pattern))
            return true;
    return false;
}

static void choose(tl_view *view, const tl_sheet *sheet, const char *const *patterns, bool *taken) {
    for (; *patterns; patterns++)
        for (uint32_t column = 0; column < sheet->columns.count; column++)
            if (!taken[column] && tl_text_matches(sheet->columns.items[column].title, *patterns)) {
                taken[column] = true;
                TL_PUSH(view->columns, column);
            }
}

tl_view tl_view_of(const tl_sheet *sheet) {
    tl_view view = {.chosen = sheet->columns.count};
    bool *taken = TL_NEW(bool, sheet->columns.count);
    for (size_t i = 0; i < TL_COUNT_OF(views); i++) {
        if (tl_text_matches(sheet->name, views[i].sheet) && has_column(sheet, views[i].marker)) {
            choose(&view, sheet, leading, taken);
            choose(&view, sheet, views[i].columns, taken);
            view.chosen = view.columns.count;
            break;
        }
    }
    for (uint32_t column = 0; column < sheet->columns.count; column++) {
        if (taken[column] || (view.chosen < sheet->columns.count &&
                              tl_matches_any(sheet->columns.items[column].title, dull)))
            continue;
        taken[column] = true;
        TL_PUSH(view.columns, column);
    }
    view.useful = view.columns.count;
    choose(&view, sheet, TL_LIST("*"), taken);
    free(taken);
    return view;
}

void tl_put_short_title(tl_buffer *buffer, tl_text title) {
    while (title.size) {
        size_t i = 0;
        while (i < TL_COUNT_OF(abbreviations) && !tl_text_starts(title, abbreviations[i].part))
            i++;
        bool found = i < TL_COUNT_OF(abbreviations);
        tl_put(buffer, found ? tl_text_of(abbreviations[i].short_part) : tl_text_first(title, 1));
        title = tl_text_after(title, found ? strlen(abbreviations[i].part) : 1);
    }
}
