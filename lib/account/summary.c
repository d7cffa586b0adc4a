#include "account/summary.h"

#include "account/budget.h"
#include "account/mfu.h"
#include "account/speed_of_light.h"
#include "account/sum.h"
#include "account/totals.h"
#include "base/statistics.h"

/* The steps of one GPU, or those of one phase on all. Times are TL_MISSING where they do not apply.
 */
typedef struct {
    uint32_t rank;
    tl_cell gpu;
    tl_text name;
    const char *phase, *steps_from;
    size_t steps, steady_steps;
    int64_t step_ns, median_ns, least_ns, greatest_ns;
    int64_t compute_ns, exposed_comm_ns, exposed_copy_ns, idle_ns, host_wait_ns;
    tl_mfu mfu;
} step_row;

#define OF(member) TL_MEMBER(step_row, member)
/* clang-format off */
static const tl_field step_fields[] = {
    {"steps",           TL_COUNT,  OF(steps),           TL_IS_COUNT,        0,     "steps; without any, the row is of the whole window"},
    {"step_us",         TL_MEAN,   OF(step_ns),         TL_IS_TIME,         TL_US, "the period of the steady steps"},
    {"step_median_us",  TL_MEDIAN, OF(median_ns),       TL_IS_TIME,         TL_US, "their median"},
    {"compute_us",      TL_VALUE,   OF(compute_ns),      TL_IS_COMPUTE, TL_US, "the part of a step in which the GPU computes"},
    {"exposed_comm_us", TL_VALUE,   OF(exposed_comm_ns), TL_IS_COMM,    TL_US, "in which it only communicates"},
    {"exposed_copy_us", TL_VALUE,   OF(exposed_copy_ns), TL_IS_COPY,    TL_US, "in which it only copies"},
    {"idle_us",         TL_VALUE,   OF(idle_ns),         TL_IS_IDLE,    TL_US, "the rest"},
    {0},
};

static const tl_field summary_fields[] = {
    {"rank",         TL_KEY,      OF(rank),         TL_IS_RANK,   0,        "the trace's rank"},
    {"gpu",          TL_KEY,      OF(gpu),          TL_IS_DEVICE, 0,        "the GPU's number"},
    {"name",         TL_VALUE,    OF(name),         TL_IS_NAME,   0,        "its model"},
    {TL_INCLUDE(step_fields)},
    {"gflops",       TL_MEAN,     OF(mfu.gflops),   TL_IS_FLOPS,  TL_GFLOP, "matrix work in a step, as far as it is modelled"},
    {"mfu_percent",  TL_MEAN,     OF(mfu.percent),  TL_IS_MFU,    TL_PERCENT, "the share of the step that this work would take at the datasheet's peaks"},
    {"mfu_basis",    TL_VALUE,    OF(mfu.basis),    TL_IS_MFU_BASIS, 0,     "what that rests on, or why it is left out"},
    {"host_wait_us", TL_VALUE,    OF(host_wait_ns), TL_IS_HOST_WAIT, TL_US, "the idle time in which the next launch had not returned"},
    {"step_min_us",  TL_LEAST,    OF(least_ns),     TL_IS_TIME,   TL_US,    "the shortest steady step"},
    {"step_max_us",  TL_GREATEST, OF(greatest_ns),  TL_IS_TIME,   TL_US,    "the longest"},
    {"steady_steps", TL_VALUE,    OF(steady_steps), TL_IS_STEADY, 0,        "all but the first, and those that lost work"},
    {"steps_from",   TL_VALUE,    OF(steps_from),   TL_IS_STEP_SOURCE, 0,   "marker, profiler, engine, optimizer, tags, loop or none"},
    {0},
};

static const tl_field serving_fields[] = {
    {"phase", TL_KEY, OF(phase), TL_IS_NAME, 0, "prefill, decode or mixed"},
    {TL_INCLUDE(step_fields)},
    {0},
};
/* clang-format on */

static void set_budget(step_row *row, const tl_account *account, tl_budget budget) {
    bool has_gpu = account->trace->gpu.count > 0;
    row->step_ns = account->has_idle ? budget.total_ns : TL_MISSING;
    row->compute_ns = has_gpu ? budget.compute_ns : TL_MISSING;
    row->exposed_comm_ns = has_gpu ? budget.exposed_comm_ns : TL_MISSING;
    row->exposed_copy_ns = has_gpu ? budget.exposed_copy_ns : TL_MISSING;
    row->idle_ns = has_gpu && account->has_idle ? budget.idle_ns : TL_MISSING;
}

static void set_spread(step_row *row, const tl_account *account, tl_doubles *periods_ns) {
    row->median_ns = row->least_ns = row->greatest_ns = TL_MISSING;
    if (periods_ns->count && account->has_idle) {
        tl_statistics spread = tl_describe(periods_ns->items, periods_ns->count);
        row->least_ns = llround(spread.min);
        row->greatest_ns = llround(spread.max);
        row->median_ns = llround(tl_median(periods_ns->items, periods_ns->count));
    }
    TL_RELEASE(*periods_ns);
}

typedef struct {
    bool has_steps;
    int64_t sum_ns;
} host_wait;

static void add_host_wait(void *context, const tl_idle_time *idle) {
    host_wait *wait = context;
    if (idle->cause == TL_IDLE_HOST && (!wait->has_steps || (idle->step && idle->step->steady)))
        wait->sum_ns += idle->time.end_ns - idle->time.start_ns;
}

static int64_t host_wait_ns(tl_account *account, const tl_gpu_account *gpu) {
    if (!account->has_idle || !account->trace->kind_counts[TL_KIND_API] || !gpu->events.count)
        return TL_MISSING;
    host_wait wait = {gpu->steps.count > 0};
    tl_each_idle(account, (uint32_t)(gpu - account->gpus.items), add_host_wait, &wait);
    return wait.sum_ns / (int64_t)TL_MAX(gpu->steady_count, 1);
}

static tl_sheet *make_summary(const tl_sheet_def *def, void *context) {
    const tl_summary *of = context;
    const tl_account *account = of->account;
    if (account->is_capture || (!account->trace->gpu.count && account->step_source == TL_NO_STEPS))
        return NULL;
    tl_sheet *sheet = tl_empty_sheet(def);
    const tl_event_cost *work = tl_flops_of_events(of->account, of->costs);
    tl_arena arena = {0};
    TL_EACH(gpu, account->gpus) {
        step_row row = {account->trace->rank,
                        tl_cell_parse(gpu->id),
                        gpu->name,
                        .steps_from = tl_step_source_name(gpu->steps.count ? account->step_source
                                                                           : TL_NO_STEPS),
                        .steps = gpu->steps.count,
                        .steady_steps = gpu->steady_count,
                        .mfu = tl_mfu_of(account, gpu, of->costs, work, &arena)};
        row.host_wait_ns = host_wait_ns(of->account, gpu);
        tl_doubles periods_ns = {0};
        TL_EACH(step, gpu->steps)
            if (step->steady)
                TL_PUSH(periods_ns, (double)step->budget.total_ns);
        set_spread(&row, account, &periods_ns);
        set_budget(&row, account, tl_steady_budget(account, gpu));
        tl_add_row(sheet, def->fields, &row);
    }
    tl_arena_free(&arena);
    return sheet;
}

/* The steady steps of a phase; or all its steps, if none of them is steady. */
static void add_phase(tl_sheet *sheet, const tl_account *account, tl_step_phase phase) {
    step_row row = {.phase = tl_phase_word(phase)};
    tl_doubles periods_ns = {0};
    tl_budget sum = {0};
    for (int lenient = 0; lenient < 2 && !periods_ns.count; lenient++) {
        TL_EACH(gpu, account->gpus) {
            size_t count = 0;
            TL_EACH(step, gpu->steps) {
                count += step->host->phase == phase;
                if (step->host->phase != phase || !(step->steady || lenient))
                    continue;
                TL_PUSH(periods_ns, (double)step->budget.total_ns);
                tl_budget_add(&sum, &step->budget);
            }
            row.steps = TL_MAX(row.steps, count);
        }
    }
    if (!periods_ns.count)
        return;
    set_budget(&row, account, tl_budget_mean(sum, periods_ns.count));
    set_spread(&row, account, &periods_ns);
    tl_add_row(sheet, serving_fields, &row);
}

static tl_sheet *make_serving(const tl_sheet_def *def, void *context) {
    const tl_account *account = ((const tl_summary *)context)->account;
    tl_sheet *sheet = tl_empty_sheet(def);
    for (tl_step_phase phase = TL_PHASE_PREFILL; phase < TL_PHASE_COUNT && !account->is_capture;
         phase++)
        add_phase(sheet, account, phase);
    return sheet;
}

/* clang-format off */
TL_GETTER(sole_label, tl_text_cell(((const tl_sum *)at->item)->labels[0]))

static const tl_field work_fields[] = {
    {"work", TL_KEY, TL_GET(sole_label), TL_IS_NAME, 0, "a kind of work, or idle"},
    {TL_INCLUDE(tl_sum_figures)},
    {0},
};

static const tl_field phase_fields[] = {
    {"phase", TL_KEY, TL_GET(sole_label), TL_IS_NAME, 0, "of the work, or of the host while the GPU is idle"},
    {TL_INCLUDE(tl_sum_figures)},
    {0},
};
/* clang-format on */

static tl_sheet *make_sums(const tl_sheet_def *def, void *context) {
    const tl_summary *of = context;
    tl_sums sums = {.per_step = true};
    TL_PUSH(sums.keys, (tl_label)def->argument);
    if (!of->account->is_capture)
        tl_sums_add(&sums, of->account, of->costs);
    tl_sums_finish(&sums);
    tl_sheet *sheet = tl_list_sheet(def, &(tl_items){TL_ITEMS(NULL, sums.rows)});
    tl_sums_free(&sums);
    return sheet;
}

static tl_sheet *make_speed_of_light(const tl_sheet_def *def, void *context) {
    const tl_summary *of = context;
    tl_sheet *sheet = tl_empty_sheet(def);
    tl_add_speed_of_light(sheet, of->account, of->costs);
    return sheet;
}

/* The time of an op less that of the ops in it. */
static tl_cell self_time(const tl_at *at) {
    const tl_trace *trace = at->context;
    int64_t time_ns = tl_node_at(trace, at->index)->dur_ns;
    for (uint32_t below = at->index + 1; below < tl_node_at(trace, at->index)->end;) {
        const tl_node *node = tl_node_at(trace, below);
        time_ns -= node->kind == TL_KIND_OP ? node->dur_ns : 0;
        below = node->kind == TL_KIND_OP ? node->end : below + 1;
    }
    return tl_time_cell(TL_MAX(time_ns, 0));
}

/* clang-format off */
TL_GETTER(op_name, tl_text_cell(tl_node_name(at->context, at->index)))
TL_GETTER(op_time, tl_time_cell(tl_node_at(at->context, at->index)->dur_ns))

static const tl_field host_fields[] = {
    {"name",     TL_KEY,   TL_GET(op_name),   TL_IS_NAME,      0,     "the op"},
    {"calls",    TL_COUNT, {0},               TL_IS_COUNT,     0,     "in the whole trace"},
    {"self_us",  TL_SUM,   TL_GET(self_time), TL_IS_HOST_TIME, TL_US, "their time, less that of the ops in them"},
    {"total_us", TL_SUM,   TL_GET(op_time),   0,               TL_US, "with that"},
    {0},
};
/* clang-format on */

static tl_sheet *make_host_ops(const tl_sheet_def *def, void *context) {
    const tl_trace *trace = ((const tl_summary *)context)->account->trace;
    tl_indices ops = {0};
    for (uint32_t node = 0; node < trace->nodes.count && !trace->gpu.count; node++)
        if (tl_node_at(trace, node)->kind == TL_KIND_OP && !tl_is_step(trace, node))
            TL_PUSH(ops, node);
    tl_sheet *sheet = ops.count ? tl_group_sheet(def, &(tl_items){(void *)trace, .count = ops.count,
                                                                  .indices = ops.items})
                                : NULL;
    TL_RELEASE(ops);
    return sheet;
}

const tl_sheet_def *const tl_summary_sheets[] = {
    &(const tl_sheet_def){"summary", "Each GPU's step, and where its time goes.", summary_fields,
                          make_summary, .needs = TL_WITH_SUMMARY},
    &(const tl_sheet_def){"summary_by_work", "A step by kind of work, as a mean over the GPUs.",
                          work_fields, make_sums, .needs = TL_WITH_SUMMARY,
                          .argument = TL_LABEL_WORK},
    &(const tl_sheet_def){"summary_by_phase", "The same by phase.", phase_fields, make_sums,
                          .needs = TL_WITH_SUMMARY, .argument = TL_LABEL_PHASE},
    &(const tl_sheet_def){"serving_steps", "A serving engine's step in each phase.", serving_fields,
                          make_serving, .needs = TL_WITH_SUMMARY,
                          .hint = "it needs an engine's step labels"},
    &tl_step_times_def,
    &(const tl_sheet_def){"speed_of_light",
                          "With `--model-config`: each phase's step beside its floor.",
                          tl_speed_of_light_fields, make_speed_of_light, .needs = TL_WITH_SUMMARY,
                          .hint = "it needs --model-config and steps"},
    &(const tl_sheet_def){"host_ops", "The ops of a trace that has no GPU event.", host_fields,
                          make_host_ops, .order = "self_us", .shares_of = "self_us",
                          .needs = TL_WITH_SUMMARY},
    NULL,
};
