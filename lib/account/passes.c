#include "account/passes.h"

#include <inttypes.h>

#include "base/sort.h"
#include "stream/tags.h"
#include "stream/warning.h"

static tl_requests requests_of(tl_step_side side) {
    return (tl_requests){(double)side.requests, (double)side.sq, (double)side.sk, (double)side.sqsq,
                         (double)side.sqsk};
}

/* False for a step of another model, such as a draft, and for one whose tokens are not stated. */
static bool read_pass(tl_text name, double length, tl_pass *pass) {
    tl_step_label label = tl_parse_step_label(name);
    *pass = (tl_pass){requests_of(label.context), requests_of(label.generation)};
    if (tl_text_has(name, "DRAFT") || tl_text_has(name, "diffusion") ||
        pass->prefill.sq + pass->decode.sq == 0)
        return false;
    if (label.has_sums)
        return true;
    double prompts = pass->prefill.count;
    double prompt = prompts > 0 ? pass->prefill.sq / prompts : 0;
    pass->prefill = tl_equal_requests(prompts, prompt, prompt);
    if (pass->decode.count > 0)
        pass->decode = tl_equal_requests(pass->decode.count, pass->decode.sq / pass->decode.count,
                                         length > 0 ? length : NAN);
    pass->assumes_lengths = true;
    return !tl_text_has(name, "VERIFY") && (prompts == 0 || prompt > 0);
}

/* In order of start. Of nested labels, the outermost that has sums, else the outermost. */
static tl_indices find_labels(const tl_trace *trace, tl_text pid) {
    tl_indices labels = {0};
    for (uint32_t node = 0; node < trace->nodes.count; node++)
        if (tl_node_at(trace, node)->kind == TL_KIND_RANGE &&
            (!pid.data || tl_text_equal(tl_node_thread(trace, node)->pid, pid)) &&
            tl_parse_step_label(tl_node_name(trace, node)).tier != TL_TIER_NONE)
            TL_PUSH(labels, node);
    tl_sort(labels.items, labels.count, tl_by_start, trace);
    size_t kept = 0;
    int64_t end_ns = INT64_MIN;
    TL_EACH(label, labels) {
        if (tl_node_at(trace, *label)->start_ns >= end_ns) {
            end_ns = tl_node_end_ns(trace, *label);
            labels.items[kept++] = *label;
        } else if (!tl_parse_step_label(tl_node_name(trace, labels.items[kept - 1])).has_sums &&
                   tl_parse_step_label(tl_node_name(trace, *label)).has_sums) {
            labels.items[kept - 1] = *label;
        }
    }
    labels.count = kept;
    return labels;
}

static tl_step_passes find_passes(const tl_account *account, const tl_gpu_account *gpu,
                                  const tl_stated_workload *workload) {
    tl_step_passes passes = {0};
    if (!workload || !workload->has_model || !account->has_idle)
        return passes;
    if (workload->tokens > 0) {
        for (uint32_t step = 0; step < TL_MAX(gpu->steps.count, 1); step++)
            if (!gpu->steps.count || !gpu->steps.items[step].host->lost_work)
                TL_PUSH(passes, (tl_step_pass){step, tl_training_pass(workload)});
        return passes;
    }
    const tl_trace *trace = account->trace;
    tl_indices labels =
        find_labels(trace, gpu->steps.count ? gpu->steps.items->host->pid : TL_ABSENT);
    size_t next = 0;
    for (uint32_t step = 0; step < gpu->steps.count; step++) {
        const tl_host_step *host = gpu->steps.items[step].host;
        size_t before = passes.count;
        bool is_known = !host->lost_work;
        for (; next < labels.count &&
               tl_node_at(trace, labels.items[next])->start_ns < host->host.end_ns;
             next++) {
            if (tl_node_at(trace, labels.items[next])->start_ns < host->host.start_ns)
                continue;
            tl_step_pass found = {step};
            is_known &=
                read_pass(tl_node_name(trace, labels.items[next]), workload->length, &found.pass);
            TL_PUSH(passes, found);
        }
        passes.count = is_known ? passes.count : before;
    }
    TL_RELEASE(labels);
    return passes;
}

/* A step's kernels beside what its passes ask of them. */
typedef struct {
    double kernels_us, experts_us;
    tl_pass_cost cost;
} step_load;

/* By step. The caller frees the array. */
static step_load *loads_of(const tl_account *account, const tl_gpu_account *gpu,
                           const tl_stated_workload *workload, tl_step_passes passes) {
    step_load *loads = TL_NEW(step_load, gpu->steps.count + 1);
    TL_EACH(event, gpu->events) {
        uint32_t step = gpu->steps.count ? account->events[*event].step : 0;
        const tl_node *node = tl_event_node(account, *event);
        if (step == TL_NONE)
            continue;
        loads[step].kernels_us += tl_microseconds(node->dur_ns);
        loads[step].experts_us += node->work == TL_WORK_MOE ? tl_microseconds(node->dur_ns) : 0;
    }
    TL_EACH(each, passes)
        tl_add_pass(&loads[each->step].cost, workload, &each->pass);
    return loads;
}

/* The GPU that ran the trace, which --gpu stands for only if the trace does not name it. */
static const tl_gpu *own_gpu(const tl_costs *costs) {
    const tl_gpu *named = tl_gpu_of_facts(&costs->trace->facts);
    return tl_gpu_at_peak(named ? named : costs->gpu);
}

/* Every step reads the weights outside the experts, less what stays in the GPU's cache. */
static bool is_too_fast(const step_load *load, const tl_gpu *gpu) {
    double bytes =
        tl_pass_total(&load->cost).weight_bytes - load->cost.parts[TL_EXPERTS].weight_bytes;
    return gpu && load->kernels_us > 0 &&
           tl_bandwidth_floor_us(gpu, bytes - gpu->cache_mb * 0x1p20) > load->kernels_us;
}

/* Real routing favours some experts, so random routing can ask for more than the memory gives. */
tl_step_passes tl_passes_of(const tl_account *account, const tl_gpu_account *gpu,
                            const tl_costs *costs) {
    tl_step_passes passes = find_passes(account, gpu, costs->workload);
    const tl_gpu *limits = own_gpu(costs);
    if (!passes.count || costs->workload->model.experts == 0 || !limits)
        return passes;
    step_load *loads = loads_of(account, gpu, costs->workload, passes);
    TL_EACH(each, passes) {
        const step_load *load = &loads[each->step];
        const tl_part_cost *experts = &load->cost.parts[TL_EXPERTS];
        double excess_us = tl_bandwidth_floor_us(limits, experts->bytes) - load->experts_us;
        if (load->experts_us > 0 && excess_us > 0 && !is_too_fast(load, limits))
            each->pass.spared_experts =
                excess_us / tl_bandwidth_floor_us(limits, experts->weight_bytes);
    }
    tl_free(loads);
    return passes;
}

void tl_warn_of_workload(tl_buffer *buffer, const tl_account *account, const tl_costs *costs) {
    static const tl_warning_type mismatch = {
        "config-mismatch",
        "the GPU cannot read the config's weights in the time that its kernels took", "step",
        "check that the config is this run's, and give --weight-type or --tp if the run was "
        "quantised or split"};
    static const tl_warning_type estimate = {
        "experts-estimated",
        "a trace does not show which experts were hit, so their bytes are an estimate", NULL,
        "trust the experts' FLOPs more than their bytes"};
    tl_warning too_fast = {&mismatch};
    unsigned assumes = 0;
    TL_EACH(gpu, account->gpus) {
        tl_step_passes passes = tl_passes_of(account, gpu, costs);
        step_load *loads = passes.count ? loads_of(account, gpu, costs->workload, passes) : NULL;
        for (size_t step = 0; loads && step <= gpu->steps.count; step++) {
            too_fast.count += is_too_fast(&loads[step], own_gpu(costs));
            assumes |= loads[step].cost.parts[TL_EXPERTS].assumes;
        }
        tl_free(loads);
        TL_RELEASE(passes);
    }
    tl_arena arena = {0};
    tl_warning routing = {&estimate,
                          .detail = tl_text_of(tl_assumptions(
                              assumes & (TL_ASSUMES_ROUTING | TL_ASSUMES_FEWER_EXPERTS), &arena))};
    if (too_fast.count || assumes)
        tl_warn(buffer, account->trace->rank, tl_facts_file(&account->trace->facts, &arena),
                too_fast.count ? &too_fast : &routing);
    tl_arena_free(&arena);
}

bool tl_check_workload(const tl_account *account, const tl_stated_workload *workload,
                       tl_error *error) {
    const tl_trace *trace = account->trace;
    if (!workload->has_model || !trace->gpu.count)
        return true;
    if (!account->has_idle)
        return tl_fail(
            error,
            "%s: --model-config needs whole steps of a run, not a capture or a selection of events",
            trace->input);
    int64_t gpu_count = (int64_t)account->gpus.count;
    TL_EACH(fact, trace->facts)
        gpu_count = TL_MAX(gpu_count, tl_tag_integer(fact->tags, "world_size", 0));
    if (gpu_count > 1 && !workload->states_parallelism)
        return tl_fail(error,
                       "%s: the job has %" PRId64
                       " GPUs; say with --tp and --ep how they share the model, or give --tp 1 if "
                       "each runs all of it",
                       trace->input, gpu_count);
    size_t count = 0;
    TL_EACH(gpu, account->gpus) {
        tl_step_passes passes = find_passes(account, gpu, workload);
        count += passes.count;
        TL_RELEASE(passes);
    }
    return count || tl_fail(error,
                            "%s: no whole step says how many tokens it has; --model-config needs a "
                            "serving engine's step labels, or --tokens and --length for training",
                            trace->input);
}
