#include "table/titles.h"

#define PARAMETER_PREFIX "param: "

enum { SOURCE = 1, JAX = 2, HIP = 4, TIMELINE = 8, OPS = 16 };

typedef struct {
    const char *title; /* a pattern; a statistic's suffix may follow it */
    tl_meaning meaning;
    unsigned families; /* those that spell it this way */
    unsigned marks;    /* the family of a sheet that has it; or 0 */
} known_title;

/* The first row that fits applies. */
static const known_title known[] = {
    /* Names. */
    {"name", {TL_IS_NAME}, JAX | TIMELINE | OPS},
    {"Name", {TL_IS_NAME}, HIP},
    {"type", {TL_IS_NAME}, JAX | TIMELINE},
    {"Kernel name", {TL_IS_NAME}, JAX | OPS},
    {"short_name_grouped", {TL_IS_NAME}, JAX, JAX},
    {"Kernel Name", {TL_IS_NAME}},
    {"Collective name", {TL_IS_NAME}},
    {"phase", {TL_IS_NAME}},
    {"work", {TL_IS_NAME}},
    {"steps_from", {TL_IS_STEP_SOURCE}},
    {"site", {TL_IS_NAME}},
    {"part", {TL_IS_NAME}},
    {"stack", {TL_IS_NAME}},
    {"finding", {TL_IS_NAME}},
    {"op category", {TL_IS_CATEGORY}, OPS},
    {"Category", {TL_IS_CATEGORY}, HIP | OPS},
    {"Categories", {TL_IS_CATEGORY}, OPS},
    {"Parent op category", {TL_IS_CATEGORY}, OPS},
    {"top categories", {TL_IS_CATEGORY}},
    {"Parent cpu_op", {TL_IS_PARENT}, OPS},
    {"cpu_op_name", {TL_IS_PARENT}},
    {"root_op", {TL_IS_PARENT}},
    {"call", {TL_IS_CALL}},
    {"API Name", {TL_IS_CALL}},
    {"awaited", {TL_IS_AWAITED}},
    {"depth", {TL_IS_DEPTH}},
    {"path", {TL_IS_FILE}},

    /* Counts. */
    {"Count", {TL_IS_COUNT, TL_COUNT}, OPS},
    {"count", {TL_IS_COUNT, TL_COUNT}, SOURCE | JAX},
    {"operation_count", {TL_IS_COUNT, TL_COUNT}, OPS, OPS},
    {"Total count", {TL_IS_COUNT, TL_COUNT}, HIP, HIP},
    {"Instances", {TL_IS_COUNT, TL_COUNT}, HIP, HIP},
    {"name_count", {TL_IS_COUNT, TL_COUNT}},
    {"Kernel duration (µs)_count", {TL_IS_COUNT, TL_COUNT}},
    {"Short Kernel count", {TL_IS_COUNT, TL_COUNT}},
    {"steps", {TL_IS_COUNT, TL_COUNT}},
    {"gaps", {TL_IS_COUNT, TL_COUNT}},
    {"calls", {TL_IS_COUNT, TL_COUNT}},
    {"steady_steps", {TL_IS_STEADY}},
    {"tokens", {TL_IS_TOKENS}},

    /* Times. */
    {"time ms", {TL_IS_GPU_TIME, TL_VALUE, TL_MS}, SOURCE | JAX | TIMELINE, TIMELINE},
    {"total_direct_kernel_time", {TL_IS_GPU_TIME, TL_VALUE, TL_US}, OPS, OPS},
    {"total_direct_kernel_time_ms", {TL_IS_GPU_TIME, TL_SUM, TL_MS}, OPS, OPS},
    {"Kernel Time (µs)", {TL_IS_GPU_TIME, TL_VALUE, TL_US}, OPS, OPS},
    {"Kernel duration (µs)", {TL_IS_GPU_TIME, TL_VALUE, TL_US}, OPS, OPS},
    {"Total Kernel Time (ms)", {TL_IS_GPU_TIME, TL_SUM, TL_MS}, OPS, OPS},
    {"Total Kernel Time (µs)", {TL_IS_GPU_TIME, TL_SUM, TL_US}, OPS, OPS},
    {"Mean Kernel Time (µs)", {TL_IS_GPU_TIME, TL_MEAN, TL_US}, OPS},
    {"Median Kernel Time (µs)", {TL_IS_GPU_TIME, TL_MEDIAN, TL_US}, OPS},
    {"Std Kernel Time (µs)", {TL_IS_GPU_TIME, TL_STD, TL_US}, OPS},
    {"Min Kernel Time (µs)", {TL_IS_GPU_TIME, TL_LEAST, TL_US}, OPS},
    {"Max Kernel Time (µs)", {TL_IS_GPU_TIME, TL_GREATEST, TL_US}, OPS},
    {"Total runtime (ms)", {TL_IS_GPU_TIME, TL_SUM, TL_MS}, HIP, HIP},
    {"Total Time (ns)", {TL_IS_GPU_TIME, TL_SUM, TL_NS}, HIP, HIP},
    {"Avg (ns)", {TL_IS_GPU_TIME, TL_MEAN, TL_NS}, HIP},
    {"Min (ns)", {TL_IS_GPU_TIME, TL_LEAST, TL_NS}},
    {"Max (ns)", {TL_IS_GPU_TIME, TL_GREATEST, TL_NS}},
    {"?Avg_ns", {TL_IS_TIME, TL_MEAN, TL_NS}},
    {"Short Kernel duration (µs) sum", {TL_IS_GPU_TIME, TL_SUM, TL_US}},
    {"Short Kernel duration (µs) mean", {TL_IS_GPU_TIME, TL_MEAN, TL_US}},
    {"GPU time (ms)", {TL_IS_GPU_TIME, TL_SUM, TL_MS}},
    {"GPU time per step (ms)", {TL_IS_GPU_TIME, TL_MEAN, TL_MS}},
    {"gpu_time_us", {TL_IS_GPU_TIME, TL_VALUE, TL_US}},
    {"kernel_time", {TL_IS_GPU_TIME, TL_VALUE, TL_US}},
    {"Non-nn.Module GPU Time", {TL_IS_GPU_TIME, TL_VALUE, TL_US}},
    {"GPU Time", {TL_IS_SUBTREE_TIME, TL_VALUE, TL_US}},
    {"total_subtree_kernel_time", {TL_IS_SUBTREE_TIME, TL_VALUE, TL_US}, OPS},
    {"total_subtree_kernel_time_ms", {TL_IS_SUBTREE_TIME, TL_SUM, TL_MS}, OPS},
    {"Backward GPU Time", {TL_IS_BACKWARD_TIME, TL_VALUE, TL_US}},
    {"duration_us", {TL_IS_HOST_TIME, TL_VALUE, TL_US}, OPS},
    {"total_duration_us", {TL_IS_HOST_TIME, TL_SUM, TL_US}, OPS},
    {"mean_duration_us", {TL_IS_HOST_TIME, TL_MEAN, TL_US}, OPS},
    {"std_duration_us", {TL_IS_HOST_TIME, TL_STD, TL_US}, OPS},
    {"host_us", {TL_IS_HOST_TIME, TL_VALUE, TL_US}},
    {"time ms per gpu", {TL_IS_DEVICE_TIME, TL_VALUE, TL_MS}, JAX, JAX},
    {"ms per token", {TL_IS_TOKEN_TIME, TL_VALUE, TL_MS}, JAX, JAX},
    {"GPU time per token (µs)", {TL_IS_TOKEN_TIME, TL_VALUE, TL_US}},
    {"us per layer", {TL_IS_LAYER_TIME, TL_VALUE, TL_US}, JAX, JAX},
    {"Time", {TL_IS_TIME_TEXT}, HIP},
    {"Total Time", {TL_IS_TIME_TEXT, TL_SUM}, HIP},
    {"Avg", {TL_IS_TIME_TEXT, TL_MEAN}, HIP},
    {"Med", {TL_IS_TIME_TEXT, TL_MEDIAN}, HIP},
    {"Min", {TL_IS_TIME_TEXT, TL_LEAST}, HIP},
    {"Max", {TL_IS_TIME_TEXT, TL_GREATEST}, HIP},
    {"StdDev", {TL_IS_TIME_TEXT, TL_STD}, HIP},
    {"trace1_us", {TL_IS_BASELINE, TL_VALUE, TL_US}},
    {"trace2_us", {TL_IS_VARIANT, TL_VALUE, TL_US}},
    {"delta_us", {TL_IS_GPU_TIME, TL_DIFFERENCE, TL_US}},

    /* Steps, and the bins of stored activity sheets. */
    {"time_us", {TL_IS_TIME, TL_VALUE, TL_US}},
    {"computation_us", {TL_IS_COMPUTE, TL_VALUE, TL_US}},
    {"exposed_comm_us", {TL_IS_COMM, TL_VALUE, TL_US}},
    {"exposed_memcpy_us", {TL_IS_COPY, TL_VALUE, TL_US}},
    {"idle_us", {TL_IS_IDLE, TL_VALUE, TL_US}},
    {"compute_us", {TL_IS_COMPUTE, TL_VALUE, TL_US}},
    {"exposed_copy_us", {TL_IS_COPY, TL_VALUE, TL_US}},
    {"host_wait_us", {TL_IS_HOST_WAIT, TL_VALUE, TL_US}},
    {"step_us", {TL_IS_TIME, TL_MEAN, TL_US}},
    {"step_median_us", {TL_IS_TIME, TL_MEDIAN, TL_US}},
    {"step_min_us", {TL_IS_TIME, TL_LEAST, TL_US}},
    {"step_max_us", {TL_IS_TIME, TL_GREATEST, TL_US}},
    {"wall_us", {TL_IS_TIME, TL_SUM, TL_US}},
    {"kernel_us", {TL_IS_GPU_TIME, TL_SUM, TL_US}},
    {"self_us", {TL_IS_HOST_TIME, TL_SUM, TL_US}},
    {"slow", {TL_IS_SLOW}},
    {"slow_part", {TL_IS_SLOW}},
    {"start_us", {TL_IS_START, TL_VALUE, TL_US}},
    {"width_us", {TL_IS_TIME, TL_VALUE, TL_US}},
    {"compute", {TL_IS_COMPUTE, TL_VALUE, TL_FRACTION}},
    {"comm", {TL_IS_COMM, TL_VALUE, TL_FRACTION}},
    {"memcpy", {TL_IS_COPY, TL_VALUE, TL_FRACTION}},

    /* Work and its rates. */
    {"GFLOPS", {TL_IS_FLOPS, TL_VALUE, TL_GFLOP}, OPS},
    {"Data Moved (MB)", {TL_IS_BYTES, TL_VALUE, TL_MIB}, OPS},
    {"FLOPS/Byte", {TL_IS_INTENSITY, TL_VALUE, TL_FLOP_PER_BYTE}, OPS},
    {"TFLOPS/s", {TL_IS_FLOP_RATE, TL_VALUE, TL_TFLOP_PER_S}, OPS},
    {"TB/s", {TL_IS_BYTE_RATE, TL_VALUE, TL_TB_PER_S}, OPS},
    {"Compute Spec", {TL_IS_PRECISION}, OPS},
    {"Roofline Time (µs)", {TL_IS_ROOFLINE_TIME, TL_VALUE, TL_US}, OPS},
    {"Roofline Bound", {TL_IS_BOUND}, OPS},
    {"Pct Roofline", {TL_IS_ROOFLINE_SHARE, TL_VALUE, TL_PERCENT}, OPS},
    {"overlap_pct", {TL_IS_OVERLAP, TL_VALUE, TL_FRACTION}},
    {"perf_params", {TL_IS_PARAMETERS}, OPS},
    {"param: bias", {TL_IS_PARAMETER}, OPS},
    {"param: stride_A", {TL_IS_PARAMETER}, OPS},
    {"param: stride_B", {TL_IS_PARAMETER}, OPS},
    {"param: dtype_A_B", {TL_IS_PARAMETER}, OPS},
    {"param: transpose", {TL_IS_PARAMETER}, OPS},
    {"param: *", {TL_IS_PARAMETER}},

    /* An op's inputs and kernels. */
    {"Input Dims", {TL_IS_SHAPES}, OPS},
    {"Input dims", {TL_IS_SHAPES}},
    {"Input type", {TL_IS_TYPES}, OPS},
    {"dtype", {TL_IS_TYPES}},
    {"Input Strides", {TL_IS_STRIDES}, OPS},
    {"Input strides", {TL_IS_STRIDES}},
    {"Concrete Inputs", {TL_IS_VALUES}, OPS},
    {"kernel_names", {TL_IS_KERNEL_NAMES}, OPS},
    {"kernel_details_summary", {TL_IS_KERNELS}, OPS},
    {"kernel_details__summarize_kernel_stats", {TL_IS_KERNELS}, OPS},
    {"trunc_kernel_details", {TL_IS_KERNELS}, OPS},
    {"*kernel_details*", {TL_IS_KERNELS}},
    {"GridXYZ", {TL_IS_GRID}, HIP},
    {"call_stack_full", {TL_IS_CALL_STACK}},
    {"*overlapping_kernels_details*", {TL_IS_DETAIL}},
    {"total_subtree_kernel_time_count", {TL_IS_DETAIL}},
    {"process_name", {TL_IS_DETAIL}, OPS},
    {"process_label", {TL_IS_DETAIL}, OPS},
    {"thread_name", {TL_IS_DETAIL}, OPS},
    {"has_perf_model", {0}, OPS},

    /* Collectives. */
    {"Process Group Name", {TL_IS_GROUP}},
    {"Group size", {TL_IS_GROUP_SIZE}},
    {"dur", {TL_IS_GPU_TIME, TL_VALUE, TL_US}},
    {"comm_latency", {TL_IS_GPU_TIME, TL_VALUE, TL_US}},
    {"Total comm latency (ms)", {TL_IS_GPU_TIME, TL_SUM, TL_MS}},
    {"wall_time (us)", {TL_IS_TIME, TL_VALUE, TL_US}},
    {"Total wall_time (ms)", {TL_IS_TIME, TL_SUM, TL_MS}},
    {"skew in start time", {TL_IS_SKEW, TL_VALUE, TL_US}},
    {"total_wait_time_us", {TL_IS_WAIT, TL_SUM, TL_US}},
    {"In msg size (MB)", {TL_IS_INPUT_BYTES, TL_VALUE, TL_MIB}},
    {"Full msg size (MB)", {TL_IS_BYTES, TL_VALUE, TL_MIB}},
    {"total data communicated (MB)", {TL_IS_BYTES, TL_VALUE, TL_MIB}},
    {"total_sent_MB", {TL_IS_BYTES, TL_SUM, TL_MIB}},
    {"bus bw (GB/s)", {TL_IS_BUS_RATE, TL_VALUE, TL_GIB_PER_S}},
    {"throughput (GB/s)", {TL_IS_BYTE_RATE, TL_VALUE, TL_GIB_PER_S}},
    {"size_imbalance", {TL_IS_IMBALANCE}},
    {"src_rank", {TL_IS_SENDER}},
    {"dst_rank", {TL_IS_RECEIVER}},

    /* Findings, and the sheet "source". */
    {"evidence", {TL_IS_EVIDENCE}},
    {"remedy", {TL_IS_REMEDY}, SOURCE},
    {"command", {TL_IS_COMMAND}},
    {"item", {0}, SOURCE, SOURCE},
    {"value", {0}, SOURCE},

    /* Shares. */
    {"Cumulative Percentage (%)", {TL_IS_RUNNING_SHARE, TL_VALUE, TL_PERCENT}, OPS},
    {"Percentage (%)", {TL_IS_SHARE, TL_VALUE, TL_PERCENT}, OPS},
    {"Percent of kernels time (%)", {TL_IS_SHARE, TL_VALUE, TL_PERCENT}, OPS},
    {"Percent of total time (%)", {TL_IS_SHARE, TL_VALUE, TL_PERCENT}, OPS},
    {"percent", {TL_IS_SHARE, TL_VALUE, TL_PERCENT}, JAX | TIMELINE},
    {"Pct Parent", {TL_IS_SHARE, TL_VALUE, TL_PERCENT}},
    {"together (%)", {TL_IS_RUNNING_SHARE, TL_VALUE, TL_PERCENT}},
    {"*Cumulative*(%)", {TL_IS_RUNNING_SHARE, TL_VALUE, TL_PERCENT}},
    {"*(%)", {TL_IS_SHARE, TL_VALUE, TL_PERCENT}},
    {"* %", {TL_IS_SHARE, TL_VALUE, TL_PERCENT}},
    {"mfu_percent", {TL_IS_MFU, TL_MEAN, TL_PERCENT}},
    {"*percent", {TL_IS_SHARE, TL_VALUE, TL_PERCENT}},
    {"*ercent of *", {TL_IS_SHARE, TL_VALUE, TL_PERCENT}},
    {"pct_*", {TL_IS_SHARE, TL_VALUE, TL_PERCENT}},
    {"*Fraction of *", {TL_IS_SHARE, TL_VALUE, TL_FRACTION}},

    /* Where a row is from, and other numbers that are no amounts. */
    {"source", {TL_IS_SOURCE}},
    {"rank", {TL_IS_RANK}, SOURCE | TIMELINE | OPS},
    {"gpu_pid", {TL_IS_DEVICE}, TIMELINE | OPS},
    {"GPU ID", {TL_IS_DEVICE}, HIP},
    {"device", {TL_IS_DEVICE}},
    {"DevId", {TL_IS_DEVICE}},
    {"gpu", {TL_IS_DEVICE}},
    {"Kernel stream", {TL_IS_STREAM}, OPS},
    {"stream", {TL_IS_STREAM}},
    {"is_recompute", {TL_IS_RECOMPUTE}, TIMELINE | OPS},
    {"step", {TL_IS_STEP}},
    {"UID", {TL_IS_UID}, OPS},
    {"ex_UID", {TL_IS_UID}, OPS},
    {"*UID*", {TL_IS_UID}},
    {"*uid", {TL_IS_ID}},
    {"* rank", {TL_IS_ID}},
    {"*_rank", {TL_IS_ID}},
    {"*stream", {TL_IS_ID}},
    {"id", {TL_IS_ID}},
    {"*_id", {TL_IS_ID}},
    {"?ID", {TL_IS_ID}},
    {"*pid", {TL_IS_ID}},
    {"*tid", {TL_IS_ID}},
    {"*step", {TL_IS_ID}},
    {"ts", {TL_IS_ID}},
    {"*_ts", {TL_IS_ID}},
    {0},
};

static const tl_aggregate statistics[] = {TL_SUM,   TL_MEAN,     TL_MEDIAN, TL_STD,
                                          TL_LEAST, TL_GREATEST, TL_COUNT,  TL_FIRST};

/* Parts of titles that only reports have. None has a µ, which an encoding may have changed. */
static const char *const report_titles[] = {
    "time ms",
    "total_direct_kernel_time",
    "total direct kernel time",
    "Kernel Time (",
    "Kernel duration (",
    "Short Kernel ",
    "Percentage (%)",
    "operation_count",
    "lowest_common_ancestor",
    "trace1_us",
    "Total runtime (ms)",
    "Fraction of XLA",
    "Time %",
    "TAvg_ns",
    "bin_start",
    "copy_bytes",
    "Collective name",
    NULL,
};

/* The first row whose two titles a sheet has names it. */
static const struct {
    const char *name, *titles[2];
} signatures[] = {
    {"gpu_timeline", {"type", "time ms"}},
    {"ops_summary_by_category", {"op category", "total_direct_kernel_time_ms"}},
    {"ops_summary", {"name", "total_direct_kernel_time_ms"}},
    {"ops_unique_args", {"operation_count", "total_direct_kernel_time_sum"}},
    {"unified_perf_summary", {"operation_count", "Kernel Time (µs)_sum"}},
    {"kernel_summary", {"Kernel name", "Kernel duration (µs)_sum"}},
    {"kernel_summary", {"name", "Total Kernel Time (ms)"}},
};

/* Sheets that have the columns of one above. */
static const char *const lookalikes[] = {"kernel_launchers*", "kernel_summary_by_category",
                                         "xla_summary",       "gpu_events_averages",
                                         "*_kl_overlap",      NULL};

bool tl_has_report_title(tl_text text) {
    return tl_mentions(text, report_titles);
}

static char fold(char c) {
    return (char)(c == '_' ? ' ' : tl_lower(c));
}

bool tl_is_title(tl_text text, const char *title) {
    size_t at = 0;
    while (at < text.size && title[at] && fold(text.data[at]) == fold(title[at]))
        at++;
    return at == text.size && !title[at];
}

/* The title without a suffix such as _mean, in any case. `*how` is its statistic, or TL_VALUE. */
static tl_text stem_of(tl_text title, tl_aggregate *how) {
    for (size_t i = 0; i < TL_COUNT_OF(statistics); i++) {
        const char *name = tl_aggregate_name(*how = statistics[i]);
        size_t size = title.size - strlen(name);
        if (title.size > strlen(name) && fold(title.data[size - 1]) == ' ' &&
            tl_is_title(tl_text_after(title, size), name))
            return tl_text_first(title, size - 1);
    }
    *how = TL_VALUE;
    return title;
}

static const known_title *find_title(tl_text title) {
    const known_title *row = known;
    while (row->title && !tl_text_matches(title, row->title))
        row++;
    return row;
}

static tl_meaning plain_meaning(tl_text title) {
    const known_title *row = find_title(title);
    if (row->title)
        return row->meaning;
    tl_aggregate how;
    row = find_title(stem_of(title, &how));
    return (tl_meaning){row->meaning.role, how, row->meaning.unit};
}

/* A comparison has REPORT::TITLE, TITLE__REPORT_diff and TITLE__REPORT_pct. */
static tl_meaning meaning_of(tl_text title) {
    const char *colons = tl_text_find_last(title, "::");
    const char *gap = tl_text_find(title, "__");
    if (gap && (tl_text_ends(title, "_diff") || tl_text_ends(title, "_pct")))
        return tl_meaning_of_change(plain_meaning(tl_text_between(title.data, gap)),
                                    tl_text_ends(title, "_pct") ? TL_CHANGE : TL_DIFFERENCE);
    tl_meaning meaning =
        plain_meaning(colons ? tl_text_between(colons + 2, tl_text_end(title)) : title);
    meaning.compared = colons != NULL;
    return meaning;
}

void tl_describe_by_titles(tl_sheet *sheet) {
    TL_EACH(column, sheet->columns) {
        if (column->described)
            continue;
        column->meaning = meaning_of(column->title);
        column->described = column->meaning.role || column->meaning.how || column->meaning.compared;
    }
}

tl_text tl_parameter_name(const tl_sheet_column *column) {
    bool has_prefix = tl_text_starts(column->title, PARAMETER_PREFIX);
    return tl_text_after(column->title, has_prefix ? strlen(PARAMETER_PREFIX) : 0);
}

tl_text tl_compared_name(const tl_sheet_column *column) {
    const char *colons = tl_text_find_last(column->title, "::");
    return colons ? tl_text_between(column->title.data, colons) : column->title;
}

tl_text tl_lone_sheet_name(const tl_sheet *sheet, tl_text file_stem) {
    if (tl_matches_any(file_stem, lookalikes))
        return file_stem;
    for (size_t i = 0; i < TL_COUNT_OF(signatures); i++)
        if (tl_sheet_find(sheet, signatures[i].titles[0]) != TL_NONE &&
            tl_sheet_find(sheet, signatures[i].titles[1]) != TL_NONE)
            return tl_text_of(signatures[i].name);
    return file_stem;
}

/* The row of one of the families that spells the title in some case, before the suffix `*how`. */
static const known_title *find_spelling(tl_text title, unsigned families, tl_aggregate *how) {
    tl_text stem = stem_of(title, how);
    for (const known_title *row = known; row->title; row++) {
        bool is_whole = tl_is_title(title, row->title);
        if ((row->families & families) && (is_whole || tl_is_title(stem, row->title))) {
            *how = is_whole ? TL_VALUE : *how;
            return row;
        }
    }
    return NULL;
}

unsigned tl_title_family(tl_text title) {
    tl_aggregate how;
    const known_title *row = find_spelling(title, ~0U, &how);
    return row ? row->marks : 0;
}

void tl_respell_title(unsigned family, tl_buffer *title) {
    /* A parameter's own case matters: models have both n and N. */
    tl_text prefix = TL_TEXT(PARAMETER_PREFIX);
    if (family &&
        tl_text_is_any_case(tl_text_first(tl_buffer_text(title), prefix.size), prefix.data))
        memcpy(title->data, prefix.data, prefix.size);
    tl_aggregate how;
    const known_title *row = find_spelling(tl_buffer_text(title), family, &how);
    if (row) {
        title->size = 0;
        tl_put_format(title, "%s%s%s", row->title, how ? "_" : "", tl_aggregate_name(how));
    }
}
