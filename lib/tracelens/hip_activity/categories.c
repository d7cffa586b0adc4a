/* category_summary: the time of each class of kernel on each GPU, and the means over the GPUs. */
#include "tracelens/hip_activity/activity.h"
#include "tree/names.h"

const tl_name_category tl_activity_classes[TL_ACTIVITY_CLASS_COUNT] = {
    [TL_ACTIVITY_RCCL] = {"rccl", .test = tl_is_comm_kernel},
    [TL_ACTIVITY_GEMM] = {"gemm", TL_LIST("cublasLt", "Cijk", "gemm", "nvjet")},
    [TL_ACTIVITY_CK_BACKWARD] = {"ckbwd", TL_LIST("FmhaBwd", "kernel_func", "flash_bprop")},
    [TL_ACTIVITY_CK_FORWARD] = {"ckfwd", TL_LIST("FmhaFwd", "flash_fprop")},
    [TL_ACTIVITY_COPY] = {"memcpy/memset", TL_LIST("copy", "memcpy", "memset")},
    [TL_ACTIVITY_TRANSFORMER_ENGINE] = {"te", TL_LIST("transformer_engine")},
    [TL_ACTIVITY_AITER_FORWARD] = {"aiterfwd", TL_LIST("aiter::fmha_fwd")},
    [TL_ACTIVITY_AITER_BACKWARD] = {"aiterbwd", TL_LIST("aiter::fmha_bwd")},
    [TL_ACTIVITY_FILL] = {"fillBuffer", TL_LIST("fillbuffer")},
    [TL_ACTIVITY_XLA] = {"xla"},
};

/* A GPU has a row for each class, and these. */
enum { OVERLAPPED = TL_ACTIVITY_CLASS_COUNT, EXPOSED, COMPUTE, EVERYTHING, ROW_COUNT };

static const char *const derived_names[] = {"overlapped_comm", "non_overlapped_comm",
                                            "compute_total", "total_incl_comm"};

static const int row_order[ROW_COUNT] = {
    TL_ACTIVITY_XLA,
    TL_ACTIVITY_AITER_FORWARD,
    TL_ACTIVITY_AITER_BACKWARD,
    TL_ACTIVITY_GEMM,
    TL_ACTIVITY_CK_BACKWARD,
    TL_ACTIVITY_CK_FORWARD,
    TL_ACTIVITY_TRANSFORMER_ENGINE,
    TL_ACTIVITY_COPY,
    TL_ACTIVITY_FILL,
    TL_ACTIVITY_RCCL,
    OVERLAPPED,
    EXPOSED,
    COMPUTE,
    EVERYTHING,
};

enum { GPU, ALL_GPUS, CATEGORY, TIME_MS, COUNT, OF_COMPUTE, OF_EVERYTHING };
enum { IF_PER_GPU = 1 << 0, IF_MEANS = 1 << 1 };

static const tl_column columns[] = {
    {"GPU ID", TL_KEY, GPU, IF_PER_GPU},
    {"GPU ID", TL_KEY, ALL_GPUS, IF_MEANS},
    {"Category", TL_KEY, CATEGORY},
    {"Total runtime (ms)", TL_MEAN, TIME_MS},
    {"Total count", TL_MEAN, COUNT},
    {"Fraction of compute runtime", TL_MEAN, OF_COMPUTE},
    {"Fraction of total runtime", TL_MEAN, OF_EVERYTHING},
    {0},
};

typedef struct {
    int64_t time_ns[ROW_COUNT], count[ROW_COUNT];
    tl_intervals communication, computation;
} gpu_totals;

/* The time before a moment that the merged intervals cover. `before[i]` is that for the start of
 * interval i. */
static int64_t covered_before(const tl_intervals *merged, const int64_t *before, int64_t time_ns) {
    size_t low = 0;
    for (size_t high = merged->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (merged->items[middle].start_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return 0;
    tl_interval last = merged->items[low - 1];
    return tl_add(before[low - 1], TL_MIN(last.end_ns, time_ns) - last.start_ns);
}

static int64_t overlapped_ns(gpu_totals *gpu) {
    tl_intervals *merged = &gpu->computation;
    tl_intervals_merge(merged);
    int64_t *before = TL_NEW(int64_t, merged->count + 1);
    for (size_t i = 0; i < merged->count; i++)
        before[i + 1] = tl_add(before[i], merged->items[i].end_ns - merged->items[i].start_ns);
    int64_t sum_ns = 0;
    TL_EACH(kernel, gpu->communication)
        sum_ns = tl_add(sum_ns, covered_before(merged, before, kernel->end_ns) -
                                    covered_before(merged, before, kernel->start_ns));
    free(before);
    return sum_ns;
}

static void add_kernel(gpu_totals *gpu, const tl_activity *kernel, tl_interval time) {
    int64_t dur_ns = time.end_ns - time.start_ns;
    gpu->time_ns[kernel->class_of] = tl_add(gpu->time_ns[kernel->class_of], dur_ns);
    gpu->count[kernel->class_of]++;
    gpu->time_ns[EVERYTHING] = tl_add(gpu->time_ns[EVERYTHING], dur_ns);
    tl_intervals *list =
        kernel->class_of == TL_ACTIVITY_RCCL ? &gpu->communication : &gpu->computation;
    TL_PUSH(*list, time);
}

static void derive_rows(gpu_totals *gpu) {
    int64_t *time_ns = gpu->time_ns;
    time_ns[OVERLAPPED] = overlapped_ns(gpu);
    time_ns[EXPOSED] = time_ns[TL_ACTIVITY_RCCL] - time_ns[OVERLAPPED];
    time_ns[COMPUTE] = time_ns[EVERYTHING] - time_ns[TL_ACTIVITY_RCCL];
    TL_RELEASE(gpu->communication);
    TL_RELEASE(gpu->computation);
}

static const char *name_of_row(int row) {
    return row < OVERLAPPED ? tl_activity_classes[row].name : derived_names[row - OVERLAPPED];
}

/* An item is one row of one GPU. */
static tl_cell of_row(void *context, uint32_t item, int field) {
    const gpu_totals *gpu = (const gpu_totals *)context + item / ROW_COUNT;
    int row = row_order[item % ROW_COUNT];
    double time_ns = (double)gpu->time_ns[row];
    switch (field) {
    case GPU: return tl_integer_cell(item / ROW_COUNT);
    case ALL_GPUS: return tl_string_cell("Avg");
    case CATEGORY: return tl_string_cell(name_of_row(row));
    case TIME_MS: return tl_number_cell(time_ns / 1e6);
    case COUNT: return tl_integer_cell(gpu->count[row]);
    default:
        return tl_number_cell(tl_ratio_or_zero(
            time_ns, (double)gpu->time_ns[field == OF_COMPUTE ? COMPUTE : EVERYTHING]));
    }
}

static int by_row_name(const void *context, uint32_t a, uint32_t b) {
    (void)context;
    return strcmp(name_of_row(row_order[a % ROW_COUNT]), name_of_row(row_order[b % ROW_COUNT]));
}

static void append_rows(tl_sheet *sheet, const tl_fields *fields, const uint32_t *items,
                        size_t count) {
    tl_groups groups = tl_group(columns, fields, items, count);
    tl_summarize_groups(sheet, columns, fields, &groups);
    tl_groups_free(&groups);
}

tl_sheet *tl_activity_categories(const tl_report *report, const tl_activities *kernels,
                                 size_t gpu_count) {
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("category_summary"));
    if (!gpu_count)
        return sheet;
    gpu_totals *gpus = TL_NEW(gpu_totals, gpu_count);
    TL_EACH(kernel, *kernels)
        if (!kernel->too_short)
            add_kernel(&gpus[kernel->gpu], kernel, tl_node_interval(report->trace, kernel->node));
    for (size_t gpu = 0; gpu < gpu_count; gpu++)
        derive_rows(&gpus[gpu]);
    size_t count = gpu_count * ROW_COUNT;
    uint32_t *items = tl_identity(count);
    append_rows(sheet, &(tl_fields){gpus, of_row, .features = IF_PER_GPU}, items, count);
    tl_sort(items, count, by_row_name, NULL);
    append_rows(sheet, &(tl_fields){gpus, of_row, .features = IF_MEANS}, items, count);
    free(items);
    free(gpus);
    return sheet;
}
