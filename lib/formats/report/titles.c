#include "formats/report/titles.h"

/* Titles are listed without a statistic's suffix. */
struct tl_title_family {
    const char *const *marks; /* titles that only this family has */
    const char *const *others;
};

static const tl_title_family families[] = {
    {TL_LIST("item"), TL_LIST("value", "count", "time ms", "remedy", "rank")},
    {TL_LIST("time ms per gpu", "ms per token", "us per layer", "short_name_grouped"),
     TL_LIST("name", "type", "count", "time ms", "percent", "Kernel name")},
    {TL_LIST("Total Time (ns)", "Total runtime (ms)", "Total count", "Instances"),
     TL_LIST("Name", "Category", "GPU ID", "GridXYZ", "Time", "Total Time", "Avg (ns)", "Avg",
             "Med", "Min", "Max", "StdDev")},
    {TL_LIST("time ms"), TL_LIST("type", "name", "percent", "is_recompute", "gpu_pid", "rank")},
    {TL_LIST("total_direct_kernel_time", "total_direct_kernel_time_ms", "operation_count",
             "Kernel Time (µs)", "Kernel duration (µs)", "Total Kernel Time (ms)",
             "Total Kernel Time (µs)"),
     TL_LIST("name", "Count", "Category", "Categories", "op category", "rank", "gpu_pid",
             "is_recompute", "process_name", "process_label", "thread_name", "UID", "ex_UID",
             "Percentage (%)", "Cumulative Percentage (%)", "total_subtree_kernel_time",
             "total_subtree_kernel_time_ms", "Mean Kernel Time (µs)", "Median Kernel Time (µs)",
             "Std Kernel Time (µs)", "Min Kernel Time (µs)", "Max Kernel Time (µs)", "Input Dims",
             "Input type", "Input Strides", "Concrete Inputs", "kernel_names",
             "kernel_details_summary", "kernel_details__summarize_kernel_stats",
             "trunc_kernel_details", "Kernel name", "Kernel stream", "Parent op category",
             "Parent cpu_op", "Percent of kernels time (%)", "Percent of total time (%)", "GFLOPS",
             "Data Moved (MB)", "FLOPS/Byte", "TB/s", "TFLOPS/s", "Compute Spec",
             "Roofline Time (µs)", "Roofline Bound", "Pct Roofline", "perf_params",
             "has_perf_model", "duration_us", "total_duration_us", "mean_duration_us",
             "std_duration_us", "param: bias", "param: stride_A", "param: stride_B",
             "param: dtype_A_B", "param: transpose")},
};

static const char *const suffixes[] = {"",     "_sum", "_mean",  "_median", "_std",
                                       "_min", "_max", "_count", "_first",  NULL};

static char fold(char c) {
    return (char)(c == '_' ? ' ' : tl_lower(c));
}

bool tl_is_title(tl_text text, const char *title) {
    size_t at = 0;
    while (at < text.size && title[at] && fold(text.data[at]) == fold(title[at]))
        at++;
    return at == text.size && !title[at];
}

static const char *find_title(tl_text text, const char *const *list) {
    while (*list && !tl_is_title(text, *list))
        list++;
    return *list;
}

/* The item of `stems` that makes the title with `*suffix`; or NULL. */
static const char *find_stem(tl_text title, const char *const *stems, const char **suffix) {
    for (; *stems; stems++) {
        size_t size = strlen(*stems);
        if (tl_is_title(tl_text_first(title, size), *stems) &&
            (*suffix = find_title(tl_text_after(title, size), suffixes)))
            return *stems;
    }
    return NULL;
}

const tl_title_family *tl_title_family_of(tl_text title) {
    const char *suffix;
    for (size_t i = 0; i < TL_COUNT_OF(families); i++)
        if (find_stem(title, families[i].marks, &suffix))
            return &families[i];
    return NULL;
}

void tl_respell_title(const tl_title_family *family, tl_buffer *title) {
    if (!family)
        return;
    /* A parameter's own case matters: models have both n and N. */
    tl_text parameter = TL_TEXT("param: ");
    if (tl_text_is_any_case(tl_text_first(tl_buffer_text(title), parameter.size), parameter.data))
        memcpy(title->data, parameter.data, parameter.size);
    const char *suffix;
    const char *stem = find_stem(tl_buffer_text(title), family->marks, &suffix);
    if (!stem)
        stem = find_stem(tl_buffer_text(title), family->others, &suffix);
    if (stem) {
        title->size = 0;
        tl_put_format(title, "%s%s", stem, suffix);
    }
}
