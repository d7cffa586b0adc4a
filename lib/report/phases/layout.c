/* The sheets per phase of a serving trace: what a token costs in prefill, decode and mixed steps.
 */
#include "report/layout.h"

#include "report/phases/categories.h"
#include "tree/serving/steps.h"

/* Work launched between steps goes with that of idle steps, so that none is left out. */
static const struct {
    tl_step_phase phase;
    const char *name, *sheet;
} phases[] = {
    {TL_PHASE_PREFILL, "prefill", "phase_prefill"},
    {TL_PHASE_DECODE, "decode", "phase_decode"},
    {TL_PHASE_MIXED, "mixed", "phase_mixed"},
    {TL_PHASE_IDLE, "other", NULL},
};

typedef struct {
    int64_t steps, tokens, prefill_tokens, decode_tokens, requests;
    tl_indices events;
} phase_totals;

static tl_engine_steps find_steps(const tl_trace *trace) {
    tl_engine_steps steps = {0};
    TL_EACH_ROOT(root, trace) {
        const tl_node *node = tl_node_at(trace, root);
        if (node->kind == TL_KIND_RANGE && !(node->flags & TL_NODE_UNTIMED))
            tl_engine_steps_offer(&steps, tl_node_name(trace, root), tl_node_interval(trace, root),
                                  root);
    }
    tl_engine_steps_finish(&steps);
    return steps;
}

/* The GPU runs behind the host, so an event belongs to the step in which it was launched. */
static void add_up(tl_report *report, const tl_engine_steps *steps, phase_totals *totals) {
    TL_EACH(step, *steps) {
        const tl_step_label *label = &step->label;
        phase_totals *sum = &totals[tl_phase_of(label)];
        sum->steps++;
        sum->tokens = tl_add(sum->tokens, label->batch_size);
        sum->prefill_tokens = tl_add(sum->prefill_tokens, label->context.sq);
        sum->decode_tokens = tl_add(sum->decode_tokens, label->generation.sq);
        sum->requests = tl_add(sum->requests, label->context.requests + label->generation.requests);
    }
    tl_span events = tl_report_timeline_events(report);
    TL_EACH(event, events) {
        uint32_t launch = tl_node_at(report->trace, *event)->parent;
        int64_t start_ns = launch == TL_NONE ? 0 : tl_node_at(report->trace, launch)->start_ns;
        uint32_t step = launch == TL_NONE
                            ? TL_NONE
                            : tl_engine_step_around(steps, (tl_interval){start_ns, start_ns + 1});
        tl_step_phase phase =
            step == TL_NONE ? TL_PHASE_IDLE : tl_phase_of(&steps->items[step].label);
        TL_PUSH(totals[phase].events, *event);
    }
}

static void put_ratio(tl_sheet *sheet, const char *title, double part, int64_t whole) {
    tl_sheet_put(sheet, title, tl_number_cell(tl_ratio(part, (double)whole)));
}

static void put_phase(tl_sheet *sheet, const char *name, const phase_totals *sum, int64_t busy_ns) {
    tl_sheet_add_row(sheet);
    tl_sheet_put(sheet, "phase", tl_string_cell(name));
    tl_sheet_put(sheet, "steps", tl_integer_cell(sum->steps));
    tl_sheet_put(sheet, "tokens", tl_integer_cell(sum->tokens));
    tl_sheet_put(sheet, "prefill tokens", tl_integer_cell(sum->prefill_tokens));
    tl_sheet_put(sheet, "decode tokens", tl_integer_cell(sum->decode_tokens));
    put_ratio(sheet, "requests per step", (double)sum->requests, sum->steps);
    tl_sheet_put(sheet, "GPU events", tl_integer_cell((int64_t)sum->events.count));
    tl_sheet_put(sheet, "GPU time (ms)", tl_number_cell((double)busy_ns / 1e6));
    put_ratio(sheet, "GPU time per step (ms)", (double)busy_ns / 1e6, sum->tokens ? sum->steps : 0);
    put_ratio(sheet, "GPU time per token (µs)", tl_microseconds(busy_ns), sum->tokens);
}

static tl_sheet *summary_sheet(const tl_report *report, const phase_totals *totals) {
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("phase_summary"));
    tl_intervals scratch = {0};
    for (size_t i = 0; i < TL_COUNT_OF(phases); i++) {
        const phase_totals *sum = &totals[phases[i].phase];
        tl_span events = {sum->events.items, sum->events.count};
        if (sum->steps || events.count)
            put_phase(sheet, phases[i].name, sum, tl_busy_ns(report->trace, events, &scratch));
    }
    tl_sheet_add_shares(sheet, "GPU time (ms)");
    TL_RELEASE(scratch);
    return sheet;
}

enum { CATEGORY, TIME, TOKENS, TIME_PER_TOKEN };

static const tl_column category_columns[] = {
    {"category", TL_KEY, CATEGORY},
    {"GPU events", TL_COUNT},
    {"GPU time (ms)", TL_SUM, TIME, .divisor = 1e3},
    {"tokens", TL_FIRST, TOKENS},
    {"GPU time per token (µs)", TL_CUSTOM, TIME_PER_TOKEN},
    {0},
};

typedef struct {
    const tl_report *report;
    const tl_id *categories;
    int64_t tokens;
} phase_view;

static tl_cell field_of_event(void *context, uint32_t event, int field) {
    const phase_view *view = context;
    switch (field) {
    case CATEGORY: return tl_text_cell(tl_report_label(view->report, view->categories[event]));
    case TIME: return tl_time_cell(tl_node_at(view->report->trace, event)->dur_ns);
    default: return tl_integer_cell(view->tokens);
    }
}

static tl_cell time_per_token(void *context, const uint32_t *events, size_t count, int field) {
    const phase_view *view = context;
    (void)field;
    int64_t time_ns = 0;
    for (size_t i = 0; i < count; i++)
        time_ns = tl_add(time_ns, tl_node_at(view->report->trace, events[i])->dur_ns);
    return tl_number_cell(tl_ratio(tl_microseconds(time_ns), (double)view->tokens));
}

static tl_sheet *category_sheet(const char *name, phase_view view, const tl_indices *events) {
    tl_fields fields = {&view, field_of_event, time_per_token};
    tl_sheet *sheet = tl_summarize(name, category_columns, &fields, events->items, events->count);
    tl_sheet_sort(sheet, (const tl_sort_key[]){{"GPU time (ms)", true}, {0}});
    tl_sheet_add_shares(sheet, "GPU time (ms)");
    return sheet;
}

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    tl_engine_steps steps = find_steps(report->trace);
    phase_totals totals[TL_PHASE_COUNT] = {0};
    if (steps.count)
        add_up(report, &steps, totals);
    if (tl_report_wants(report, "phase_summary") && steps.count)
        tl_report_add(report, summary_sheet(report, totals));
    tl_id *categories = NULL;
    for (size_t i = 0; i < TL_COUNT_OF(phases); i++) {
        phase_totals *sum = &totals[phases[i].phase];
        if (phases[i].sheet && tl_report_wants(report, phases[i].sheet) && sum->events.count) {
            categories = categories ? categories : tl_event_categories(report);
            phase_view view = {report, categories, sum->tokens};
            tl_report_add(report, category_sheet(phases[i].sheet, view, &sum->events));
        }
        TL_RELEASE(sum->events);
    }
    free(categories);
    TL_RELEASE(steps);
}

const tl_layout tl_layout_phases = {"phases", .write = write_sheets};
