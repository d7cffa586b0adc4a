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

typedef struct {
    size_t place;
    const char *phase;
    int64_t tokens, requests, start_ns, host_ns;
    bool steady;
    tl_text name, trace;
    int64_t number;
} step_row;

enum { LABELLED = 1 };

/* clang-format off */
static const tl_field step_fields[] = {
    {"step", TL_VALUE, TL_MEMBER(step_row, place), TL_IS_STEP, TL_NO_UNIT, "its place, from 0"},
    {"phase", TL_VALUE, TL_MEMBER(step_row, phase), TL_IS_NAME, TL_NO_UNIT, "of a serving engine: prefill, decode or both", LABELLED},
    {"tokens", TL_VALUE, TL_MEMBER(step_row, tokens), TL_IS_TOKENS, TL_NO_UNIT, "in its batch", LABELLED},
    {"requests", TL_VALUE, TL_MEMBER(step_row, requests), TL_NO_ROLE, TL_NO_UNIT, "in its batch", LABELLED},
    {"steady", TL_VALUE, TL_MEMBER(step_row, steady), TL_NO_ROLE, TL_NO_UNIT, "whether the load is near its peak"},
    {"start (µs)", TL_VALUE, TL_MEMBER(step_row, start_ns), TL_NO_ROLE, TL_US, "its start"},
    {"host time (µs)", TL_VALUE, TL_MEMBER(step_row, host_ns), TL_IS_HOST_TIME, TL_US, "its range on the host"},
    {"name", TL_VALUE, TL_MEMBER(step_row, name), TL_IS_NAME, TL_NO_UNIT, "its range or first call"},
    {"trace", TL_VALUE, TL_MEMBER(step_row, trace), TL_NO_ROLE, TL_NO_UNIT, "the file"},
    {"number", TL_VALUE, TL_MEMBER(step_row, number), TL_NO_ROLE, TL_NO_UNIT, "what tl-select --step and the other programs call it"},
    {0},
};
/* clang-format on */

const tl_sheet_def *const tl_split_sheets[] = {
    &(const tl_sheet_def){"steps", "The steps that tl-split can cut along.", step_fields}, NULL};

void tl_summarize_steps(tl_sheet *sheet, tl_text base, const tl_forest *forest,
                        const tl_engine_steps *steps, const tl_step_ranges *steady) {
    for (size_t place = 0, region = 0; place < steps->count; place++) {
        const tl_engine_step *step = &steps->items[place];
        bool is_labelled = step->label.tier != TL_TIER_NONE;
        region += region < steady->count && place >= steady->items[region].end;
        const tl_host_step *host = tl_host_step_of(forest, step);
        step_row row = {place,
                        tl_phase_name(tl_phase_of(&step->label)),
                        step->label.batch_size,
                        tl_step_requests(step),
                        step->time.start_ns,
                        step->time.end_ns - step->time.start_ns,
                        region < steady->count && place >= steady->items[region].first,
                        tl_step_name(forest, step),
                        base,
                        host ? host->number : TL_MISSING};
        tl_add_item_rows(
            sheet, step_fields,
            &(tl_items){.array = &row, .count = 1, .features = is_labelled ? LABELLED : 0});
    }
}
