#include "tracelens/genesis/steady.h"

#include "tracelens/rocprof/kernels.h"

/* The last kernel to start is selected whatever the cutoff. */
static tl_steady_state select_from(const tl_account *account, tl_span in_order, int64_t cutoff_ns,
                                   tl_steady_rule rule) {
    size_t first = in_order.count - 1;
    cutoff_ns = TL_MIN(cutoff_ns, tl_node_at(account->trace, in_order.items[first])->start_ns);
    while (first && tl_node_at(account->trace, in_order.items[first - 1])->start_ns >= cutoff_ns)
        first--;
    tl_steady_state state = {rule, .kernel_count = in_order.count - first};
    tl_interval window = tl_node_interval(account->trace, in_order.items[first]);
    for (size_t i = first; i < in_order.count; i++)
        window.end_ns = TL_MAX(window.end_ns, tl_node_end_ns(account->trace, in_order.items[i]));
    state.busy_ns = tl_mean_busy_ns(account, window, TL_KERNELS);
    state.start_ns = window.start_ns;
    state.window_ns = tl_add(window.end_ns, -window.start_ns);
    return state;
}

static double utilisation(tl_steady_state state) {
    return tl_ratio_or_zero((double)state.busy_ns, (double)state.window_ns);
}

static tl_steady_state find_in_order(const tl_account *account, tl_span in_order,
                                     int64_t least_gap_ns, int64_t last_ns) {
    tl_interval last = tl_node_interval(account->trace, in_order.items[0]);
    if (in_order.count == 1)
        return select_from(account, in_order, last.start_ns, TL_STEADY_SINGLE);
    int64_t latest_end_ns = last.end_ns;
    int64_t gap_ns = INT64_MIN;
    int64_t after_gap_ns = 0;
    for (size_t i = 1; i < in_order.count; i++) {
        last = tl_node_interval(account->trace, in_order.items[i]);
        if (tl_add(last.start_ns, -latest_end_ns) > gap_ns) {
            gap_ns = tl_add(last.start_ns, -latest_end_ns);
            after_gap_ns = last.start_ns;
        }
        latest_end_ns = TL_MAX(latest_end_ns, last.end_ns);
    }
    tl_steady_state first =
        gap_ns >= least_gap_ns
            ? select_from(account, in_order, after_gap_ns, TL_STEADY_AFTER_GAP)
            : select_from(account, in_order, tl_add(last.end_ns, -last_ns), TL_STEADY_LAST_SECONDS);
    first.gap_ns = gap_ns;
    tl_steady_state second =
        select_from(account, in_order, tl_add(latest_end_ns, -last_ns), TL_STEADY_LAST_SECONDS);
    second.gap_ns = gap_ns;
    return utilisation(second) > utilisation(first) ? second : first;
}

tl_steady_state tl_find_steady_state(const tl_account *account, tl_span kernels,
                                     int64_t least_gap_ns, int64_t last_ns) {
    if (!kernels.count)
        return (tl_steady_state){0};
    uint32_t *in_order = TL_NEW(uint32_t, kernels.count);
    memcpy(in_order, kernels.items, kernels.count * sizeof *in_order);
    tl_sort(in_order, kernels.count, tl_by_start, account->trace);
    tl_steady_state state =
        find_in_order(account, (tl_span){in_order, kernels.count}, least_gap_ns, last_ns);
    tl_free(in_order);
    return state;
}
