#include "account/totals.h"

#include "account/budget.h"
#include "account/summary.h"
#include "account/sums.h"
#include "base/map.h"

const char *const tl_division_names[TL_DIVISION_COUNT] = {"budget", "work", "phase", "category",
                                                          "op"};

uint32_t tl_parts_add(tl_parts *parts, tl_part part) {
    parts->key.size = 0;
    tl_put(&parts->key, part.name);
    tl_put(&parts->key, part.work);
    tl_put(&parts->key, TL_BYTES_OF(part.name.size));
    tl_id id = tl_intern(&parts->keys, tl_buffer_text(&parts->key));
    if (id == parts->count) {
        const char *kept = tl_string(&parts->keys, id).data;
        TL_PUSH(*parts, (tl_part){{kept, part.name.size}, {kept + part.name.size, part.work.size}});
    }
    parts->items[id].time_ns += part.time_ns;
    parts->items[id].calls += part.calls;
    parts->items[id].error_ns += part.error_ns;
    return id;
}

void tl_parts_free(tl_parts *parts) {
    TL_RELEASE(*parts);
    tl_strings_free(&parts->keys);
    tl_buffer_free(&parts->key);
}

void tl_run_totals_divide(tl_run_totals *totals, double divisor) {
    for (tl_division level = 0; level < TL_DIVISION_COUNT; level++) {
        TL_EACH(part, totals->parts[level]) {
            part->time_ns /= divisor;
            part->calls /= divisor;
            part->error_ns /= divisor;
        }
    }
}

void tl_run_totals_free(tl_run_totals *totals) {
    for (tl_division level = 0; level < TL_DIVISION_COUNT; level++)
        tl_parts_free(&totals->parts[level]);
}

double tl_budget_part_ns(const tl_run_totals *totals, const char *name) {
    TL_EACH(part, totals->parts[TL_PER_BUDGET])
        if (tl_text_is(part->name, name))
            return part->time_ns;
    return NAN;
}

/* The times of something in the steady steps. */
typedef struct {
    double sum_ns, squares, count;
} sample;

static void observe(sample *times, double time_ns) {
    *times =
        (sample){times->sum_ns + time_ns, times->squares + time_ns * time_ns, times->count + 1};
}

static double standard_error(sample times) {
    double excess = times.squares - times.sum_ns * times.sum_ns / times.count;
    return times.count < 2 ? NAN : round(sqrt(fmax(excess, 0) / (times.count - 1) / times.count));
}

static void add_sample(tl_run_totals *totals, tl_division level, const char *name, sample times) {
    if (times.count > 0)
        tl_parts_add(&totals->parts[level],
                     (tl_part){tl_text_of(name), TL_ABSENT, times.sum_ns / times.count, 0,
                               standard_error(times)});
}

static void add_budget(tl_run_totals *totals, const tl_account *account, const tl_gpu_account *gpu,
                       bool per_step) {
    sample total = {0}, busy = {0}, idle = {0}, phases[TL_PHASE_COUNT] = {0};
    for (size_t i = 0; i < (per_step ? gpu->steps.count : 1); i++) {
        if (per_step && !gpu->steps.items[i].steady)
            continue;
        tl_budget budget = per_step ? gpu->steps.items[i].budget
                                    : tl_budget_of(account, tl_gpu_events(gpu), account->window);
        observe(&busy, (double)budget.busy_ns);
        if (!account->has_idle)
            continue;
        observe(&total, (double)budget.total_ns);
        observe(&idle, (double)budget.idle_ns);
        if (per_step)
            observe(&phases[gpu->steps.items[i].host->phase], (double)budget.total_ns);
    }
    add_sample(totals, TL_PER_BUDGET, TL_TOTAL, total);
    add_sample(totals, TL_PER_BUDGET, TL_BUSY, busy);
    add_sample(totals, TL_PER_BUDGET, TL_IDLE, idle);
    for (tl_step_phase phase = TL_PHASE_PREFILL; phase < TL_PHASE_COUNT; phase++)
        add_sample(totals, TL_PER_PHASE, tl_phase_word(phase), phases[phase]);
}

/* A part on one GPU, while its events are added step by step. */
typedef struct {
    tl_division level;
    tl_part part;
    sample steps;
    double step_ns;      /* so far in `step` */
    uint32_t step, call; /* those of its last event */
} tally;

typedef struct {
    tl_account *account;
    tl_labeller *labeller;
    const tl_share *shares;
    /* Of the GPU in hand. */
    bool per_step;
    TL_VECTOR(tally) tallies;
    tl_map places[TL_DIVISION_COUNT];
} adder;

/* The name of an op is in the trace's strings, and any other in the account's labels. */
static tally *tally_for(adder *add, tl_division level, tl_id name, tl_id work) {
    const tl_account *account = add->account;
    uint32_t place = tl_map_get(&add->places[level], tl_pair(name, work));
    if (place == TL_NONE) {
        tl_map_set(&add->places[level], tl_pair(name, work), place = (uint32_t)add->tallies.count);
        tl_part part = {
            tl_string(level == TL_PER_OP ? &account->trace->strings : &account->labels, name),
            tl_string(&account->labels, work)};
        TL_PUSH(add->tallies, (tally){level, part, .call = TL_NONE});
    }
    return &add->tallies.items[place];
}

/* An event that no op launched stands for itself. As in tl-sum, time counts in the step in which it
 * passed; the spread is that of what each step launched. */
static void add_event(adder *add, uint32_t event) {
    const tl_trace *trace = add->account->trace;
    const tl_account_event *its = &add->account->events[event];
    const tl_step *step = tl_event_step(add->account, event);
    bool counts = !add->per_step || (step && step->steady);
    double time_ns = add->per_step ? add->shares[event].steady_ns : add->shares[event].wall_ns;
    if (!counts && time_ns <= 0)
        return;
    uint32_t node = trace->gpu.items[event];
    uint32_t op = its->op == TL_NONE || tl_is_step(trace, its->op) ? node : its->op;
    const struct {
        tl_division level;
        tl_id name, work;
        uint32_t call;
    } keys[] = {
        {TL_PER_WORK, its->work, TL_NONE, node},
        {TL_PER_CATEGORY, tl_label_of(add->labeller, TL_LABEL_CATEGORY, event), TL_NONE, node},
        {TL_PER_OP, tl_node_at(trace, op)->name, its->work, op},
    };
    for (size_t i = 0; i < TL_COUNT_OF(keys); i++) {
        tally *sum = tally_for(add, keys[i].level, keys[i].name, keys[i].work);
        sum->part.time_ns += time_ns;
        if (!counts)
            continue;
        if (sum->step != its->step) {
            observe(&sum->steps, sum->step_ns);
            sum->step_ns = 0;
        }
        sum->part.calls += sum->call != keys[i].call;
        sum->step_ns += add->shares[event].wall_ns;
        sum->step = its->step;
        sum->call = keys[i].call;
    }
}

static void add_events(tl_run_totals *totals, adder *add, const tl_gpu_account *gpu) {
    tl_groups steps = tl_events_by_step(add->account, gpu);
    for (size_t i = 0; i < gpu->events.count; i++)
        add_event(add, steps.items[i]);
    tl_groups_free(&steps);
    double count = add->per_step ? (double)gpu->steady_count : 1;
    TL_EACH(sum, add->tallies) {
        observe(&sum->steps, sum->step_ns);
        sum->steps.count = count;
        tl_parts_add(&totals->parts[sum->level],
                     (tl_part){sum->part.name, sum->part.work, sum->part.time_ns / count,
                               sum->part.calls / count, standard_error(sum->steps)});
    }
    TL_RELEASE(add->tallies);
    for (tl_division level = 0; level < TL_DIVISION_COUNT; level++)
        tl_map_free(&add->places[level]);
}

void tl_run_totals_add(tl_run_totals *totals, tl_account *account, tl_costs *costs, bool per_step) {
    if (!account->trace->gpu.count)
        return;
    adder add = {account, tl_labeller_open(account, costs, 0), tl_shares_of(account)};
    TL_EACH(gpu, account->gpus) {
        add.per_step = per_step && gpu->steps.count;
        add_budget(totals, account, gpu, add.per_step);
        add_events(totals, &add, gpu);
        totals->gpu_count++;
        totals->steps = TL_MAX(totals->steps, add.per_step ? (int64_t)gpu->steps.count : 0);
    }
    tl_labeller_close(add.labeller);
}

typedef struct {
    const char *level;
    tl_text name, work;
    tl_cell calls, time, error;
    int64_t steps;
    size_t gpus;
} times_row;

#define OF(member) TL_MEMBER(times_row, member)
/* clang-format off */
static const tl_field fields[TL_TIMES_COLUMNS + 1] = {
    {"level",      TL_KEY,   OF(level), TL_IS_LEVEL,      0,     "budget, work, phase, category or op"},
    {"name",       TL_KEY,   OF(name),  TL_IS_NAME,       0,     "of the part; a kernel that no op launched is its own op"},
    {"op_work",    TL_KEY,   OF(work),  TL_IS_CATEGORY,   0,     "the kind of work of an op"},
    {"calls",      TL_COUNT, OF(calls), TL_IS_COUNT,      0,     "of an op, or GPU events, in a step"},
    {"time_us",    TL_VALUE, OF(time),  TL_IS_TIME,       TL_US, "on the clock, as a mean of the steady steps"},
    {"error_us",   TL_STD,   OF(error), TL_IS_TIME,       TL_US, "its standard error"},
    {"all_steps",  TL_VALUE, OF(steps), TL_IS_STEP_COUNT, 0,     "of the trace; without any, the figures are of the whole window"},
    {"gpus",       TL_VALUE, OF(gpus),  TL_IS_GPU_COUNT,  0,     "that the figures are a mean over"},
};
/* clang-format on */

static tl_cell time_cell(double time_ns) {
    return isnan(time_ns) ? TL_EMPTY : tl_time_cell(llround(time_ns));
}

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    const tl_summary *of = context;
    tl_run_totals totals = {0};
    if (!of->account->is_capture)
        tl_run_totals_add(&totals, of->account, of->costs, true);
    tl_run_totals_divide(&totals, (double)totals.gpu_count);
    tl_sheet *sheet = tl_empty_sheet(def);
    for (tl_division level = 0; level < TL_DIVISION_COUNT; level++)
        TL_EACH(part, totals.parts[level])
            tl_add_row(sheet, fields,
                       &(times_row){tl_division_names[level], part->name,
                                    part->work.size ? part->work : TL_ABSENT,
                                    part->calls > 0 ? tl_mean_count_cell(part->calls) : TL_EMPTY,
                                    time_cell(part->time_ns), time_cell(part->error_ns),
                                    totals.steps, totals.gpu_count});
    tl_run_totals_free(&totals);
    return sheet;
}

const tl_sheet_def tl_step_times_def = {
    "step_times", "What tl-compare judges: the parts of a step, and how much each varies.", fields,
    make, .needs = TL_WITH_SUMMARY};
