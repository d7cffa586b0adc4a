/* The account's steps: where the time of each went, and which are slow. */
#include "base/statistics.h"
#include "path/waits.h"

static const double slow_ratio = 1.05;

const char *const tl_step_part_names[TL_STEP_PARTS] = {"computation", "exposed communication",
                                                       "exposed copies", "idle time"};

/* TL_STEP_PARTS gives the step's whole time. */
static int64_t part_ns(const tl_compared_step *compared, tl_step_part part) {
    const tl_budget *gpu = &compared->step->budget;
    const int64_t times_ns[] = {gpu->compute_ns, gpu->exposed_comm_ns, gpu->exposed_copy_ns,
                                compared->has_idle ? gpu->idle_ns : 0,
                                compared->has_idle ? gpu->total_ns : gpu->busy_ns};
    return times_ns[part];
}

static tl_interval range_of(const tl_host_step *step) {
    return (tl_interval){step->host.start_ns,
                         step->range_end_ns == TL_MISSING
                             ? step->host.end_ns
                             : TL_MAX(step->range_end_ns, step->host.start_ns)};
}

/* `calls` are the blocking ones, by start. Threads that block at once lose that time only once. */
static int64_t blocked_in(const tl_trace *trace, const tl_indices *calls,
                          const tl_host_step *step) {
    tl_interval range = range_of(step);
    size_t at = 0;
    for (size_t high = calls->count; at < high;) {
        size_t middle = at + (high - at) / 2;
        if (tl_node_at(trace, calls->items[middle])->start_ns < range.start_ns)
            at = middle + 1;
        else
            high = middle;
    }
    int64_t blocked_ns = 0;
    for (int64_t reached_ns = range.start_ns; at < calls->count; at++) {
        tl_interval held = tl_node_interval(trace, calls->items[at]);
        if (held.start_ns >= TL_MIN(range.end_ns, step->host.end_ns))
            break;
        if (step->pid.data &&
            !tl_text_equal(step->pid, tl_node_thread(trace, calls->items[at])->pid))
            continue;
        blocked_ns += TL_MAX(tl_shared_ns(held, (tl_interval){reached_ns, range.end_ns}), 0);
        reached_ns = TL_MAX(reached_ns, held.end_ns);
    }
    return blocked_ns;
}

/* A prefill step is no slow decode step, so each phase has its own median. */
static void mark_slow(tl_steps of_gpu, tl_step_phase phase) {
    double medians_ns[TL_STEP_PARTS + 1];
    tl_doubles values = {0};
    for (tl_step_part part = 0; part <= TL_STEP_PARTS; part++) {
        values.count = 0;
        TL_EACH(step, of_gpu)
            if (step->step->host->phase == phase)
                TL_PUSH(values, (double)part_ns(step, part));
        medians_ns[part] = values.count ? tl_median(values.items, values.count) : 0;
    }
    bool are_enough = values.count >= TL_FEWEST_COMPARED_STEPS;
    TL_RELEASE(values);
    TL_EACH(step, of_gpu) {
        if (step->step->host->phase != phase)
            continue;
        int64_t time_ns = part_ns(step, TL_STEP_PARTS);
        step->median_ns = llround(medians_ns[TL_STEP_PARTS]);
        step->slow = are_enough && (double)time_ns > slow_ratio * medians_ns[TL_STEP_PARTS];
        if (!step->slow)
            continue;
        step->excess_ns = time_ns - step->median_ns;
        step->part_excess_ns = TL_MISSING;
        for (tl_step_part part = 0; part < TL_STEP_PARTS; part++) {
            int64_t excess_ns = part_ns(step, part) - llround(medians_ns[part]);
            step->part = excess_ns > step->part_excess_ns ? part : step->part;
            step->part_excess_ns = TL_MAX(step->part_excess_ns, excess_ns);
        }
    }
}

tl_steps tl_steps_of(const tl_causes *causes) {
    const tl_account *account = causes->account;
    tl_steps steps = {0};
    TL_EACH(gpu, account->gpus) {
        TL_EACH(step, gpu->steps) {
            tl_interval range = range_of(step->host);
            TL_PUSH(steps, (tl_compared_step){
                               step, tl_cell_parse(gpu->id), range.end_ns - range.start_ns,
                               blocked_in(account->trace, &causes->blocking_calls, step->host),
                               .has_idle = account->has_idle});
        }
        size_t count = gpu->steps.count;
        for (tl_step_phase phase = 0; count && phase < TL_PHASE_COUNT; phase++)
            mark_slow((tl_steps){steps.items + steps.count - count, count}, phase);
    }
    return steps;
}

const tl_compared_step *tl_slowest_step(const tl_steps *steps) {
    const tl_compared_step *slowest = NULL;
    TL_EACH(step, *steps)
        if (step->slow && (!slowest || step->excess_ns > slowest->excess_ns))
            slowest = step;
    return slowest;
}

#define STEP ((const tl_compared_step *)at->item)

TL_GETTER(slow_part, tl_string_cell(STEP->slow ? tl_step_part_names[STEP->part] : NULL))
TL_GETTER(excess, tl_time_cell(STEP->slow ? STEP->excess_ns : TL_MISSING))
TL_GETTER(host_floor, tl_time_cell(STEP->host_ns - STEP->blocked_ns))

TL_GETTER(number, tl_integer_cell(STEP->step->number))
TL_GETTER(events, tl_integer_cell(STEP->step->event_count))
TL_GETTER(steady, tl_flag_cell(STEP->step->steady))
TL_GETTER(phase,
          tl_string_cell(STEP->step->host->phase ? tl_phase_word(STEP->step->host->phase) : NULL))
TL_GETTER(part, tl_time_cell(at->argument == TL_IN_IDLE && !STEP->has_idle
                                 ? TL_MISSING
                                 : part_ns(STEP, (tl_step_part)at->argument)))
TL_GETTER(busy, tl_time_cell(STEP->step->budget.busy_ns))
TL_GETTER(all_comm, tl_time_cell(STEP->step->budget.comm_ns))
TL_GETTER(all_copies, tl_time_cell(STEP->step->budget.copy_ns))

/* clang-format off */
static const tl_field fields[] = {
    {"step", TL_VALUE, TL_GET(number), TL_IS_STEP, TL_NO_UNIT, "the step's number"},
    {"host_us", TL_VALUE, TL_MEMBER(tl_compared_step, host_ns), TL_IS_HOST_TIME, TL_US, "its range on the host"},
    {"time_us", TL_VALUE, TL_GET(part, TL_STEP_PARTS), TL_IS_TIME, TL_US, "its period, from the end of the step before; in a selection, its busy time"},
    {"computation_us", TL_VALUE, TL_GET(part, TL_IN_COMPUTE), TL_IS_COMPUTE, TL_US, "time with a compute kernel running"},
    {"exposed_comm_us", TL_VALUE, TL_GET(part, TL_IN_COMM), TL_IS_COMM, TL_US, "communication that no computation hides"},
    {"exposed_memcpy_us", TL_VALUE, TL_GET(part, TL_IN_MEMCPY), TL_IS_COPY, TL_US, "copies that nothing hides"},
    {"idle_us", TL_VALUE, TL_GET(part, TL_IN_IDLE), TL_IS_IDLE, TL_US, "time in which the GPU does nothing"},
    {"slow", TL_VALUE, TL_MEMBER(tl_compared_step, slow), TL_IS_SLOW, TL_NO_UNIT, "whether it takes 5% longer than the median step of its GPU and phase"},
    {"slow_part", TL_VALUE, TL_GET(slow_part), TL_IS_SLOW, TL_NO_UNIT, "of a slow step, the part furthest over its median"},
    {"excess_us", TL_VALUE, TL_GET(excess), TL_NO_ROLE, TL_US, "of a slow step, its time over the median"},
    {"events", TL_VALUE, TL_GET(events), TL_IS_COUNT, TL_NO_UNIT, "GPU events that belong to it"},
    {"busy_us", TL_VALUE, TL_GET(busy), TL_IS_GPU_TIME, TL_US, "time with any GPU event running"},
    {"total_us", TL_VALUE, TL_GET(part, TL_STEP_PARTS), TL_NO_ROLE, TL_US, "busy_us and idle_us"},
    {"total_comm_us", TL_VALUE, TL_GET(all_comm), TL_NO_ROLE, TL_US, "communication, hidden or not"},
    {"total_memcpy_us", TL_VALUE, TL_GET(all_copies), TL_NO_ROLE, TL_US, "copies, hidden or not"},
    {"blocked_us", TL_VALUE, TL_MEMBER(tl_compared_step, blocked_ns), TL_NO_ROLE, TL_US, "time that the host waits for the GPU"},
    {"host_floor_us", TL_VALUE, TL_GET(host_floor), TL_NO_ROLE, TL_US, "the host's own time, which no faster GPU shortens"},
    {"device", TL_VALUE, TL_MEMBER(tl_compared_step, device), TL_IS_DEVICE, TL_NO_UNIT, "the GPU"},
    {"steady", TL_VALUE, TL_GET(steady), TL_NO_ROLE, TL_NO_UNIT, "whether it counts in the figures per step"},
    {"phase", TL_VALUE, TL_GET(phase), TL_IS_NAME, TL_NO_UNIT, "of a serving engine: prefill, decode or mixed"},
    {0},
};
/* clang-format on */

tl_sheet *tl_steps_sheet(const tl_causes *causes) {
    tl_steps steps = tl_steps_of(causes);
    tl_sheet *sheet = tl_list_sheet(&tl_steps_def, &(tl_items){TL_ITEMS(NULL, steps)});
    TL_RELEASE(steps);
    return sheet;
}

static tl_sheet *make(const tl_sheet_def *def, void *waits) {
    (void)def;
    return tl_steps_sheet(((const tl_waits *)waits)->causes);
}

const tl_sheet_def tl_steps_def = {"steps", "Where the time of each step went, and which are slow.",
                                   fields, make};
