/* The profiler's steps: where the time of each went, and which are slow. */
#include "base/sort.h"
#include "base/statistics.h"
#include "path/waits.h"
#include "tree/names.h"

static const double slow_ratio = 1.05;

const char *const tl_step_part_names[TL_STEP_PARTS] = {"computation", "exposed communication",
                                                       "exposed copies", "idle time"};

/* TL_STEP_PARTS gives the step's whole time. */
static int64_t part_ns(const tl_path_step *step, tl_step_part part) {
    const int64_t times_ns[] = {step->gpu.compute_ns, step->gpu.exposed_comm_ns,
                                step->gpu.exposed_copy_ns, step->gpu.idle_ns, step->time_ns};
    return times_ns[part];
}

static tl_steps list_steps(const tl_trace *trace) {
    tl_indices nodes = {0};
    for (uint32_t node = 0; node < trace->nodes.count; node++)
        if (tl_is_step(trace, node))
            TL_PUSH(nodes, node);
    tl_sort(nodes.items, nodes.count, tl_by_start, trace);
    tl_steps steps = {0};
    TL_EACH(node, nodes)
        TL_PUSH(steps, (tl_path_step){*node, tl_profiler_step(tl_node_name(trace, *node)),
                                      .host_ns = tl_node_at(trace, *node)->dur_ns});
    TL_RELEASE(nodes);
    return steps;
}

/* The step that a call starts in; the count of steps if there is none. */
static uint32_t step_of(const tl_trace *trace, const tl_steps *steps, uint32_t call) {
    int64_t start_ns = call == TL_NONE ? TL_MISSING : tl_node_at(trace, call)->start_ns;
    const tl_path_step *step = steps->items;
    for (size_t left = steps->count; left > 1; left -= left / 2)
        if (tl_node_at(trace, step[left / 2].node)->start_ns <= start_ns)
            step += left / 2;
    tl_interval span = tl_node_interval(trace, step->node);
    bool inside = span.start_ns <= start_ns && start_ns < span.end_ns;
    return (uint32_t)(inside ? (size_t)(step - steps->items) : steps->count);
}

static void measure_gpu(const tl_waits *waits, tl_steps *steps) {
    const tl_trace *trace = waits->trace;
    uint32_t *numbers = TL_NEW(uint32_t, trace->gpu.count);
    for (size_t i = 0; i < trace->gpu.count; i++)
        numbers[i] = step_of(trace, steps, tl_call_of(&waits->schedule, trace->gpu.items[i]));
    tl_groups owned =
        tl_group_by_number(numbers, steps->count + 1, trace->gpu.items, trace->gpu.count);
    for (size_t i = 0; i < steps->count; i++) {
        tl_path_step *step = &steps->items[i];
        tl_span events = {owned.items + owned.starts[i], owned.starts[i + 1] - owned.starts[i]};
        step->event_count = (int64_t)events.count;
        step->gpu = tl_budget_of_nodes(waits->account, events, NULL);
        step->time_ns = TL_MAX(step->host_ns, step->gpu.total_ns);
    }
    tl_groups_free(&owned);
    free(numbers);
}

/* Threads that block at once lose that time only once. */
static void measure_blocks(const tl_waits *waits, tl_steps *steps) {
    const tl_trace *trace = waits->trace;
    tl_intervals *blocked = TL_NEW(tl_intervals, steps->count);
    TL_EACH(block, waits->blocks) {
        uint32_t step = step_of(trace, steps, block->call);
        if (step == steps->count)
            continue;
        tl_interval held = tl_node_interval(trace, block->call);
        held.end_ns = TL_MIN(held.end_ns, tl_node_end_ns(trace, steps->items[step].node));
        TL_PUSH(blocked[step], held);
    }
    for (size_t i = 0; i < steps->count; i++) {
        steps->items[i].blocked_ns = tl_intervals_merge(&blocked[i]);
        TL_RELEASE(blocked[i]);
    }
    free(blocked);
}

static void mark_slow(tl_steps *steps) {
    double medians_ns[TL_STEP_PARTS + 1];
    double *values = TL_NEW(double, steps->count);
    for (tl_step_part part = 0; part <= TL_STEP_PARTS; part++) {
        for (size_t i = 0; i < steps->count; i++)
            values[i] = (double)part_ns(&steps->items[i], part);
        medians_ns[part] = tl_median(values, steps->count);
    }
    free(values);
    steps->median_ns = llround(medians_ns[TL_STEP_PARTS]);
    TL_EACH(step, *steps) {
        step->slow = steps->count >= TL_FEWEST_COMPARED_STEPS &&
                     (double)step->time_ns > slow_ratio * medians_ns[TL_STEP_PARTS];
        if (!step->slow)
            continue;
        step->excess_ns = step->time_ns - steps->median_ns;
        step->part_excess_ns = TL_MISSING;
        for (tl_step_part part = 0; part < TL_STEP_PARTS; part++) {
            int64_t excess_ns = part_ns(step, part) - llround(medians_ns[part]);
            step->part = excess_ns > step->part_excess_ns ? part : step->part;
            step->part_excess_ns = TL_MAX(step->part_excess_ns, excess_ns);
        }
        /* A host that stalls before the step's first launch leaves no trace in its GPU times. */
        if (step->part_excess_ns <= 0) {
            step->part = TL_IN_IDLE;
            step->part_excess_ns = step->excess_ns;
        }
    }
}

tl_steps tl_steps_of(tl_waits *waits) {
    tl_steps steps = list_steps(waits->trace);
    if (steps.count) {
        measure_gpu(waits, &steps);
        measure_blocks(waits, &steps);
        mark_slow(&steps);
    }
    return steps;
}

const tl_path_step *tl_slowest_step(const tl_steps *steps) {
    const tl_path_step *slowest = NULL;
    TL_EACH(step, *steps)
        if (step->slow && (!slowest || step->excess_ns > slowest->excess_ns))
            slowest = step;
    return slowest;
}

int64_t tl_host_floor_ns(const tl_steps *steps) {
    int64_t floor_ns = 0;
    TL_EACH(step, *steps)
        floor_ns = tl_add(floor_ns, step->host_ns - step->blocked_ns);
    return floor_ns;
}

#define STEP ((const tl_path_step *)at->item)

TL_GETTER(slow_part, tl_string_cell(STEP->slow ? tl_step_part_names[STEP->part] : NULL))
TL_GETTER(excess, tl_time_cell(STEP->slow ? STEP->excess_ns : TL_MISSING))
TL_GETTER(host_floor, tl_time_cell(STEP->host_ns - STEP->blocked_ns))

static const tl_field fields[] = {
    {"step", TL_VALUE, TL_MEMBER(tl_path_step, number), TL_IS_STEP, TL_NO_UNIT,
     "the step's number"},
    {"host_us", TL_VALUE, TL_MEMBER(tl_path_step, host_ns), TL_IS_HOST_TIME, TL_US,
     "its range on the host"},
    {"time_us", TL_VALUE, TL_MEMBER(tl_path_step, time_ns), TL_IS_TIME, TL_US,
     "the longer of host_us and total_us"},
    {"computation_us", TL_VALUE, TL_MEMBER(tl_path_step, gpu.compute_ns), TL_IS_COMPUTE, TL_US,
     "time with a compute kernel running"},
    {"exposed_comm_us", TL_VALUE, TL_MEMBER(tl_path_step, gpu.exposed_comm_ns), TL_IS_COMM, TL_US,
     "communication that no computation hides"},
    {"exposed_memcpy_us", TL_VALUE, TL_MEMBER(tl_path_step, gpu.exposed_copy_ns), TL_IS_COPY, TL_US,
     "copies that nothing hides"},
    {"idle_us", TL_VALUE, TL_MEMBER(tl_path_step, gpu.idle_ns), TL_IS_IDLE, TL_US,
     "gaps between its GPU events"},
    {"slow", TL_VALUE, TL_MEMBER(tl_path_step, slow), TL_IS_SLOW, TL_NO_UNIT,
     "whether it takes 5% longer than the median step"},
    {"slow_part", TL_VALUE, TL_GET(slow_part), TL_IS_SLOW, TL_NO_UNIT,
     "of a slow step, the part furthest over its median"},
    {"excess_us", TL_VALUE, TL_GET(excess), TL_NO_ROLE, TL_US,
     "of a slow step, its time over the median"},
    {"events", TL_VALUE, TL_MEMBER(tl_path_step, event_count), TL_IS_COUNT, TL_NO_UNIT,
     "GPU events that it launched"},
    {"busy_us", TL_VALUE, TL_MEMBER(tl_path_step, gpu.busy_ns), TL_IS_GPU_TIME, TL_US,
     "time with any of them running"},
    {"total_us", TL_VALUE, TL_MEMBER(tl_path_step, gpu.total_ns), TL_NO_ROLE, TL_US,
     "from their first start to their last end"},
    {"total_comm_us", TL_VALUE, TL_MEMBER(tl_path_step, gpu.comm_ns), TL_NO_ROLE, TL_US,
     "communication, hidden or not"},
    {"total_memcpy_us", TL_VALUE, TL_MEMBER(tl_path_step, gpu.copy_ns), TL_NO_ROLE, TL_US,
     "copies, hidden or not"},
    {"blocked_us", TL_VALUE, TL_MEMBER(tl_path_step, blocked_ns), TL_NO_ROLE, TL_US,
     "time that the host waits for the GPU"},
    {"host_floor_us", TL_VALUE, TL_GET(host_floor), TL_NO_ROLE, TL_US,
     "the host's own time, which no faster GPU shortens"},
    {0},
};

tl_sheet *tl_steps_sheet(const tl_steps *steps) {
    return tl_list_sheet(&tl_steps_def, &(tl_items){TL_ITEMS(NULL, *steps)});
}

static tl_sheet *make(const tl_sheet_def *def, void *waits) {
    (void)def;
    tl_steps steps = tl_steps_of(waits);
    tl_sheet *sheet = tl_steps_sheet(&steps);
    TL_RELEASE(steps);
    return sheet;
}

const tl_sheet_def tl_steps_def = {"steps", "Where the time of each step went, and which are slow.",
                                   fields, make};
