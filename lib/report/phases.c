/* The sheets for each phase of a serving trace: what a token costs in prefill, decode and mixed
 * steps. */
#include "account/labels.h"
#include "report/layout.h"
#include "tree/serving/steps.h"

typedef struct {
    const char *name;
    int64_t steps, tokens, prefill_tokens, decode_tokens, requests;
    int64_t busy_ns;
    tl_indices events; /* as nodes */
} phase;

typedef struct {
    tl_report *report;
    tl_labeller *labeller;
    phase phases[TL_PHASE_COUNT];
    const phase *shown; /* by the sheet that is being made */
} serving;

static void count_labels(serving *run) {
    tl_engine_steps steps = tl_engine_steps_in(run->report->trace);
    int64_t reached_ns = INT64_MIN;
    TL_EACH(step, steps) {
        const tl_step_label *label = &step->label;
        phase *sum = &run->phases[tl_phase_of(label)];
        if (step->time.end_ns <= reached_ns && step->time.start_ns < reached_ns)
            continue;
        reached_ns = step->time.end_ns;
        sum->steps++;
        sum->tokens = tl_add(sum->tokens, label->batch_size);
        sum->prefill_tokens = tl_add(sum->prefill_tokens, label->context.sq);
        sum->decode_tokens = tl_add(sum->decode_tokens, label->generation.sq);
        sum->requests = tl_add(sum->requests, label->context.requests + label->generation.requests);
    }
    TL_RELEASE(steps);
}

/* What is in no step goes with the work of idle steps, so that none is left out. */
static void share_out_events(serving *run) {
    const tl_account *account = run->report->account;
    for (uint32_t event = 0; event < account->trace->gpu.count; event++) {
        tl_text word =
            tl_string(&account->labels, tl_label_of(run->labeller, TL_LABEL_PHASE, event));
        tl_step_phase own = TL_PHASE_COUNT - 1;
        while (own > TL_PHASE_IDLE && !tl_text_is(word, tl_phase_word(own)))
            own--;
        TL_PUSH(run->phases[own].events, account->trace->gpu.items[event]);
    }
    for (phase *sum = run->phases; sum < run->phases + TL_PHASE_COUNT; sum++) {
        sum->name = tl_phase_word((tl_step_phase)(sum - run->phases));
        sum->busy_ns =
            tl_budget_of_nodes(account, (tl_span){sum->events.items, sum->events.count}, NULL)
                .busy_ns;
    }
}

#define PHASE ((const phase *)at->item)
#define RUN ((const serving *)at->context)
#define OF(member) TL_MEMBER(phase, member)

static tl_cell ratio_cell(double part, int64_t whole) {
    return tl_number_cell(tl_ratio(part, (double)whole));
}

static tl_cell category(const tl_at *at) {
    uint32_t event = tl_node_at(RUN->report->trace, at->index)->first_gpu;
    return tl_text_cell(tl_string(&RUN->report->account->labels,
                                  tl_label_of(RUN->labeller, TL_LABEL_CATEGORY, event)));
}

static tl_cell category_per_token(const tl_at *at) {
    int64_t time_ns = 0;
    TL_EACH(event, at->group)
        time_ns = tl_add(time_ns, tl_node_at(RUN->report->trace, *event)->dur_ns);
    return ratio_cell(tl_microseconds(time_ns), RUN->shown->tokens);
}

/* clang-format off */
TL_GETTER(requests_per_step, ratio_cell((double)PHASE->requests, PHASE->steps))
TL_GETTER(per_step, ratio_cell((double)PHASE->busy_ns / 1e6, PHASE->tokens ? PHASE->steps : 0))
TL_GETTER(per_token, ratio_cell(tl_microseconds(PHASE->busy_ns), PHASE->tokens))
TL_GETTER(duration, tl_time_cell(tl_node_at(RUN->report->trace, at->index)->dur_ns))
TL_GETTER(tokens, tl_integer_cell(RUN->shown->tokens))

static const tl_field summary_fields[] = {
    {"phase",                   TL_KEY,   OF(name),                  TL_IS_NAME,     0,     "prefill, decode, mixed or other"},
    {"steps",                   TL_COUNT, OF(steps),                 TL_IS_COUNT,    0,     "the engine's steps"},
    {"tokens",                  TL_SUM,   OF(tokens),                0,              0,     "in their batches"},
    {"prefill tokens",          TL_SUM,   OF(prefill_tokens),        0,              0,     "of those, the tokens of prompts"},
    {"decode tokens",           TL_SUM,   OF(decode_tokens),         0,              0,     "and those that are generated"},
    {"requests per step",       TL_MEAN,  TL_GET(requests_per_step), 0,              0,     "requests in a batch"},
    {"GPU events",              TL_COUNT, OF(events.count),          0,              0,     "that those steps launch"},
    {"GPU time (ms)",           TL_SUM,   OF(busy_ns),               TL_IS_GPU_TIME, TL_MS, "with any of them running"},
    {"GPU time per step (ms)",  TL_MEAN,  TL_GET(per_step),          0,              TL_MS, "that over the steps"},
    {"GPU time per token (µs)", TL_MEAN,  TL_GET(per_token),         0,              TL_US, "and over the tokens"},
    {0},
};

static const tl_field category_fields[] = {
    {"category",                TL_KEY,   TL_GET(category),               TL_IS_CATEGORY, 0,     "the op's, or else the kind of work"},
    {"GPU events",              TL_COUNT, {0},                            TL_IS_COUNT,    0,     "in the phase's steps"},
    {"GPU time (ms)",           TL_SUM,   TL_GET(duration),               TL_IS_GPU_TIME, TL_MS, "their durations"},
    {"tokens",                  TL_FIRST, TL_GET(tokens),                 0,              0,     "of the phase"},
    {"GPU time per token (µs)", TL_MEAN,  TL_GET_ROW(category_per_token), 0,              TL_US, "the time over the tokens"},
    {0},
};
/* clang-format on */

static tl_sheet *make_summary(const tl_sheet_def *def, void *context) {
    const serving *run = context;
    tl_sheet *sheet = tl_empty_sheet(def);
    for (size_t i = 1; i <= TL_PHASE_COUNT && run->labeller; i++) {
        const phase *sum = &run->phases[i % TL_PHASE_COUNT];
        if (sum->steps || sum->events.count)
            tl_add_row(sheet, def->fields, sum);
    }
    return tl_finish_sheet(def, sheet);
}

static tl_sheet *make_categories(const tl_sheet_def *def, void *context) {
    serving *run = context;
    run->shown = &run->phases[def->argument];
    return tl_group_sheet(def, &(tl_items){run, .count = run->shown->events.count,
                                           .indices = run->shown->events.items});
}

#define BY_CATEGORY(name, help, phase)                                                             \
    &(const tl_sheet_def) {                                                                        \
        name, help, category_fields, make_categories,                                              \
            .order = "GPU time (ms)", .shares_of = "GPU time (ms)", .argument = (phase)            \
    }

static const tl_sheet_def *const sheets[] = {
    &(const tl_sheet_def){"phase_summary", "What a step and a token cost in each phase.",
                          summary_fields, make_summary, .shares_of = "GPU time (ms)",
                          .hint = "it needs an engine's step labels"},
    BY_CATEGORY("phase_prefill", "The prefill steps by category.", TL_PHASE_PREFILL),
    BY_CATEGORY("phase_decode", "The decode steps by category.", TL_PHASE_DECODE),
    BY_CATEGORY("phase_mixed", "The steps that do both, by category.", TL_PHASE_MIXED),
    NULL,
};

static void write_sheets(tl_report *report, const void *settings) {
    (void)settings;
    serving run = {report};
    count_labels(&run);
    bool has_labels = false;
    for (size_t i = 0; i < TL_PHASE_COUNT; i++)
        has_labels |= run.phases[i].steps > 0;
    if (has_labels) {
        run.labeller = tl_labeller_open(report->account, &report->costs, 0);
        share_out_events(&run);
    }
    tl_writer_run(&report->writer, sheets, &run);
    if (has_labels)
        tl_labeller_close(run.labeller);
    for (size_t i = 0; i < TL_PHASE_COUNT; i++)
        TL_RELEASE(run.phases[i].events);
}

const tl_layout tl_layout_phases = {"phases", .write = write_sheets, .sheets = sheets};
