#include "split/steps.h"

void tl_list_steps(tl_indices *places, tl_step_range range) {
    for (uint32_t place = range.first; place < range.end; place++)
        TL_PUSH(*places, place);
}

tl_step_mix tl_mix_of(const tl_engine_steps *steps, const tl_indices *places) {
    tl_step_mix mix = {0};
    TL_EACH(place, *places) {
        const tl_engine_step *step = &steps->items[*place];
        mix.counts[tl_phase_of(&step->label)]++;
        mix.mean_batch_size = tl_add(mix.mean_batch_size, step->label.batch_size);
        mix.mean_requests = tl_add(mix.mean_requests, tl_step_requests(step));
    }
    int64_t count = TL_MAX((int64_t)places->count, 1);
    mix.mean_batch_size /= count;
    mix.mean_requests /= count;
    return mix;
}

void tl_put_mix(tl_buffer *name, tl_step_mix mix) {
    tl_put_format(name, "prefill_%lld_prefilldecode_%lld_decode_%lld_bs%lld_conc%lld",
                  (long long)mix.counts[TL_PHASE_PREFILL], (long long)mix.counts[TL_PHASE_MIXED],
                  (long long)mix.counts[TL_PHASE_DECODE], (long long)mix.mean_batch_size,
                  (long long)mix.mean_requests);
}

tl_engine_steps tl_profiler_steps_of(const tl_forest *forest) {
    tl_engine_steps steps = {0};
    TL_EACH(step, forest->steps)
        TL_PUSH(steps, tl_unlabelled_step(step->step.host, step->record));
    tl_engine_steps_finish(&steps);
    return steps;
}
