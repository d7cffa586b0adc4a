#include "account/speed_of_light.h"

#include "account/passes.h"

/* Sums over the steps of a phase, on all GPUs. */
typedef struct {
    double steps, tokens, step_us;
    double weights_us, cache_us; /* in the kernels that read those */
    tl_pass_cost cost;
} phase_sum;

typedef struct {
    const char *phase, *estimated;
    double tokens, step_us, token_us, floor_us, bandwidth_us, percent;
    double weight_gbytes, weights_us, weights_percent, cache_gbytes, cache_us, cache_percent;
} row;

#define OF(member) TL_MEMBER(row, member)
/* clang-format off */
const tl_field tl_speed_of_light_fields[] = {
    {"phase",              TL_KEY,   OF(phase),           TL_IS_NAME,           0,          "prefill, decode, mixed or training"},
    {"tokens",             TL_MEAN,  OF(tokens),          TL_IS_TOKENS,         0,          "in a step"},
    {"step_us",            TL_MEAN,  OF(step_us),         TL_IS_TIME,           TL_US,      "its period; in decode, the time between a request's tokens"},
    {"us_per_token",       TL_VALUE, OF(token_us),        TL_IS_TOKEN_TIME,     TL_US,      "that time over the step's tokens"},
    {"floor_us",           TL_MEAN,  OF(floor_us),        TL_IS_ROOFLINE_TIME,  TL_US,      "the sum of the parts' rooflines, at the datasheet's peaks"},
    {"floor_percent",      TL_VALUE, OF(percent),         TL_IS_ROOFLINE_SHARE, TL_PERCENT, "that floor as a share of the step"},
    {"weight_percent",     TL_VALUE, OF(weights_percent), 0,                    TL_PERCENT, "the share of the bandwidth at which GEMM and MoE kernels read the weights"},
    {"kv_percent",         TL_VALUE, OF(cache_percent),   0,                    TL_PERCENT, "the share of the bandwidth at which attention kernels read the KV cache"},
    {"bandwidth_floor_us", TL_MEAN,  OF(bandwidth_us),    0,                    TL_US,      "all bytes over the GPU's bandwidth"},
    {"weight_gbytes",      TL_MEAN,  OF(weight_gbytes),   TL_IS_BYTES,          TL_GB,      "the weights that are read"},
    {"weight_us",          TL_MEAN,  OF(weights_us),      0,                    TL_US,      "the own time of GEMM and MoE kernels"},
    {"kv_gbytes",          TL_MEAN,  OF(cache_gbytes),    0,                    TL_GB,      "the KV cache that is read"},
    {"kv_us",              TL_MEAN,  OF(cache_us),        0,                    TL_US,      "the own time of attention kernels"},
    {"estimated",          TL_VALUE, OF(estimated),       0,                    0,          "what the figures assume"},
    {0},
};
/* clang-format on */

/* By phase: the steps that are not steady, then those that are. */
typedef phase_sum phase_sums[TL_PHASE_COUNT][2];

static void add_gpu(phase_sums sums, const tl_account *account, const tl_gpu_account *gpu,
                    const tl_costs *costs) {
    tl_step_passes passes = tl_passes_of(account, gpu, costs);
    if (!passes.count) {
        TL_RELEASE(passes);
        return;
    }
    phase_sum **sum_of_step = TL_NEW(phase_sum *, gpu->steps.count + 1);
    for (size_t i = 0; gpu->steps.count && i < passes.count; i++) {
        const tl_step_pass *each = &passes.items[i];
        const tl_step *step = &gpu->steps.items[each->step];
        tl_step_phase phase = each->pass.trains               ? TL_PHASE_IDLE
                              : each->pass.prefill.count == 0 ? TL_PHASE_DECODE
                              : each->pass.decode.count > 0 || step->host->phase == TL_PHASE_MIXED
                                  ? TL_PHASE_MIXED
                                  : TL_PHASE_PREFILL;
        phase_sum **sum = &sum_of_step[each->step];
        if (!*sum) {
            *sum = &sums[phase][step->steady];
            (*sum)->steps++;
            (*sum)->step_us += tl_microseconds(step->budget.total_ns);
        }
        (*sum)->tokens += each->pass.prefill.sq + each->pass.decode.sq;
        tl_add_pass(&(*sum)->cost, costs->workload, &each->pass);
    }
    TL_EACH(event, gpu->events) {
        uint32_t step = account->events[*event].step;
        tl_work work = tl_event_node(account, *event)->work;
        if (step == TL_NONE || !sum_of_step[step] || work > TL_WORK_MOE)
            continue;
        tl_interval own = tl_own_time(account, *event);
        *(work == TL_WORK_ATTENTION ? &sum_of_step[step]->cache_us
                                    : &sum_of_step[step]->weights_us) +=
            tl_microseconds(own.end_ns - own.start_ns);
    }
    tl_free(sum_of_step);
    TL_RELEASE(passes);
}

void tl_add_speed_of_light(tl_sheet *sheet, const tl_account *account, const tl_costs *costs) {
    const tl_gpu *limits = tl_gpu_at_peak(costs->gpu);
    phase_sums sums = {0};
    tl_arena arena = {0};
    TL_EACH(gpu, account->gpus)
        add_gpu(sums, account, gpu, costs);
    for (tl_step_phase phase = 0; phase < TL_PHASE_COUNT; phase++) {
        const phase_sum *sum = &sums[phase][sums[phase][true].steps > 0];
        if (sum->steps == 0)
            continue;
        tl_part_cost total = tl_pass_total(&sum->cost);
        double floor_us = tl_pass_floor_us(limits, &sum->cost);
        row mean = {
            phase == TL_PHASE_IDLE ? "training" : tl_phase_word(phase),
            isnan(total.flops) ? "the labels lack the requests' lengths; give --length"
                               : tl_assumptions(total.assumes, &arena),
            .tokens = sum->tokens / sum->steps,
            .step_us = sum->step_us / sum->steps,
            .token_us = sum->step_us / sum->tokens,
            .floor_us = floor_us / sum->steps,
            .bandwidth_us = tl_bandwidth_floor_us(limits, total.bytes) / sum->steps,
            .percent = 100 * tl_ratio(floor_us, sum->step_us),
            .weight_gbytes = total.weight_bytes / sum->steps / 1e9,
            .weights_us = sum->weights_us / sum->steps,
            .weights_percent =
                100 * tl_ratio(tl_bandwidth_floor_us(limits, total.weight_bytes), sum->weights_us),
            .cache_gbytes = total.cache_bytes / sum->steps / 1e9,
            .cache_us = sum->cache_us / sum->steps,
            .cache_percent =
                100 * tl_ratio(tl_bandwidth_floor_us(limits, total.cache_bytes), sum->cache_us),
        };
        /* Bytes that were taken from the time would only give that time back. */
        if (total.assumes & TL_ASSUMES_FEWER_EXPERTS)
            mean.weights_percent = NAN;
        tl_add_row(sheet, tl_speed_of_light_fields, &mean);
    }
    tl_arena_free(&arena);
}
