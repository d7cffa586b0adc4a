#include "account/mfu.h"

#include "account/budget.h"

/* Of the matrix kernels' time, this much must have FLOPs. */
enum { LEAST_COVERAGE_PERCENT = 95 };

/* Sums over the matrix events of the steady steps. */
typedef struct {
    double time_ns, modelled_ns, config_ns;
    double flops, peak_us;
    tl_strings specs;
    bool lost_work;
} matrix_work;

static matrix_work add_up(const tl_account *account, const tl_gpu_account *gpu,
                          const tl_gpu *limits, const tl_event_cost *by_event) {
    matrix_work sum = {0};
    TL_EACH(event, gpu->events) {
        const tl_step *step = tl_event_step(account, *event);
        if (!tl_is_matrix_work(TL_MIN(account->events[*event].work, TL_WORK_OTHER)) ||
            (gpu->steps.count && !(step && step->steady)))
            continue;
        const tl_node *node = tl_event_node(account, *event);
        const tl_event_cost *cost = &by_event[*event];
        sum.time_ns += (double)node->dur_ns;
        sum.lost_work |= step && step->host->lost_work;
        if (isnan(cost->work.flops))
            continue;
        sum.modelled_ns += (double)node->dur_ns;
        sum.config_ns += cost->from_config ? (double)node->dur_ns : 0;
        sum.flops += cost->work.flops;
        /* Routing and cache writes count as matrix work, and have next to no FLOPs. */
        if (!tl_text_starts(cost->spec, "matrix_"))
            continue;
        double tflops = tl_gpu_rate(limits, cost->spec);
        sum.peak_us += tl_ratio(cost->work.flops, tflops * 1e6);
        tl_intern(&sum.specs, tl_text_after(cost->spec, strlen("matrix_")));
    }
    return sum;
}

/* Appends the peak that the figure is of, and gives it in TFLOP/s. Several precisions make one
 * peak, by their FLOPs. Where too little has shapes to tell, it is that of 16 bits. */
static double put_peak(tl_buffer *text, const matrix_work *sum, bool is_covered,
                       const tl_gpu *limits) {
    tl_text usual = tl_gpu_rate(limits, TL_TEXT("matrix_bf16")) > 0 ? TL_TEXT("matrix_bf16")
                                                                    : TL_TEXT("matrix_fp16");
    double tflops =
        is_covered ? tl_ratio(sum->flops, sum->peak_us * 1e6) : tl_gpu_rate(limits, usual);
    tl_put_format(text, "of %.4g TFLOP/s (", tflops);
    for (uint32_t i = 0; is_covered && i < tl_strings_count(&sum->specs); i++)
        tl_put_format(text, "%s%.*s", i ? " and " : "", TL_SPELL(tl_string(&sum->specs, i)));
    if (!is_covered)
        tl_put_format(text, "%.*s, assumed", TL_SPELL(tl_text_after(usual, strlen("matrix_"))));
    tl_put_char(text, ')');
    return tflops;
}

/* Appends what the figure rests on; or why there is none, and gives NaN. */
static double judge(tl_buffer *text, const matrix_work *sum, const tl_gpu *limits, bool is_given,
                    double flops_per_us) {
    double coverage = 100 * tl_ratio(sum->modelled_ns, sum->time_ns);
    bool is_covered = coverage >= LEAST_COVERAGE_PERCENT;
    if (!is_given && !is_covered) {
        if (coverage >= 1)
            tl_put_format(text, "only %.0f%% of the matrix kernels' time has FLOPs",
                          floor(coverage));
        else if (sum->time_ns > 0)
            tl_put_string(text, "the matrix kernels' FLOPs are not known");
        tl_put_string(text, text->size ? "; give --model-config or --model-flops" : "");
        return NAN;
    }
    if (!is_given && sum->lost_work) {
        tl_put_string(text, "the trace lacks some of the step's kernels; give --model-flops");
        return NAN;
    }
    double percent =
        limits ? 100 * tl_ratio(flops_per_us, 1e6 * put_peak(text, sum, is_covered, limits)) : NAN;
    if (percent <= 100) {
        tl_put_format(text, ", with FLOPs from %s",
                      is_given             ? "--model-flops"
                      : sum->config_ns > 0 ? "--model-config"
                                           : "the ops' shapes");
        return percent;
    }
    text->size = 0;
    if (isnan(percent))
        tl_put_string(text, "the GPU's peak is not known; give --gpu");
    else
        tl_put_format(text,
                      "it would be %.0f%%, so the FLOPs are not those of one step on this GPU",
                      percent);
    return NAN;
}

tl_mfu tl_mfu_of(const tl_account *account, const tl_gpu_account *gpu, const tl_costs *costs,
                 const tl_event_cost *by_event, tl_arena *arena) {
    const tl_gpu *limits = tl_gpu_at_peak(costs->gpu);
    matrix_work sum = add_up(account, gpu, limits, by_event);
    bool is_given = costs->workload && costs->workload->flops > 0;
    double flops =
        is_given ? costs->workload->flops : sum.flops / (double)TL_MAX(gpu->steady_count, 1);
    tl_mfu mfu = {flops > 0 ? flops / 1e9 : NAN, NAN};
    tl_buffer basis = {0};
    double step_us = tl_microseconds(tl_steady_budget(account, gpu).total_ns);
    if (account->has_idle && gpu->events.count)
        mfu.percent = judge(&basis, &sum, limits, is_given, tl_ratio(flops, step_us));
    mfu.basis = basis.size ? tl_arena_copy(arena, tl_buffer_text(&basis)) : TL_ABSENT;
    tl_buffer_free(&basis);
    tl_strings_free(&sum.specs);
    return mfu;
}
