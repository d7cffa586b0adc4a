#include "split/summary.h"

static void put_count(tl_details *details, const char *key, const char *column, int64_t count) {
    tl_details_put(details, key, column, tl_integer_cell(count));
}

static void put_duration(tl_details *details, const char *key, int64_t time_ns) {
    tl_details_put(details, key, NULL, tl_time_cell(time_ns));
    tl_sheet_put(details->sheet, key, tl_number_cell(tl_round(tl_microseconds(time_ns), 2)));
}

static void put_step(tl_details *details, const tl_engine_step *step) {
    tl_details_open(details, NULL, '{');
    put_count(details, "batch_size", NULL, step->label.batch_size);
    put_count(details, "num_requests", NULL, tl_step_requests(step));
    put_count(details, "context_requests", NULL, step->label.context.requests);
    put_count(details, "context_sum", NULL, step->label.context.sq);
    put_count(details, "generation_requests", NULL, step->label.generation.requests);
    put_count(details, "generation_sum", NULL, step->label.generation.sq);
    tl_details_close(details, '}');
}

static void put_mix(tl_details *details, tl_step_mix mix) {
    tl_details_open(details, "phase", '{');
    put_count(details, "num_prefill", "phase_num_prefill", mix.counts[TL_PHASE_PREFILL]);
    put_count(details, "num_prefilldecode", "phase_num_prefilldecode", mix.counts[TL_PHASE_MIXED]);
    put_count(details, "num_decode", "phase_num_decode", mix.counts[TL_PHASE_DECODE]);
    put_count(details, "avg_bs", "phase_avg_bs", mix.mean_batch_size);
    put_count(details, "avg_conc", "phase_avg_conc", mix.mean_requests);
    tl_details_close(details, '}');
}

void tl_summarize_piece(tl_details *details, uint32_t number, const char *path,
                        const tl_piece_figures *figures, const tl_engine_steps *steps,
                        const tl_indices *places) {
    tl_sheet_add_row(details->sheet);
    tl_details_open(details, NULL, '{');
    put_count(details, "idx", "idx", number);
    tl_details_put(details, "output_path", "output_path", tl_string_cell(path));
    put_count(details, "event_count", "event_count", figures->event_count);
    put_count(details, "num_gpu_events", "num_gpu_events", figures->gpu_event_count);
    put_duration(details, "gpu_duration", figures->gpu_span_ns);
    put_duration(details, "gpu_busy_duration", figures->gpu_time_ns);
    tl_details_open(details, "steps", '[');
    TL_EACH(place, *places)
        put_step(details, &steps->items[*place]);
    tl_details_close(details, ']');
    put_mix(details, tl_mix_of(steps, places));
    tl_sheet_put(details->sheet, "num_steps", tl_integer_cell((int64_t)places->count));
    tl_details_close(details, '}');
}

void tl_summarize_steps(tl_sheet *sheet, tl_text base, const tl_forest *forest,
                        const tl_engine_steps *steps, const tl_step_ranges *steady) {
    for (size_t place = 0, region = 0; place < steps->count; place++) {
        const tl_engine_step *step = &steps->items[place];
        bool is_labelled = step->label.tier != TL_TIER_NONE;
        region += region < steady->count && place >= steady->items[region].end;
        tl_sheet_add_row(sheet);
        tl_sheet_put(sheet, "step", tl_integer_cell((int64_t)place));
        if (is_labelled) {
            tl_sheet_put(sheet, "phase", tl_string_cell(tl_phase_name(tl_phase_of(&step->label))));
            tl_sheet_put(sheet, "tokens", tl_integer_cell(step->label.batch_size));
            tl_sheet_put(sheet, "requests", tl_integer_cell(tl_step_requests(step)));
        }
        tl_sheet_put(sheet, "steady",
                     tl_flag_cell(region < steady->count && place >= steady->items[region].first));
        tl_sheet_put(sheet, "start (µs)", tl_time_cell(step->time.start_ns));
        tl_sheet_put(sheet, "host time (µs)",
                     tl_time_cell(step->time.end_ns - step->time.start_ns));
        tl_sheet_put(sheet, "name", tl_text_cell(tl_record_name(forest, step->event)));
        tl_sheet_put(sheet, "trace", tl_text_cell(base));
    }
}
