#include "account/timeline.h"

tl_span tl_timeline_events(const tl_trace *trace, bool with_unlinked) {
    size_t linked = trace->gpu.count;
    while (linked && tl_node_at(trace, trace->gpu.items[linked - 1])->parent == TL_NONE)
        linked--;
    bool all = with_unlinked || !linked || tl_facts_count_unlinked(&trace->facts);
    return (tl_span){trace->gpu.items, all ? trace->gpu.count : linked};
}

static bool is_chosen(const tl_node *event, tl_work_choice work) {
    return work == TL_ALL_WORK ||
           (work == TL_WORK_RECOMPUTED) == !!(event->flags & TL_NODE_RECOMPUTE);
}

/* The first of all events starts in its own time, so then their nodes need not be read. */
static tl_interval window_of(const tl_account *account, tl_timeline_settings settings) {
    size_t count = tl_timeline_events(account->trace, settings.with_unlinked).count;
    bool takes_all = settings.work == TL_ALL_WORK && count == account->trace->gpu.count;
    tl_interval window = {INT64_MAX, INT64_MIN};
    for (uint32_t event = 0; event < count; event++) {
        if (!takes_all && !is_chosen(tl_event_node(account, event), settings.work))
            continue;
        window.start_ns =
            TL_MIN(window.start_ns, takes_all ? account->events[event].own_start_ns
                                              : tl_event_node(account, event)->start_ns);
        window.end_ns = TL_MAX(window.end_ns, account->events[event].end_ns);
    }
    return window;
}

static int64_t short_idle_ns(const tl_account *account, tl_span events, tl_interval window,
                             int64_t short_gap_ns) {
    int64_t idle_ns = 0;
    int64_t reached_ns = window.start_ns;
    for (size_t i = 0; short_gap_ns > 0 && i <= events.count; i++) {
        tl_interval next = i < events.count ? tl_own_time(account, events.items[i])
                                            : (tl_interval){window.end_ns, window.end_ns};
        int64_t gap_ns = TL_MIN(next.start_ns, window.end_ns) - reached_ns;
        idle_ns += gap_ns > 0 && gap_ns < short_gap_ns ? gap_ns : 0;
        reached_ns = TL_MAX(reached_ns, next.end_ns);
    }
    return idle_ns;
}

tl_timeline tl_timeline_of(const tl_account *account, tl_timeline_settings settings) {
    tl_interval window = window_of(account, settings);
    tl_timeline sum = {0};
    tl_indices chosen = {0};
    for (size_t gpu = 0; gpu < account->gpus.count && window.start_ns <= window.end_ns; gpu++) {
        chosen.count = 0;
        TL_EACH(event, account->gpus.items[gpu].events)
            if ((settings.work == TL_ALL_WORK ||
                 is_chosen(tl_event_node(account, *event), settings.work)) &&
                tl_shared_ns(tl_own_time(account, *event), window) >= 0)
                TL_PUSH(chosen, *event);
        if (!chosen.count)
            continue;
        tl_span events = {chosen.items, chosen.count};
        tl_budget budget = tl_budget_of(account, events, window);
        tl_budget_add(&sum.budget, &budget);
        sum.short_idle_ns += short_idle_ns(account, events, window, settings.short_gap_ns);
        sum.gpu_count++;
    }
    TL_RELEASE(chosen);
    if (!sum.gpu_count)
        return sum;
    tl_budget mean = tl_budget_mean(sum.budget, sum.gpu_count);
    return (tl_timeline){mean, TL_MIN(sum.short_idle_ns / (int64_t)sum.gpu_count, mean.idle_ns),
                         sum.gpu_count};
}
