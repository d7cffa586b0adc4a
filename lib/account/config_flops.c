#include "account/config_flops.h"

#include "account/labels.h"
#include "account/passes.h"
#include "base/sort.h"

enum { KINDS = TL_WORK_MOE + 1 };

/* The events of one kind in one layer of a step. */
typedef struct {
    double time_ns;
    tl_part_cost cost;
} share;

typedef struct {
    tl_account *account;
    const tl_stated_workload *workload;
    tl_labeller *labeller;
    tl_event_cost *by_event;
    share (*layers)[KINDS]; /* of the step in hand; the last has what is in no layer */
} job;

static share *share_of(job *work, uint32_t event) {
    size_t count = work->workload->model.layer_count;
    tl_id label = tl_label_of(work->labeller, TL_LABEL_LAYER, event);
    int64_t layer;
    bool in_layer = tl_parse_integer(tl_string(&work->account->labels, label), &layer) &&
                    (uint64_t)layer < count;
    return &work->layers[in_layer ? (size_t)layer : count]
                        [tl_event_node(work->account, event)->work];
}

static double weight_of(const job *work, uint32_t event) {
    return (double)TL_MAX(tl_event_node(work->account, event)->dur_ns, 1);
}

/* Without kernels of their own, attention and experts run as plain products. */
static void add_pass(job *work, const tl_pass *pass, const share *whole) {
    for (size_t layer = 0; layer <= work->workload->model.layer_count; layer++) {
        tl_pass_cost cost = {0};
        tl_add_layer(&cost, work->workload, pass, layer);
        for (tl_pass_part part = 0; part < TL_PASS_PARTS; part++) {
            tl_work kind = tl_work_named(tl_text_of(tl_pass_part_work(part)));
            tl_add_part(&work->layers[layer][whole[kind].time_ns > 0 ? kind : TL_WORK_GEMM].cost,
                        &cost.parts[part]);
        }
    }
}

static void apply_to_step(job *work, tl_span events, const tl_step_pass *passes,
                          size_t pass_count) {
    size_t count = work->workload->model.layer_count + 1;
    memset(work->layers, 0, count * sizeof *work->layers);
    share whole[KINDS] = {0};
    TL_EACH(event, events) {
        share_of(work, *event)->time_ns += weight_of(work, *event);
        whole[tl_event_node(work->account, *event)->work].time_ns += weight_of(work, *event);
    }
    for (size_t i = 0; i < pass_count; i++)
        add_pass(work, &passes[i].pass, whole);
    bool layers_differ[KINDS] = {0};
    for (size_t layer = 0; layer < count; layer++) {
        for (size_t kind = 0; kind < KINDS; kind++) {
            const share *own = &work->layers[layer][kind];
            tl_add_part(&whole[kind].cost, &own->cost);
            layers_differ[kind] |= (own->time_ns > 0) != (own->cost.spec != NULL);
        }
    }
    TL_EACH(event, events) {
        size_t kind = tl_event_node(work->account, *event)->work;
        const share *own = layers_differ[kind] ? &whole[kind] : share_of(work, *event);
        double part = weight_of(work, *event) / own->time_ns;
        if (own->cost.flops > 0)
            work->by_event[*event] = (tl_event_cost){
                {own->cost.flops * part, own->cost.bytes * part}, tl_text_of(own->cost.spec), true};
    }
}

static int by_step(const void *context, uint32_t a, uint32_t b) {
    const tl_account_event *events = context;
    return TL_COMPARE(events[a].step, events[b].step);
}

static void apply_to_gpu(job *work, const tl_gpu_account *gpu, const tl_costs *costs) {
    const tl_account_event *all = work->account->events;
    tl_step_passes passes = tl_passes_of(work->account, gpu, costs);
    tl_indices events = {0};
    TL_EACH(event, gpu->events)
        if (tl_event_node(work->account, *event)->work < KINDS)
            TL_PUSH(events, *event);
    tl_sort(events.items, events.count, by_step, all);
    size_t pass = 0;
    for (size_t first = 0, end = 0; first < events.count; first = end) {
        while (end < events.count && all[events.items[end]].step == all[events.items[first]].step)
            end++;
        uint32_t step = gpu->steps.count ? all[events.items[first]].step : 0;
        while (pass < passes.count && passes.items[pass].step < step)
            pass++;
        size_t count = 0;
        while (pass + count < passes.count && passes.items[pass + count].step == step)
            count++;
        if (count)
            apply_to_step(work, (tl_span){events.items + first, end - first}, passes.items + pass,
                          count);
    }
    TL_RELEASE(events);
    TL_RELEASE(passes);
}

void tl_apply_config(tl_account *account, tl_costs *costs, tl_event_cost *by_event) {
    if (!costs->workload || !costs->workload->has_model)
        return;
    job work = {account, costs->workload, tl_labeller_open(account, costs, 0), by_event,
                (void *)TL_NEW(share, KINDS * (costs->workload->model.layer_count + 1))};
    TL_EACH(gpu, account->gpus)
        apply_to_gpu(&work, gpu, costs);
    tl_free(work.layers);
    tl_labeller_close(work.labeller);
}
