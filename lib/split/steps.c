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

static bool is_of_step(const tl_forest *forest, const tl_forest_step *step,
                       const tl_tree_record *record) {
    return step->process == TL_NONE || tl_record_process(forest, record) == step->process;
}

/* A step that a stream states has only its times, so its range is known by its end. */
static uint32_t event_of(const tl_forest *forest, const tl_forest_step *step) {
    uint32_t first = TL_NONE;
    for (size_t i = tl_forest_first_from(forest, step->step.host.start_ns);
         i < forest->by_time.count; i++) {
        uint32_t index = forest->by_time.items[i];
        const tl_tree_record *record = tl_record_at(forest, index);
        if (record->start_ns == TL_MISSING || record->start_ns >= step->step.host.end_ns)
            break;
        if (!is_of_step(forest, step, record))
            continue;
        if ((record->kind == TL_KIND_RANGE || record->kind == TL_KIND_OP) &&
            tl_record_interval(record).end_ns == step->step.range_end_ns)
            return index;
        if (first == TL_NONE && (record->kind == TL_KIND_OP || record->kind == TL_KIND_API))
            first = index;
    }
    return first;
}

tl_engine_steps tl_found_steps_of(const tl_forest *forest) {
    tl_engine_steps steps = {0};
    TL_EACH(step, forest->steps) {
        tl_interval time = step->step.host;
        /* The time of a step includes its end. */
        time.end_ns = step->step.range_end_ns == TL_MISSING
                          ? time.end_ns - 1
                          : TL_MIN(step->step.range_end_ns, time.end_ns);
        TL_PUSH(steps, tl_unlabelled_step(time, event_of(forest, step)));
    }
    tl_engine_steps labels = tl_engine_steps_of(forest);
    TL_EACH(label, labels) {
        const tl_tree_record *range = tl_record_at(forest, label->event);
        uint32_t place =
            tl_forest_step_at(forest, tl_record_process(forest, range), range->start_ns);
        if (place != TL_NONE && steps.items[place].label.tier == TL_TIER_NONE)
            steps.items[place].label = label->label;
    }
    TL_RELEASE(labels);
    tl_engine_steps_finish(&steps);
    return steps;
}

tl_engine_steps tl_labelled_steps_of(const tl_forest *forest, bool as_tracelens) {
    tl_engine_steps steps = tl_engine_steps_of(forest);
    TL_EACH(step, steps)
        step->label.is_mixed &= !as_tracelens;
    return steps;
}

tl_text tl_step_name(const tl_forest *forest, const tl_engine_step *step) {
    return step->event == TL_NONE ? TL_ABSENT : tl_record_name(forest, step->event);
}

tl_text tl_step_pid(const tl_forest *forest, const tl_engine_step *step) {
    return step->event == TL_NONE
               ? TL_ABSENT
               : tl_thread_pid(&forest->threads, tl_record_at(forest, step->event)->thread);
}

const tl_host_step *tl_host_step_of(const tl_forest *forest, const tl_engine_step *step) {
    uint32_t place = tl_forest_step_at(
        forest, tl_process_named(&forest->threads, tl_step_pid(forest, step)), step->time.start_ns);
    return place == TL_NONE ? NULL : &forest->steps.items[place].step;
}
