#include "account/budget.h"

#include "account/parts.h"
#include "base/sort.h"

#define CLASS(class) (1U << (class))

/* The unions that a budget is made of: which classes each holds, and where its length goes. The
 * exposed times hold whole unions until settle() takes the differences. */
static const struct {
    unsigned classes;
    size_t offset;
} unions[] = {
    {CLASS(TL_CLASS_COMPUTE), offsetof(tl_budget, compute_ns)},
    {CLASS(TL_CLASS_COMPUTE) | CLASS(TL_CLASS_COMM), offsetof(tl_budget, exposed_comm_ns)},
    {CLASS(TL_CLASS_COUNT) - 1, offsetof(tl_budget, busy_ns)},
    {CLASS(TL_CLASS_COMM), offsetof(tl_budget, comm_ns)},
    {CLASS(TL_CLASS_COPY), offsetof(tl_budget, copy_ns)},
};

enum { UNION_COUNT = TL_COUNT_OF(unions) };

static int64_t *length_of(tl_budget *budget, size_t which) {
    return (int64_t *)(void *)((char *)budget + unions[which].offset);
}

static void settle(tl_budget *budget, int64_t total_ns) {
    budget->exposed_copy_ns = budget->busy_ns - budget->exposed_comm_ns;
    budget->exposed_comm_ns -= budget->compute_ns;
    budget->total_ns = total_ns;
    budget->idle_ns = total_ns - budget->busy_ns;
}

/* The periods are in order and do not overlap. */
static void measure(const tl_account *account, tl_span events, tl_class_of class_of, tl_step *steps,
                    size_t count) {
    int64_t reached_ns[UNION_COUNT];
    size_t next_step[UNION_COUNT] = {0};
    for (size_t which = 0; which < UNION_COUNT; which++)
        reached_ns[which] = INT64_MIN;
    TL_EACH(event, events) {
        tl_interval own = tl_own_time(account, *event);
        unsigned class = CLASS(class_of ? class_of(tl_event_node(account, *event))
                                        : account->events[*event].gpu_class);
#pragma GCC unroll 8
        for (size_t which = 0; which < UNION_COUNT; which++) {
            tl_interval added = {TL_MAX(own.start_ns, reached_ns[which]), own.end_ns};
            if (!(unions[which].classes & class) || added.end_ns <= added.start_ns)
                continue;
            reached_ns[which] = added.end_ns;
            for (size_t *at = &next_step[which]; *at < count; ++*at) {
                *length_of(&steps[*at].budget, which) +=
                    TL_MAX(tl_shared_ns(added, steps[*at].period), 0);
                if (steps[*at].period.end_ns >= added.end_ns)
                    break;
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        settle(&steps[i].budget, steps[i].period.end_ns - steps[i].period.start_ns);
}

tl_budget tl_budget_of(const tl_account *account, tl_span events, tl_interval window) {
    tl_step whole = {.period = window};
    measure(account, events, NULL, &whole, 1);
    return whole.budget;
}

static tl_keys by_gpu_and_own_start(const void *account, uint32_t event) {
    return (tl_keys){tl_event_gpu(account, event), tl_own_time(account, event).start_ns};
}

tl_budget tl_budget_of_nodes(const tl_account *account, tl_span nodes, tl_class_of class_of) {
    uint32_t *events = TL_NEW(uint32_t, nodes.count);
    tl_interval window = {INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < nodes.count; i++) {
        const tl_node *node = tl_node_at(account->trace, nodes.items[i]);
        events[i] = node->first_gpu;
        window = (tl_interval){TL_MIN(window.start_ns, node->start_ns),
                               TL_MAX(window.end_ns, node->start_ns + node->dur_ns)};
    }
    tl_sort_by_keys(events, nodes.count, by_gpu_and_own_start, account);
    tl_budget sum = {0};
    size_t gpu_count = 0;
    for (size_t first = 0, end = 0; first < nodes.count; first = end, gpu_count++) {
        while (end < nodes.count &&
               tl_event_gpu(account, events[end]) == tl_event_gpu(account, events[first]))
            end++;
        tl_step whole = {.period = window};
        measure(account, (tl_span){events + first, end - first}, class_of, &whole, 1);
        tl_budget_add(&sum, &whole.budget);
    }
    tl_free(events);
    return gpu_count ? tl_budget_mean(sum, gpu_count) : sum;
}

void tl_measure_steps(const tl_account *account, tl_gpu_account *gpu) {
    if (gpu->steps.count)
        measure(account, tl_gpu_events(gpu), NULL, gpu->steps.items, gpu->steps.count);
}

void tl_budget_add(tl_budget *sum, const tl_budget *more) {
    sum->compute_ns = tl_add(sum->compute_ns, more->compute_ns);
    sum->exposed_comm_ns = tl_add(sum->exposed_comm_ns, more->exposed_comm_ns);
    sum->exposed_copy_ns = tl_add(sum->exposed_copy_ns, more->exposed_copy_ns);
    sum->busy_ns = tl_add(sum->busy_ns, more->busy_ns);
    sum->idle_ns = tl_add(sum->idle_ns, more->idle_ns);
    sum->total_ns = tl_add(sum->total_ns, more->total_ns);
    sum->comm_ns = tl_add(sum->comm_ns, more->comm_ns);
    sum->copy_ns = tl_add(sum->copy_ns, more->copy_ns);
}

tl_budget tl_budget_mean(tl_budget sum, size_t count) {
    sum.exposed_comm_ns = tl_add(sum.exposed_comm_ns, sum.compute_ns);
    for (size_t which = 0; which < UNION_COUNT; which++)
        *length_of(&sum, which) /= (int64_t)count;
    settle(&sum, sum.total_ns / (int64_t)count);
    return sum;
}

tl_budget tl_steady_budget(const tl_account *account, const tl_gpu_account *gpu) {
    if (!gpu->steps.count)
        return tl_budget_of(account, tl_gpu_events(gpu), account->window);
    tl_budget sum = {0};
    TL_EACH(step, gpu->steps)
        if (step->steady)
            tl_budget_add(&sum, &step->budget);
    return tl_budget_mean(sum, gpu->steady_count);
}

/* What one event of each class would have been given so far, had it run all along. An event's share
 * is what that grows by during its own time. */
typedef struct {
    const tl_gpu_account *gpu;
    int64_t now_ns;
    size_t next_step;
    uint32_t running[TL_CLASS_COUNT];
    tl_share earned[TL_CLASS_COUNT];
} sweep;

static int64_t steady_part(sweep *state, tl_interval time) {
    int64_t steady_ns = 0;
    for (; state->next_step < state->gpu->steps.count; state->next_step++) {
        const tl_step *step = &state->gpu->steps.items[state->next_step];
        steady_ns += step->steady ? TL_MAX(tl_shared_ns(time, step->period), 0) : 0;
        if (step->period.end_ns >= time.end_ns)
            break;
    }
    return steady_ns;
}

static void advance(sweep *state, int64_t time_ns) {
    tl_gpu_class class = 0;
    while (class < TL_CLASS_COUNT && !state->running[class])
        class ++;
    if (class < TL_CLASS_COUNT && time_ns > state->now_ns) {
        tl_interval time = {state->now_ns, time_ns};
        state->earned[class].wall_ns += (double)(time_ns - state->now_ns) / state->running[class];
        state->earned[class].steady_ns += (double)steady_part(state, time) / state->running[class];
    }
    state->now_ns = time_ns;
}

static tl_keys by_end(const void *account, uint32_t event) {
    return (tl_keys){tl_own_time(account, event).end_ns};
}

static void share_gpu(const tl_account *account, const tl_gpu_account *gpu, tl_share *shares) {
    size_t count = gpu->events.count;
    const uint32_t *starts = gpu->events.items;
    uint32_t *ends = memcpy(TL_NEW(uint32_t, count), starts, count * sizeof *starts);
    tl_sort_by_keys(ends, count, by_end, account);
    sweep state = {gpu};
    for (size_t started = 0, ended = 0; ended < count;) {
        int64_t end_ns = tl_own_time(account, ends[ended]).end_ns;
        bool is_start = started < count && account->events[starts[started]].own_start_ns <= end_ns;
        uint32_t event = is_start ? starts[started++] : ends[ended++];
        tl_gpu_class class = account->events[event].gpu_class;
        advance(&state, is_start ? account->events[event].own_start_ns : end_ns);
        double sign = is_start ? -1 : 1;
        shares[event].wall_ns += sign * state.earned[class].wall_ns;
        shares[event].steady_ns += sign * state.earned[class].steady_ns;
        state.running[class] = is_start ? state.running[class] + 1 : state.running[class] - 1;
        /* Starting afresh keeps the sums small, and so exact. */
        if (!state.running[class])
            state.earned[class] = (tl_share){0};
    }
    tl_free(ends);
}

const tl_share *tl_shares_of(tl_account *account) {
    struct tl_derived *derived = account->derived;
    pthread_mutex_lock(&derived->shares_lock);
    if (!derived->shares) {
        derived->shares = TL_NEW(tl_share, account->trace->gpu.count);
        TL_EACH(gpu, account->gpus)
            if (gpu->events.count)
                share_gpu(account, gpu, derived->shares);
    }
    pthread_mutex_unlock(&derived->shares_lock);
    return derived->shares;
}
