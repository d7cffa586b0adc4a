/* The steps of each GPU. A step ends when its range, its work and the step before it have all
 * ended, and begins where that one ends. So its time is its period, whether the host or the GPU
 * leads. */
#include "account/parts.h"
#include "base/map.h"
#include "stream/fault.h"

/* The steps that the trace's lines state, by process and number. */
typedef struct {
    tl_account *account;
    tl_strings pids;
    tl_map numbers; /* each to a small one */
    tl_map places;  /* by the ids of those two */
} step_index;

static uint32_t find_step(const step_index *index, tl_id process, int64_t number) {
    return tl_map_get(&index->places,
                      tl_pair(process, tl_map_get(&index->numbers, (uint64_t)number)));
}

static void read_host_steps(step_index *index) {
    tl_account *account = index->account;
    tl_host_step step;
    TL_EACH(fact, account->trace->facts) {
        if (!tl_step_parse(fact, &step, &account->arena))
            continue;
        tl_id process = tl_intern(&index->pids, step.pid);
        if (find_step(index, process, step.number) != TL_NONE)
            continue;
        if (tl_map_get(&index->numbers, (uint64_t)step.number) == TL_NONE)
            tl_map_set(&index->numbers, (uint64_t)step.number, (uint32_t)index->numbers.count);
        tl_map_set(&index->places,
                   tl_pair(process, tl_map_get(&index->numbers, (uint64_t)step.number)),
                   (uint32_t)account->host_steps.count);
        TL_PUSH(account->host_steps, step);
    }
}

/* By event, the place of its host step; or TL_NONE. */
static uint32_t *find_host_steps(const step_index *index) {
    const tl_account *account = index->account;
    const tl_trace *trace = account->trace;
    uint32_t *places = TL_NEW(uint32_t, trace->gpu.count);
    /* A selection of GPU events alone still has their tags. Linked events come first. */
    bool lost_launches = trace->gpu.count && account->events[0].launch == TL_NONE;
    bool by_process =
        account->host_steps.count && account->host_steps.items[0].pid.data && !lost_launches;
    tl_id *process_of = TL_NEW(tl_id, trace->threads.count);
    for (size_t thread = 0; by_process && thread < trace->threads.count; thread++)
        process_of[thread] = tl_strings_find(&index->pids, trace->threads.items[thread].pid);
    uint32_t event = 0;
    TL_EACH_ROOT(root, trace) {
        tl_id process = process_of[tl_node_at(trace, root)->thread];
        for (uint32_t end = tl_node_at(trace, root)->end;
             event < trace->gpu.count && trace->gpu.items[event] < end; event++)
            places[event] = find_step(index, process, trace->gpu_steps.items[event]);
    }
    tl_free(process_of);
    return places;
}

static int by_number(const void *a, const void *b) {
    return TL_COMPARE(((const tl_step *)a)->number, ((const tl_step *)b)->number);
}

/* Until it is settled, a step's period runs from its first event to its last, or its range's end.
 */
static void gather_steps(tl_account *account, tl_gpu_account *gpu, const uint32_t *host_places) {
    tl_map place_of_number = {0};
    TL_EACH(event, gpu->events) {
        if (host_places[*event] == TL_NONE)
            continue;
        const tl_host_step *host = &account->host_steps.items[host_places[*event]];
        tl_interval time = tl_own_time(account, *event);
        uint32_t place = tl_map_get(&place_of_number, (uint64_t)host->number);
        if (place == TL_NONE) {
            tl_map_set(&place_of_number, (uint64_t)host->number,
                       place = (uint32_t)gpu->steps.count);
            TL_PUSH(gpu->steps, (tl_step){host->number, time, host});
        }
        int64_t *end_ns = &gpu->steps.items[place].period.end_ns;
        *end_ns = TL_MAX(*end_ns, TL_MAX(time.end_ns, host->range_end_ns));
    }
    if (gpu->steps.count)
        qsort(gpu->steps.items, gpu->steps.count, sizeof(tl_step), by_number);
    for (uint32_t place = 0; place < gpu->steps.count; place++)
        tl_map_set(&place_of_number, (uint64_t)gpu->steps.items[place].number, place);
    TL_EACH(event, gpu->events)
        if (host_places[*event] != TL_NONE)
            account->events[*event].step = tl_map_get(
                &place_of_number, (uint64_t)account->host_steps.items[host_places[*event]].number);
    tl_map_free(&place_of_number);
}

/* A trace with no GPU event has the steps of its first process, as the host saw them. */
static void take_host_steps(tl_account *account, tl_gpu_account *gpu) {
    TL_EACH(host, account->host_steps)
        if (tl_text_equal(host->pid, account->host_steps.items[0].pid))
            TL_PUSH(gpu->steps, (tl_step){host->number,
                                          {host->host.start_ns,
                                           TL_MAX(host->range_end_ns, host->host.start_ns)},
                                          host});
}

/* The end of the work that was queued before the first step: launched before it, or without a
 * launch and ahead of the first linked event of its stream. `queued_ns` is scratch, by stream. */
static int64_t end_of_backlog(const tl_account *account, const tl_gpu_account *gpu,
                              int64_t *queued_ns) {
    const int64_t settled = INT64_MAX;
    const tl_host_step *first = gpu->steps.items[0].host;
    int64_t end_ns = first->backlog_end_ns;
    /* A step that was cut from among others begins where the one before it ended. */
    if (first->begin_ns != TL_MISSING && first->begin_ns != first->host.start_ns)
        return end_ns;
    TL_EACH(event, gpu->events)
        queued_ns[account->events[*event].stream] = INT64_MIN;
    TL_EACH(event, gpu->events) {
        const tl_account_event *its = &account->events[*event];
        int64_t *queued = &queued_ns[its->stream];
        if (its->launch == TL_NONE) {
            *queued = TL_MAX(*queued, tl_own_time(account, *event).end_ns);
            continue;
        }
        end_ns = *queued == settled ? end_ns : TL_MAX(end_ns, *queued);
        *queued = settled;
        if (its->step == TL_NONE &&
            tl_node_at(account->trace, its->launch)->start_ns < first->host.start_ns)
            end_ns = TL_MAX(end_ns, tl_own_time(account, *event).end_ns);
    }
    return end_ns;
}

static bool is_unplaced(const tl_account *account, uint32_t event) {
    return account->events[event].launch == TL_NONE && account->events[event].step == TL_NONE;
}

/* Whether no step between two was cut from the stream. One may have launched only on other GPUs. */
static bool follows(const tl_step *before, const tl_step *step) {
    if (!tl_text_equal(before->host->pid, step->host->pid))
        return true;
    for (const tl_host_step *host = before->host; host < step->host; host++)
        if (host->host.end_ns != host[1].host.start_ns)
            return false;
    return true;
}

/* An event without a launch belongs to the step in which it starts, and may lengthen it. */
static void settle_periods(tl_account *account, tl_gpu_account *gpu, int64_t reached_ns) {
    tl_text pid =
        gpu->events.count
            ? tl_node_thread(account->trace, account->trace->gpu.items[gpu->events.items[0]])->pid
            : TL_ABSENT;
    size_t next = 0;
    for (uint32_t place = 0; place < gpu->steps.count; place++) {
        tl_step *step = &gpu->steps.items[place];
        if (!place || !follows(step - 1, step)) {
            int64_t begin_ns = tl_step_begin_on(step->host, pid);
            begin_ns = begin_ns == TL_MISSING ? step->period.start_ns : begin_ns;
            reached_ns = TL_MAX(reached_ns, TL_MIN(begin_ns, step->period.end_ns));
        }
        step->period = (tl_interval){reached_ns, TL_MAX(reached_ns, step->period.end_ns)};
        for (int64_t end_ns = step->period.end_ns; next < gpu->events.count; next++) {
            tl_interval time = tl_own_time(account, gpu->events.items[next]);
            if (time.start_ns >= end_ns)
                break;
            if (time.start_ns >= reached_ns && is_unplaced(account, gpu->events.items[next]))
                step->period.end_ns = TL_MAX(step->period.end_ns, time.end_ns);
        }
        reached_ns = step->period.end_ns;
    }
    TL_EACH(event, gpu->events) {
        tl_account_event *its = &account->events[*event];
        if (is_unplaced(account, *event))
            its->step = tl_step_at(gpu, its->own_start_ns);
        if (its->step != TL_NONE)
            gpu->steps.items[its->step].event_count++;
    }
}

/* The first step warms up, and one that lost work is too short; but some step must stand. */
static void find_steady(tl_gpu_account *gpu) {
    for (int leniency = 0; leniency < 3 && !gpu->steady_count; leniency++) {
        TL_EACH(step, gpu->steps) {
            bool is_first = step == gpu->steps.items;
            step->steady = leniency == 2 || (!is_first && (leniency || !step->host->lost_work));
            gpu->steady_count += step->steady;
        }
    }
}

static void widen(tl_interval *window, tl_interval time) {
    window->start_ns = TL_MIN(window->start_ns, time.start_ns);
    window->end_ns = TL_MAX(window->end_ns, time.end_ns);
}

void tl_account_find_periods(tl_account *account) {
    step_index index = {account};
    read_host_steps(&index);
    uint32_t *host_places = account->host_steps.count ? find_host_steps(&index) : NULL;
    int64_t *scratch = TL_NEW(int64_t, account->streams.count);
    tl_interval window = {INT64_MAX, INT64_MIN};
    TL_EACH(gpu, account->gpus) {
        if (gpu->events.count && host_places)
            gather_steps(account, gpu, host_places);
        else if (!tl_facts_have_fault(&account->trace->facts, TL_FAULT_CAPTURE))
            take_host_steps(account, gpu);
        if (gpu->steps.count)
            settle_periods(account, gpu, end_of_backlog(account, gpu, scratch));
        find_steady(gpu);
        TL_EACH(event, gpu->events)
            widen(&window, tl_own_time(account, *event));
        TL_EACH(step, gpu->steps)
            widen(&window, step->period);
    }
    account->window = window.start_ns <= window.end_ns ? window : (tl_interval){0};
    account->step_source =
        tl_account_step_count(account) ? tl_step_source_of(&account->trace->facts) : TL_NO_STEPS;
    tl_free(scratch);
    tl_free(host_places);
    tl_strings_free(&index.pids);
    tl_map_free(&index.numbers);
    tl_map_free(&index.places);
}

uint32_t tl_step_at(const tl_gpu_account *gpu, int64_t time_ns) {
    size_t place = tl_first_step_after(gpu, time_ns);
    return place < gpu->steps.count && gpu->steps.items[place].period.start_ns <= time_ns
               ? (uint32_t)place
               : TL_NONE;
}

size_t tl_first_step_after(const tl_gpu_account *gpu, int64_t time_ns) {
    size_t low = 0;
    for (size_t high = gpu->steps.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (gpu->steps.items[middle].period.end_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

tl_groups tl_events_by_step(const tl_account *account, const tl_gpu_account *gpu) {
    uint32_t *steps = TL_NEW(uint32_t, gpu->events.count);
    for (size_t i = 0; i < gpu->events.count; i++)
        steps[i] = TL_MIN(account->events[gpu->events.items[i]].step, (uint32_t)gpu->steps.count);
    tl_groups groups =
        tl_group_by_number(steps, gpu->steps.count + 1, gpu->events.items, gpu->events.count);
    tl_free(steps);
    return groups;
}

size_t tl_account_step_count(const tl_account *account) {
    size_t most = 0;
    TL_EACH(gpu, account->gpus)
        most = TL_MAX(most, gpu->steps.count);
    return most;
}
