#include "tracelens/rocprof/records.h"

#include "json/quote.h"

enum { AXES = 3 };

void tl_count_left_out(tl_warning *warning, const tl_trace *trace, uint32_t node) {
    warning->count++;
    warning->time_ns = tl_add(warning->time_ns, tl_node_at(trace, node)->dur_ns);
}

void tl_warn_left_out(tl_report *report, const tl_warning *warning) {
    if (warning->count)
        tl_report_warn(report, warning);
}

tl_id tl_recorded_name(tl_event_table *table, uint32_t node) {
    tl_text suffix = tl_tag_find(tl_node_tags(table->trace, node), "suffix");
    tl_buffer unescaped = {0};
    table->text.size = 0;
    tl_put(&table->text, tl_node_name(table->trace, node));
    tl_put(&table->text, tl_json_unquote(suffix, &unescaped));
    tl_buffer_free(&unescaped);
    return tl_intern(&table->report->labels, tl_buffer_text(&table->text));
}

static bool read_axes(const tl_trace *trace, uint32_t node, const char *key, int64_t *axes) {
    tl_text list = tl_tag_find(tl_node_tags(trace, node), key);
    bool present = tl_text_starts(list, "[") && tl_text_ends(list, "]");
    tl_text rest = present ? (tl_text){list.data + 1, list.size - 2} : TL_ABSENT;
    for (size_t axis = 0; axis < AXES; axis++) {
        tl_text item;
        axes[axis] = tl_text_split(&rest, ',', &item) ? tl_value_integer(item, 0) : present;
    }
    return present;
}

void tl_kernel_block(const tl_trace *trace, uint32_t node, int64_t axes[3]) {
    read_axes(trace, node, "block", axes);
}

void tl_kernel_work_items(const tl_trace *trace, uint32_t node, int64_t axes[3]) {
    if (read_axes(trace, node, "work_items", axes))
        return;
    int64_t block[AXES];
    read_axes(trace, node, "grid", axes);
    read_axes(trace, node, "block", block);
    for (size_t axis = 0; axis < AXES; axis++)
        if (__builtin_mul_overflow(axes[axis], block[axis], &axes[axis]))
            axes[axis] = INT64_MAX;
}

tl_indices tl_nodes_of_kind(const tl_trace *trace, tl_kind kind) {
    tl_indices nodes = {0};
    for (uint32_t node = 0; node < trace->nodes.count; node++)
        if (tl_node_at(trace, node)->kind == kind)
            TL_PUSH(nodes, node);
    tl_sort(nodes.items, nodes.count, tl_by_uid, trace);
    return nodes;
}

tl_gpu_numbers tl_number_gpus(const tl_report *report) {
    const tl_trace *trace = report->trace;
    tl_gpu_numbers numbers = {TL_NEW(uint32_t, trace->threads.count)};
    for (size_t thread = 0; thread < trace->threads.count; thread++)
        numbers.of_thread[thread] = TL_NONE;
    tl_indices kernels = tl_nodes_of_kind(trace, TL_KIND_KERNEL);
    tl_sort(kernels.items, kernels.count, tl_by_start, trace);
    TL_EACH(kernel, kernels) {
        const tl_node *node = tl_node_at(trace, *kernel);
        if (tl_is_visible(report, *kernel) && numbers.of_thread[node->thread] == TL_NONE)
            numbers.of_thread[node->thread] =
                tl_intern(&numbers.agents, tl_node_thread(trace, *kernel)->pid);
    }
    TL_RELEASE(kernels);
    return numbers;
}

void tl_gpu_numbers_free(tl_gpu_numbers *numbers) {
    tl_free(numbers->of_thread);
    tl_strings_free(&numbers->agents);
}
