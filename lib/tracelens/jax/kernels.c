#include "tracelens/jax/kernels.h"

#include "base/period.h"

void tl_jax_free(tl_jax_profile *jax) {
    tl_event_table_free(&jax->table);
    tl_free(jax->by_node);
    tl_jax_variants_free(&jax->known);
    TL_RELEASE(jax->gpus);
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
        return TL_CLASS_COPY;
    return event->gpu_class == TL_CLASS_COMM ? TL_CLASS_COMM : TL_CLASS_COMPUTE;
}

static void add_gpu(tl_jax_profile *jax, tl_span events) {
    TL_PUSH(jax->gpus,
            (tl_jax_gpu){tl_node_thread(jax->table.trace, events.items[0])->pid,
                         tl_budget_of_nodes(jax->table.report->account, events, class_of)});
}

static void add_kernel(tl_jax_profile *jax, uint32_t node) {
    const tl_jax_variant *variant = tl_jax_variant_of(&jax->known, node);
    jax->by_node[node] = (tl_jax_kernel){{.model = variant->model}, variant};
    jax->table.rows[node] = (struct tl_event_row){variant->label, variant->category};
    TL_PUSH(jax->table.kernels, node);
}

/* The kernels, which have these names, run one instruction some number of times. */
static void time_executions(tl_jax_profile *jax, const uint32_t *kernels, const tl_indices *names) {
    size_t length = tl_shortest_tile(names->items, names->count);
    for (size_t start = 0; start < names->count; start += length) {
        tl_span execution = {kernels + start, length};
        int64_t time_ns = tl_summed_ns(jax->table.trace, execution);
        TL_EACH(node, execution)
            jax->by_node[*node].execution.time_ns = time_ns;
    }
}

static bool share_a_run(const tl_jax_profile *jax, uint32_t a, uint32_t b) {
    return jax->by_node[a].variant->instruction == jax->by_node[b].variant->instruction &&
           tl_node_thread(jax->table.trace, a) == tl_node_thread(jax->table.trace, b);
}

static void find_executions(tl_jax_profile *jax) {
    const uint32_t *kernels = jax->table.kernels.items;
    size_t count = jax->table.kernels.count;
    tl_indices names = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        names.count = 0;
        for (; end < count && share_a_run(jax, kernels[first], kernels[end]); end++)
            TL_PUSH(names, jax->table.rows[kernels[end]].name);
        time_executions(jax, kernels + first, &names);
    }
    TL_RELEASE(names);
}

bool tl_jax_read(tl_jax_profile *jax, tl_report *report, const void *settings) {
    const tl_trace *trace = report->trace;
    size_t count = trace->gpu.count;
    *jax = (tl_jax_profile){tl_event_table_new(report, (tl_classifier){tl_jax_categories}),
                            settings,
                            TL_NEW(tl_jax_kernel, trace->nodes.count),
                            {report}};
    jax->table.items = jax->by_node;
    jax->table.item_size = sizeof *jax->by_node;
    if (!count)
        return tl_fail(report->error,
                       "%.*s: there is no GPU event to report on; profile a run on GPUs, or list "
                       "the events of a CPU or TPU run with tl-parse",
                       TL_SPELL(tl_facts_file(&trace->facts, &jax->known.arena)));
    uint32_t *events = memcpy(TL_NEW(uint32_t, count), trace->gpu.items, count * sizeof *events);
    tl_sort(events, count, by_stream_and_start, trace);
    for (size_t i = 0, first_of_gpu = 0; i < count; i++) {
        if (tl_node_at(trace, events[i])->kind == TL_KIND_KERNEL)
            add_kernel(jax, events[i]);
        if (i + 1 == count || !tl_on_one_gpu(trace, events[i], events[i + 1])) {
            add_gpu(jax, (tl_span){events + first_of_gpu, i + 1 - first_of_gpu});
            first_of_gpu = i + 1;
        }
    }
    tl_free(events);
    find_executions(jax);
    return true;
}
