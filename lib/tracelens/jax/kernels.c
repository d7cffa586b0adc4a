#include "tracelens/jax/kernels.h"

#include "base/period.h"

void tl_jax_kernels_free(tl_jax_kernels *table) {
    TL_RELEASE(table->kernels);
    TL_RELEASE(table->gpus);
    TL_RELEASE(table->sorts);
    tl_map_free(&table->sort_by_name_and_tags);
    tl_strings_free(&table->texts);
    tl_buffer_free(&table->text);
    tl_arena_free(&table->arena);
}

/* Numbers spelled in decimal rise with their length. */
static int compare_ids(tl_text a, tl_text b) {
    return a.size != b.size ? TL_COMPARE(a.size, b.size) : tl_text_compare(a, b);
}

static int by_stream_and_start(const void *trace, uint32_t a, uint32_t b) {
    const tl_thread *left = tl_node_thread(trace, a);
    const tl_thread *right = tl_node_thread(trace, b);
    int order = left == right ? 0 : compare_ids(left->pid, right->pid);
    if (!order && left != right)
        order = compare_ids(left->tid, right->tid);
    return order ? order : tl_by_start(trace, a, b);
}

/* Here a fill counts as a copy, and ROCm's copy kernels as computation. */
static tl_gpu_class class_of(const tl_node *event) {
    if (event->kind != TL_KIND_KERNEL)
        return TL_CLASS_MEMCPY;
    return event->gpu_class == TL_CLASS_COMM ? TL_CLASS_COMM : TL_CLASS_COMPUTE;
}

static void add_gpu(tl_jax_kernels *table, tl_span events) {
    const tl_trace *trace = table->report->trace;
    tl_trace classed = {0};
    TL_EACH(event, events) {
        TL_PUSH(classed.nodes, *tl_node_at(trace, *event));
        TL_LAST(classed.nodes).gpu_class = (uint8_t)class_of(tl_node_at(trace, *event));
    }
    uint32_t *all = tl_identity(events.count);
    TL_PUSH(table->gpus, (tl_jax_gpu){tl_node_thread(trace, events.items[0])->pid,
                                      tl_gpu_times_of(&classed, (tl_span){all, events.count}, 0)});
    free(all);
    TL_RELEASE(classed.nodes);
}

/* The kernels from `first` on, which have these names, run one instruction some number of times. */
static void time_executions(tl_jax_kernels *table, uint32_t first, const tl_indices *names) {
    uint32_t length = (uint32_t)tl_shortest_tile(names->items, names->count);
    for (uint32_t start = first; start < first + names->count; start += length) {
        int64_t op_ns = 0;
        for (uint32_t kernel = start; kernel < start + length; kernel++)
            op_ns = tl_add(op_ns, tl_jax_node(table, kernel)->dur_ns);
        for (uint32_t kernel = start; kernel < start + length; kernel++)
            table->kernels.items[kernel].op_ns = op_ns;
    }
}

static void find_executions(tl_jax_kernels *table) {
    const tl_jax_kernel *kernels = table->kernels.items;
    tl_indices names = {0};
    for (uint32_t first = 0, end = 0; first < table->kernels.count; first = end) {
        names.count = 0;
        for (; end < table->kernels.count &&
               kernels[end].sort->instruction == kernels[first].sort->instruction &&
               tl_jax_stream(table, end) == tl_jax_stream(table, first);
             end++)
            TL_PUSH(names, tl_jax_node(table, end)->name);
        time_executions(table, first, &names);
    }
    TL_RELEASE(names);
}

bool tl_jax_kernels_read(tl_jax_kernels *table, tl_report *report) {
    const tl_trace *trace = report->trace;
    size_t count = trace->gpu.count;
    *table = (tl_jax_kernels){.report = report};
    if (!count)
        return tl_fail(report->error,
                       "%.*s: there is no GPU event to report on; profile a run on GPUs, or list "
                       "the events of a CPU or TPU run with tl-parse",
                       TL_SPELL(tl_facts_file(&trace->facts, &table->arena)));
    uint32_t *events = memcpy(TL_NEW(uint32_t, count), trace->gpu.items, count * sizeof *events);
    tl_sort(events, count, by_stream_and_start, trace);
    for (size_t i = 0, first_of_gpu = 0; i < count; i++) {
        if (tl_node_at(trace, events[i])->kind == TL_KIND_KERNEL)
            TL_PUSH(table->kernels, (tl_jax_kernel){tl_jax_sort_of(table, events[i]), events[i]});
        if (i + 1 == count || !tl_text_equal(tl_node_thread(trace, events[i])->pid,
                                             tl_node_thread(trace, events[i + 1])->pid)) {
            add_gpu(table, (tl_span){events + first_of_gpu, i + 1 - first_of_gpu});
            first_of_gpu = i + 1;
        }
    }
    free(events);
    find_executions(table);
    return true;
}
