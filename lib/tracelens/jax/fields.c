#include "tracelens/jax/fields.h"

#include "base/statistics.h"
#include "report/names.h"
#include "report/sheets.h"
#include "table/literal.h"

/* Below the launch of a graph, an op stands between it and its kernels. */
static int64_t launch_latency_ns(const tl_trace *trace, const tl_node *kernel) {
    uint32_t above = kernel->parent;
    if (above != TL_NONE && tl_node_at(trace, above)->kind != TL_KIND_API)
        above = tl_node_at(trace, above)->parent;
    return above != TL_NONE && tl_node_at(trace, above)->kind == TL_KIND_API
               ? kernel->start_ns - tl_node_at(trace, above)->start_ns
               : TL_MISSING;
}

static void begin_details(tl_buffer *text, const tl_jax_sort *sort) {
    text->size = 0;
    tl_put_string(text, "[{");
    tl_put_detail(text, "name", tl_text_cell(sort->name));
}

static tl_cell end_details(tl_buffer *text) {
    tl_put_string(text, "}]");
    return tl_literal_cell(tl_buffer_text(text));
}

/* The work is the instruction's, so rates divide it by the time of all the kernels that did it. */
static tl_cell model_cell(const tl_jax_kernels *table, const tl_jax_kernel *kernel, int field) {
    tl_instance execution = {.time_ns = kernel->op_ns, .priced = kernel->sort->priced};
    return execution.priced ? tl_instance_model_field(table->report, &execution, field) : TL_EMPTY;
}

tl_cell tl_jax_cell(void *context, uint32_t kernel, int field) {
    tl_jax_kernels *table = context;
    const tl_jax_sort *sort = table->kernels.items[kernel].sort;
    const tl_node *node = tl_jax_node(table, kernel);
    const tl_thread *stream = tl_jax_stream(table, kernel);
    switch (field) {
    case TL_JAX_NAME: return tl_text_cell(sort->name);
    case TL_JAX_NAME_WITHOUT_DIGITS:
        return tl_text_cell(tl_without_digits(sort->name, &table->text));
    case TL_JAX_UID: return tl_integer_cell(node->uid);
    case TL_JAX_CATEGORY: return tl_string_cell(tl_jax_category_name(sort->category));
    case TL_JAX_DURATION: return tl_time_cell(node->dur_ns);
    case TL_JAX_ONE: return tl_integer_cell(1);
    case TL_JAX_PID: return tl_cell_parse(stream->pid);
    case TL_JAX_TID: return tl_cell_parse(stream->tid);
    case TL_JAX_THREAD_NAME:
        return tl_text_cell(stream->name.data ? stream->name : TL_TEXT("Unknown"));
    case TL_JAX_UNKNOWN: return tl_string_cell("Unknown");
    case TL_JAX_DIMS: return tl_literal_cell(sort->dims);
    case TL_JAX_TYPES: return tl_literal_cell(sort->types);
    case TL_JAX_STRIDES: return tl_literal_cell(TL_TEXT("()"));
    case TL_JAX_CONCRETE_INPUTS: return tl_literal_cell(sort->concrete_inputs);
    case TL_JAX_LAUNCH_LATENCY: return tl_time_cell(launch_latency_ns(table->report->trace, node));
    case TL_JAX_INPUT_BYTES:
        return fabs(sort->input_bytes) < 0x1p63 ? tl_integer_cell((int64_t)sort->input_bytes)
                                                : tl_number_cell(sort->input_bytes);
    case TL_JAX_DETAILS:
        begin_details(&table->text, sort);
        tl_put_detail(&table->text, "dur", tl_time_cell(node->dur_ns));
        tl_put(&table->text, sort->details);
        return end_details(&table->text);
    case TL_JAX_TRANSPOSITION: return sort->transposition;
    default: return model_cell(table, &table->kernels.items[kernel], field);
    }
}

static tl_cell categories_cell(tl_jax_kernels *table, const uint32_t *kernels, size_t count) {
    static const tl_jax_category alphabetical[] = {
        TL_JAX_COMMUNICATION,      TL_JAX_CONVOLUTION,   TL_JAX_ATTENTION_BACKWARD,
        TL_JAX_ATTENTION_FORWARD,  TL_JAX_ATTENTION_V3,  TL_JAX_GEMM,
        TL_JAX_TRANSFORMER_ENGINE, TL_JAX_UNCATEGORIZED,
    };
    bool seen[TL_JAX_UNCATEGORIZED + 1] = {0};
    for (size_t i = 0; i < count; i++)
        seen[table->kernels.items[kernels[i]].sort->category] = true;
    tl_buffer *text = &table->text;
    text->size = 0;
    tl_put_char(text, '[');
    for (size_t i = 0; i < TL_COUNT_OF(alphabetical); i++) {
        if (seen[alphabetical[i]]) {
            tl_put_python_comma(text);
            tl_put_python_string(text, tl_text_of(tl_jax_category_name(alphabetical[i])));
        }
    }
    tl_put_char(text, ']');
    return tl_literal_cell(tl_buffer_text(text));
}

tl_cell tl_jax_group_cell(void *context, const uint32_t *kernels, size_t count, int field) {
    tl_jax_kernels *table = context;
    if (field == TL_JAX_CATEGORIES)
        return categories_cell(table, kernels, count);
    double *durations_ns = TL_NEW(double, count);
    for (size_t i = 0; i < count; i++)
        durations_ns[i] = (double)tl_jax_node(table, kernels[i])->dur_ns;
    tl_statistics statistics = tl_describe(durations_ns, count);
    double median_ns = tl_median(durations_ns, count);
    free(durations_ns);
    const tl_jax_sort *sort = table->kernels.items[kernels[0]].sort;
    tl_buffer *text = &table->text;
    begin_details(text, sort);
    if (field == TL_JAX_DETAILS_SUMMARY)
        tl_put(text, sort->details);
    tl_put_duration_details(text, &statistics, tl_number_cell(statistics.sum / 1e3), median_ns);
    return end_details(text);
}

/* The tags give M and N as PyTorch does. These sheets have BLAS's view, which exchanges them. */
tl_cell tl_jax_parameter(const tl_jax_sort *sort, const char *name) {
    if (!sort->priced)
        return TL_EMPTY;
    const char *other = strcmp(name, "M") == 0 ? "N" : strcmp(name, "N") == 0 ? "M" : name;
    return tl_cost_parameter(&sort->priced->cost, other);
}

void tl_jax_add_scaled_column(tl_sheet *sheet, const char *title, const char *of, double factor) {
    uint32_t source = tl_sheet_find(sheet, of);
    uint32_t column = tl_sheet_column_for(sheet, tl_text_of(title));
    for (size_t row = 0; row < sheet->row_count; row++)
        tl_sheet_set(sheet, row, column,
                     tl_number_cell(tl_cell_number(tl_sheet_get(sheet, row, source)) * factor));
}

static tl_gpu_times summed_times(const tl_jax_kernels *table) {
    tl_gpu_times sum = {0};
    TL_EACH(gpu, table->gpus) {
        sum.compute_ns = tl_add(sum.compute_ns, gpu->times.compute_ns);
        sum.exposed_comm_ns = tl_add(sum.exposed_comm_ns, gpu->times.exposed_comm_ns);
        sum.exposed_memcpy_ns = tl_add(sum.exposed_memcpy_ns, gpu->times.exposed_memcpy_ns);
        sum.busy_ns = tl_add(sum.busy_ns, gpu->times.busy_ns);
        sum.idle_ns = tl_add(sum.idle_ns, gpu->times.idle_ns);
        sum.total_ns = tl_add(sum.total_ns, gpu->times.total_ns);
        sum.comm_ns = tl_add(sum.comm_ns, gpu->times.comm_ns);
        sum.memcpy_ns = tl_add(sum.memcpy_ns, gpu->times.memcpy_ns);
    }
    return sum;
}

static void add_overlap_row(tl_sheet *sheet, tl_gpu_times sum) {
    static const uint32_t after_total[] = {0, 1, 2, 3, 4, 5, 8, 6, 7};
    int64_t hidden_ns = sum.comm_ns - sum.exposed_comm_ns;
    tl_put_timeline_row(sheet, "overlapped_comm", hidden_ns,
                        tl_ratio((double)hidden_ns, (double)sum.total_ns));
    tl_sheet_select(sheet, after_total, TL_COUNT_OF(after_total));
}

void tl_jax_add_averages(const tl_jax_kernels *table, bool with_overlap) {
    if (!tl_report_wants(table->report, "gpu_events_averages"))
        return;
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("gpu_events_averages"));
    tl_gpu_times sum = summed_times(table);
    tl_put_timeline_rows(sheet, sum, false);
    if (with_overlap)
        add_overlap_row(sheet, sum);
    tl_jax_add_scaled_column(sheet, "time ms", "time ms", 1.0 / (double)table->gpus.count);
    tl_report_add(table->report, sheet);
}
