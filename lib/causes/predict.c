#include "causes/predict.h"

static int64_t window_ns(const tl_pace *pace, const int64_t *times_ns) {
    tl_interval window = {INT64_MAX, INT64_MIN};
    for (uint32_t event = 0; event < pace->event_count; event++) {
        window.start_ns = TL_MIN(window.start_ns, times_ns[tl_event_points(pace, event).start]);
        window.end_ns = TL_MAX(window.end_ns, times_ns[tl_event_points(pace, event).end]);
    }
    return pace->event_count ? tl_add(window.end_ns, -window.start_ns) : 0;
}

static int64_t step_ns(const tl_pace *pace, const int64_t *times_ns) {
    int64_t greatest_ns = 0;
    uint32_t next = 0;
    TL_EACH(end, pace->gpu_ends) {
        int64_t count = *end - next;
        int64_t sum_ns = 0;
        for (; next < *end; next++)
            sum_ns = tl_add(sum_ns, tl_add(times_ns[pace->steady.items[next].end],
                                           -times_ns[pace->steady.items[next].start]));
        greatest_ns = TL_MAX(greatest_ns, tl_add(sum_ns, count / 2) / count);
    }
    return pace->gpu_ends.count ? greatest_ns : window_ns(pace, times_ns);
}

tl_prediction tl_read_prediction(const tl_cause_graph *graph, const tl_pace *pace,
                                 const int64_t *times_ns) {
    return (tl_prediction){step_ns(pace, graph->times_ns.items), step_ns(pace, times_ns),
                           pace->gpu_ends.count > 0};
}

tl_prediction tl_predict_step(tl_scaling *change) {
    const tl_causes *causes = change->causes;
    return tl_read_prediction(
        causes->graph, &causes->pace,
        tl_retime_in_place(causes->graph, change->factors, TL_FOR_PREDICTION));
}
