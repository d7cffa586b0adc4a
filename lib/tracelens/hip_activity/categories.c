#include "tracelens/hip_activity/categories.h"

#include "base/statistics.h"

const tl_name_category tl_hip_categories[TL_HIP_CATEGORY_COUNT] = {
    [TL_HIP_RCCL] = {"rccl", .is_communication = true},
    [TL_HIP_GEMM] = {"gemm", TL_LIST("cublasLt", "Cijk", "gemm", "nvjet")},
    [TL_HIP_CK_BACKWARD] = {"ckbwd", TL_LIST("FmhaBwd", "kernel_func", "flash_bprop")},
    [TL_HIP_CK_FORWARD] = {"ckfwd", TL_LIST("FmhaFwd", "flash_fprop")},
    [TL_HIP_COPY] = {"memcpy/memset", TL_LIST("copy", "memcpy", "memset")},
    [TL_HIP_TRANSFORMER_ENGINE] = {"te", TL_LIST("transformer_engine")},
    [TL_HIP_AITER_FORWARD] = {"aiterfwd", TL_LIST("aiter::fmha_fwd")},
    [TL_HIP_AITER_BACKWARD] = {"aiterbwd", TL_LIST("aiter::fmha_bwd")},
    [TL_HIP_FILL] = {"fillBuffer", TL_LIST("fillbuffer")},
    [TL_HIP_XLA] = {"xla"},
};

/* A GPU has a row for each category, and these. */
enum { OVERLAPPED = TL_HIP_CATEGORY_COUNT, EXPOSED, COMPUTE, EVERYTHING, ROW_COUNT };

static const char *const derived_names[] = {"overlapped_comm", "non_overlapped_comm",
                                            "compute_total", "total_incl_comm"};

static const int row_order[ROW_COUNT] = {
    TL_HIP_XLA,
    TL_HIP_AITER_FORWARD,
    TL_HIP_AITER_BACKWARD,
    TL_HIP_GEMM,
    TL_HIP_CK_BACKWARD,
    TL_HIP_CK_FORWARD,
    TL_HIP_TRANSFORMER_ENGINE,
    TL_HIP_COPY,
    TL_HIP_FILL,
    TL_HIP_RCCL,
    OVERLAPPED,
    EXPOSED,
    COMPUTE,
    EVERYTHING,
};

typedef struct {
    tl_cell gpu;
    const char *name;
    double time_ms, count, of_compute, of_everything;
} category_row;

/* clang-format off */
#define OF(member) TL_MEMBER(category_row, member)

const tl_field tl_hip_category_fields[] = {
    {"GPU ID",                      TL_KEY,   OF(gpu),           TL_IS_DEVICE,   0,           "or Avg, for the mean over the GPUs"},
    {"Category",                    TL_KEY,   OF(name),          TL_IS_CATEGORY, 0,           "of kernels, or a total"},
    {"Total runtime (ms)",          TL_SUM,   OF(time_ms),       TL_IS_GPU_TIME, TL_MS,       "summed over its kernels"},
    {"Total count",                 TL_COUNT, OF(count),         TL_IS_COUNT,    0,           "kernels"},
    {"Fraction of compute runtime", TL_VALUE, OF(of_compute),    TL_IS_SHARE,    TL_FRACTION, "of compute_total"},
    {"Fraction of total runtime",   TL_VALUE, OF(of_everything), TL_IS_SHARE,    TL_FRACTION, "of total_incl_comm"},
    {0},
};
/* clang-format on */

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
    tl_free(before);
    return sum_ns;
}

static void add_kernel(gpu_totals *gpu, uint32_t category, tl_interval time) {
    int64_t dur_ns = time.end_ns - time.start_ns;
    gpu->time_ns[category] = tl_add(gpu->time_ns[category], dur_ns);
    gpu->count[category]++;
    gpu->time_ns[EVERYTHING] = tl_add(gpu->time_ns[EVERYTHING], dur_ns);
    tl_intervals *list = category == TL_HIP_RCCL ? &gpu->communication : &gpu->computation;
    TL_PUSH(*list, time);
}

static void derive_rows(gpu_totals *gpu) {
    int64_t *time_ns = gpu->time_ns;
    time_ns[OVERLAPPED] = overlapped_ns(gpu);
    time_ns[EXPOSED] = time_ns[TL_HIP_RCCL] - time_ns[OVERLAPPED];
    time_ns[COMPUTE] = time_ns[EVERYTHING] - time_ns[TL_HIP_RCCL];
    TL_RELEASE(gpu->communication);
    TL_RELEASE(gpu->computation);
}

static category_row row_of(const gpu_totals *totals, size_t gpu, int row) {
    double time_ns = (double)totals->time_ns[row];
    return (category_row){
        tl_integer_cell((int64_t)gpu),
        row < OVERLAPPED ? tl_hip_categories[row].name : derived_names[row - OVERLAPPED],
        time_ns / 1e6,
        (double)totals->count[row],
        tl_ratio_or_zero(time_ns, (double)totals->time_ns[COMPUTE]),
        tl_ratio_or_zero(time_ns, (double)totals->time_ns[EVERYTHING]),
    };
}

enum { GPU_COLUMN, NAME_COLUMN };

static int by_name(const void *sheet, uint32_t a, uint32_t b) {
    return tl_cell_compare(tl_sheet_get(sheet, a, NAME_COLUMN),
                           tl_sheet_get(sheet, b, NAME_COLUMN));
}

/* Appends the mean over the GPUs of the first GPU's row `of`. */
static void add_mean(tl_sheet *sheet, size_t of, size_t gpu_count) {
    double *values = TL_NEW(double, gpu_count);
    size_t row = tl_sheet_add_row(sheet);
    tl_sheet_set(sheet, row, GPU_COLUMN, tl_string_cell("Avg"));
    tl_sheet_set(sheet, row, NAME_COLUMN, tl_sheet_get(sheet, of, NAME_COLUMN));
    for (uint32_t column = NAME_COLUMN + 1; column < sheet->columns.count; column++) {
        for (size_t gpu = 0; gpu < gpu_count; gpu++)
            values[gpu] = tl_cell_number(tl_sheet_get(sheet, gpu * ROW_COUNT + of, column));
        tl_sheet_set(sheet, row, column, tl_number_cell(tl_describe(values, gpu_count).mean));
    }
    tl_free(values);
}

void tl_add_hip_category_rows(tl_sheet *sheet, const tl_event_table *table,
                              const tl_indices *kernels, const tl_gpu_numbers *gpus) {
    size_t gpu_count = tl_strings_count(&gpus->agents);
    gpu_totals *totals = TL_NEW(gpu_totals, gpu_count);
    TL_EACH(node, *kernels)
        add_kernel(&totals[gpus->of_thread[tl_node_at(table->trace, *node)->thread]],
                   table->rows[*node].category, tl_node_interval(table->trace, *node));
    for (size_t gpu = 0; gpu < gpu_count; gpu++) {
        derive_rows(&totals[gpu]);
        for (size_t i = 0; i < ROW_COUNT; i++) {
            category_row row = row_of(&totals[gpu], gpu, row_order[i]);
            tl_add_row(sheet, tl_hip_category_fields, &row);
        }
    }
    uint32_t *order = tl_identity(ROW_COUNT);
    tl_sort(order, ROW_COUNT, by_name, sheet);
    for (size_t i = 0; i < ROW_COUNT; i++)
        add_mean(sheet, order[i], gpu_count);
    tl_free(order);
    tl_free(totals);
}
