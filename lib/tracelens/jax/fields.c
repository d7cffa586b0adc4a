#include "tracelens/jax/fields.h"

#include "base/statistics.h"
#include "report/sheets.h"
#include "table/literal.h"

static void put_durations(tl_buffer *text, const tl_trace *trace, tl_span kernels) {
    double *durations_ns = TL_NEW(double, kernels.count);
    for (size_t i = 0; i < kernels.count; i++)
        durations_ns[i] = (double)tl_node_at(trace, kernels.items[i])->dur_ns;
    tl_statistics statistics = tl_describe(durations_ns, kernels.count);
    tl_put_duration_details(text, &statistics, tl_number_cell(statistics.sum / 1e3),
                            tl_median(durations_ns, kernels.count));
    tl_free(durations_ns);
}

tl_cell tl_jax_get_details(const tl_at *at) {
    tl_buffer *text = &tl_table_at(at)->text;
    text->size = 0;
    tl_put_string(text, "[{");
    tl_put_detail(text, "name", tl_get_event_name(at));
    if (at->argument == TL_DETAILS_OF_ONE)
        tl_put_detail(text, "dur", tl_get_event_time(at));
    if (at->argument != TL_DURATIONS_OF_ROW)
        tl_put(text, tl_variant_at(at)->details);
    if (at->argument != TL_DETAILS_OF_ONE)
        put_durations(text, tl_trace_at(at), at->group);
    tl_put_string(text, "}]");
    return tl_literal_cell(tl_buffer_text(text));
}

tl_cell tl_jax_get_uid(const tl_at *at) {
    return tl_integer_cell(tl_node_at(tl_trace_at(at), at->index)->uid);
}

tl_cell tl_jax_get_dims(const tl_at *at) {
    return tl_literal_cell(tl_variant_at(at)->dims);
}

tl_cell tl_jax_get_types(const tl_at *at) {
    return tl_literal_cell(tl_variant_at(at)->types);
}

tl_cell tl_jax_get_plain_name(const tl_at *at) {
    return tl_text_cell(tl_without_digits(tl_variant_at(at)->name, &tl_table_at(at)->text));
}

/* The tags give M and N as PyTorch does. These sheets have BLAS's view, which exchanges them. */
tl_cell tl_jax_parameter(const tl_jax_variant *variant, const char *name) {
    if (!variant->model)
        return TL_EMPTY;
    const char *other = strcmp(name, "M") == 0 ? "N" : strcmp(name, "N") == 0 ? "M" : name;
    return tl_cost_parameter(&variant->model->cost, other);
}

void tl_jax_scale_column(tl_sheet *sheet, const char *title, const char *of, double factor) {
    uint32_t source = tl_sheet_find(sheet, of);
    uint32_t column = tl_sheet_column_for(sheet, tl_text_of(title));
    for (size_t row = 0; row < sheet->row_count; row++)
        tl_sheet_set(sheet, row, column,
                     tl_number_cell(tl_cell_number(tl_sheet_get(sheet, row, source)) * factor));
}

void tl_jax_rank_rows(const tl_sheet_def *def, tl_sheet *sheet) {
    tl_sheet_sort(sheet, (tl_sort_key[]){{def->order, true}, {"ex_UID"}, {"name"}, {0}});
    tl_sheet_add_shares(sheet, def->order);
}

static tl_budget summed_times(const tl_jax_profile *jax) {
    tl_budget sum = {0};
    TL_EACH(gpu, jax->gpus) {
        sum.compute_ns = tl_add(sum.compute_ns, gpu->times.compute_ns);
        sum.exposed_comm_ns = tl_add(sum.exposed_comm_ns, gpu->times.exposed_comm_ns);
        sum.exposed_copy_ns = tl_add(sum.exposed_copy_ns, gpu->times.exposed_copy_ns);
        sum.busy_ns = tl_add(sum.busy_ns, gpu->times.busy_ns);
        sum.idle_ns = tl_add(sum.idle_ns, gpu->times.idle_ns);
        sum.total_ns = tl_add(sum.total_ns, gpu->times.total_ns);
        sum.comm_ns = tl_add(sum.comm_ns, gpu->times.comm_ns);
        sum.copy_ns = tl_add(sum.copy_ns, gpu->times.copy_ns);
    }
    return sum;
}

static void add_overlap_row(tl_sheet *sheet, tl_budget sum) {
    static const uint32_t after_total[] = {0, 1, 2, 3, 4, 5, 8, 6, 7};
    int64_t hidden_ns = sum.comm_ns - sum.exposed_comm_ns;
    tl_put_timeline_row(sheet, "overlapped_comm", hidden_ns,
                        tl_ratio((double)hidden_ns, (double)sum.total_ns));
    tl_sheet_select(sheet, after_total, TL_COUNT_OF(after_total));
}

tl_sheet *tl_jax_averages(const tl_sheet_def *def, void *context) {
    const tl_jax_profile *jax = context;
    tl_sheet *sheet = tl_empty_sheet(def);
    tl_budget sum = summed_times(jax);
    tl_put_timeline_rows(sheet, sum);
    if (def->argument)
        add_overlap_row(sheet, sum);
    tl_jax_scale_column(sheet, "time ms", "time ms", 1.0 / (double)jax->gpus.count);
    return sheet;
}
