#include "account/idle.h"

/* Sets the step of a part, and ends the part where that changes. It is `likely` to be this one. */
static void place_in_step(const tl_gpu_account *gpu, uint32_t likely, tl_idle_time *idle) {
    int64_t start_ns = idle->time.start_ns;
    bool is_likely = likely < gpu->steps.count &&
                     gpu->steps.items[likely].period.start_ns <= start_ns &&
                     start_ns < gpu->steps.items[likely].period.end_ns;
    size_t place = is_likely ? likely : tl_first_step_after(gpu, start_ns);
    idle->step = NULL;
    if (place == gpu->steps.count)
        return;
    const tl_step *next = &gpu->steps.items[place];
    idle->step = next->period.start_ns <= start_ns ? next : NULL;
    idle->time.end_ns =
        TL_MIN(idle->time.end_ns, idle->step ? next->period.end_ns : next->period.start_ns);
}

void tl_split_gap(tl_account *account, uint32_t gpu, tl_interval gap, uint32_t before,
                  uint32_t after, tl_take_idle take, void *context) {
    tl_host *host = tl_host_of(account);
    /* After the last event, the GPU waits for the thread that launched that one. */
    uint32_t event = after == TL_NONE ? before : after;
    int64_t launched_ns = event == TL_NONE ? INT64_MIN : account->events[event].launched_ns;
    launched_ns = after == TL_NONE && launched_ns != INT64_MIN ? INT64_MAX : launched_ns;
    uint32_t step = event == TL_NONE ? TL_NONE : account->events[event].step;
    for (int64_t now_ns = gap.start_ns; now_ns < gap.end_ns;) {
        tl_idle_time idle = {{now_ns, gap.end_ns}, TL_IDLE_QUEUED, gpu, before, after};
        if (now_ns < launched_ns) {
            idle.host = tl_host_at(host, tl_launching_thread(host, event), now_ns);
            idle.cause = idle.host.blocked ? TL_IDLE_BLOCKED : TL_IDLE_HOST;
            idle.time.end_ns = TL_MIN(gap.end_ns, TL_MIN(launched_ns, idle.host.until_ns));
        }
        place_in_step(&account->gpus.items[gpu], step, &idle);
        take(context, &idle);
        now_ns = idle.time.end_ns;
    }
}

void tl_each_idle(tl_account *account, uint32_t gpu, tl_take_idle take, void *context) {
    int64_t reached_ns = account->window.start_ns;
    uint32_t before = TL_NONE;
    const tl_indices *events = &account->gpus.items[gpu].events;
    TL_EACH(event, *events) {
        /* The events of several GPUs interleave, so those of one lie apart. */
        if (event + TL_FETCH_AHEAD < events->items + events->count)
            TL_FETCH(&account->events[event[TL_FETCH_AHEAD]]);
        tl_interval own = tl_own_time(account, *event);
        if (own.start_ns > reached_ns)
            tl_split_gap(account, gpu, (tl_interval){reached_ns, own.start_ns}, before, *event,
                         take, context);
        before = own.end_ns >= reached_ns ? *event : before;
        reached_ns = TL_MAX(reached_ns, own.end_ns);
    }
    tl_split_gap(account, gpu, (tl_interval){reached_ns, account->window.end_ns}, before, TL_NONE,
                 take, context);
}

int64_t tl_idle_ns(const tl_account *account, const tl_gpu_account *gpu) {
    int64_t reached_ns = account->window.start_ns;
    int64_t idle_ns = 0;
    TL_EACH(event, gpu->events) {
        idle_ns += TL_MAX(tl_own_time(account, *event).start_ns - reached_ns, 0);
        reached_ns = TL_MAX(reached_ns, tl_own_time(account, *event).end_ns);
    }
    return idle_ns + account->window.end_ns - reached_ns;
}
