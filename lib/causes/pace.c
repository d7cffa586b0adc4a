/* The points at which the account's steps begin and end. */
#include "causes/parts.h"

/* The lane that the times of a step are on. Without launches, they are those of GPU events. */
static const tl_lane *lane_of_step(tl_causes *causes, const tl_map *main_of_process,
                                   const tl_host_step *step) {
    const tl_lanes *lanes = causes->lanes;
    if (causes->pace.event_count && tl_host_launch(causes, 0) == TL_NONE &&
        (lanes->main == TL_NONE || causes->account->step_source >= TL_STEPS_BY_TAGS)) {
        uint32_t longest = 0;
        for (uint32_t stream = 1; stream < lanes->events.count; stream++)
            if (tl_group_span(&lanes->events, stream).count >
                tl_group_span(&lanes->events, longest).count)
                longest = stream;
        return tl_stream_lane(causes, longest);
    }
    uint32_t main = step->pid.data
                        ? tl_map_get(main_of_process, tl_strings_find(&lanes->processes, step->pid))
                        : TL_NONE;
    main = main == TL_NONE ? lanes->main : main;
    return main == TL_NONE ? NULL : &lanes->chains[main];
}

static uint32_t point_if_known(tl_cause_graph *graph, const tl_lane *lane, int64_t time_ns) {
    return time_ns == TL_MISSING ? TL_NONE : tl_point_on(graph, lane, time_ns, false);
}

static void place_host_steps(tl_causes *causes) {
    const tl_account *account = causes->account;
    const tl_lanes *lanes = causes->lanes;
    tl_map main_of_process = {0};
    for (size_t thread = 0; thread < account->trace->threads.count && lanes->main != TL_NONE;
         thread++)
        tl_map_set(&main_of_process,
                   tl_strings_find(&lanes->processes, account->trace->threads.items[thread].pid),
                   lanes->main_of_thread[thread]);
    tl_step_points *points = causes->step_points =
        TL_NEW(tl_step_points, account->host_steps.count);
    TL_EACH(step, account->host_steps) {
        const tl_lane *lane = lane_of_step(causes, &main_of_process, step);
        points->from = point_if_known(causes->graph, lane, step->host.start_ns);
        points->to = point_if_known(causes->graph, lane, step->host.end_ns);
        points->begin = step->begin_ns == step->host.start_ns ? points->from : TL_NONE;
        points->backlog_end = TL_NONE;
        points->range_end = point_if_known(causes->graph, lane, step->range_end_ns);
        points++;
    }
    tl_map_free(&main_of_process);
}

static void follow(tl_cause_graph *graph, uint32_t point, uint32_t from) {
    if (from != TL_NONE)
        tl_add_cause(graph, point, from, TL_CAUSE_JUNCTION, 0);
}

/* Makes a point of a #step line, if it has that time, follow one of a GPU. */
static void tie(tl_cause_graph *graph, uint32_t *point, int64_t time_ns, uint32_t from) {
    if (*point == TL_NONE && time_ns != TL_MISSING)
        *point = tl_add_point(graph, time_ns);
    if (*point != TL_NONE)
        follow(graph, *point, from);
}

/* The first step begins with its range, or once the work from before it has ended. If it has no
 * range, or that work was cut, it moves with its first event. */
static uint32_t beginning_of(tl_causes *causes, const tl_gpu_account *gpu) {
    const tl_account *account = causes->account;
    tl_cause_graph *graph = causes->graph;
    const tl_step *first = gpu->steps.items;
    tl_step_points *host = &causes->step_points[first->host - account->host_steps.items];
    uint32_t earlier = TL_NONE;
    uint32_t first_start = TL_NONE;
    TL_EACH(event, gpu->events) {
        tl_points its = tl_event_points(&causes->pace, *event);
        if (account->events[*event].step != TL_NONE && first_start == TL_NONE)
            first_start = its.start;
        else if (account->events[*event].step == TL_NONE &&
                 tl_point_ns(graph, its.end) <= first->period.start_ns)
            earlier = tl_add_junction(graph, earlier, its.end);
    }
    /* One GPU stands for all, since the time is that of the first to be free. */
    if (host->backlog_end == TL_NONE)
        tie(graph, &host->backlog_end, first->host->backlog_end_ns,
            earlier == TL_NONE ? first_start : earlier);
    uint32_t point = tl_add_point(graph, first->period.start_ns);
    follow(graph, point,
           first->host->begin_ns == first->host->host.start_ns ? host->from : TL_NONE);
    follow(graph, point, earlier);
    uint32_t last = tl_last_cause(graph, point).from;
    if (last == TL_NONE || tl_point_ns(graph, last) < first->period.start_ns)
        follow(graph, point, first_start);
    return point;
}

/* By event: whether the next of its stream and step ends after it under any change. The step's end
 * then need not follow it. */
static bool *find_outlasted(const tl_causes *causes) {
    const tl_account *account = causes->account;
    bool *is_outlasted = TL_NEW(bool, causes->pace.event_count);
    for (size_t stream = 0; stream < account->streams.count; stream++) {
        tl_span events = tl_group_span(&causes->lanes->events, stream);
        const tl_step *steps = account->gpus.items[account->streams.items[stream].gpu].steps.items;
        int64_t reached_ns = INT64_MIN;
        for (size_t i = 1; i < events.count; i++) {
            uint32_t event = events.items[i - 1];
            uint32_t step = account->events[event].step;
            int64_t next_ns = tl_event_end_ns(causes, events.items[i]);
            reached_ns = TL_MAX(reached_ns, tl_event_end_ns(causes, event));
            is_outlasted[event] = step != TL_NONE &&
                                  account->events[events.items[i]].step == step &&
                                  next_ns > reached_ns && next_ns <= steps[step].period.end_ns;
        }
    }
    return is_outlasted;
}

static void link_periods(tl_causes *causes, const tl_gpu_account *gpu, const bool *is_outlasted) {
    const tl_account *account = causes->account;
    tl_cause_graph *graph = causes->graph;
    uint32_t *ends = TL_NEW(uint32_t, gpu->steps.count);
    uint32_t reached = beginning_of(causes, gpu);
    for (size_t place = 0; place < gpu->steps.count; place++) {
        const tl_step *step = &gpu->steps.items[place];
        tl_step_points *host = &causes->step_points[step->host - account->host_steps.items];
        if (step->period.start_ns != tl_point_ns(graph, reached))
            reached = tl_add_follower(graph, step->period.start_ns, reached, TL_CAUSE_JUNCTION);
        /* A later step may begin with its range only by chance. */
        if (place && host->begin == host->from)
            host->begin = TL_NONE;
        if (host->begin != host->from)
            tie(graph, &host->begin, step->host->begin_ns, reached);
        if (place)
            TL_PUSH(causes->gpu_begins,
                    (tl_gpu_begin){(uint32_t)(host - causes->step_points),
                                   (uint32_t)(gpu - account->gpus.items), reached});
        ends[place] = tl_add_point(graph, step->period.end_ns);
        follow(graph, ends[place], reached);
        follow(graph, ends[place], host->range_end);
        if (step->steady)
            TL_PUSH(causes->pace.steady, (tl_points){reached, ends[place]});
        reached = ends[place];
    }
    TL_EACH(event, gpu->events)
        if (!is_outlasted[*event] && account->events[*event].step != TL_NONE)
            follow(graph, ends[account->events[*event].step],
                   tl_event_points(&causes->pace, *event).end);
    TL_PUSH(causes->pace.gpu_ends, (uint32_t)causes->pace.steady.count);
    tl_free(ends);
}

void tl_link_steps(tl_causes *causes) {
    place_host_steps(causes);
    bool *is_outlasted = find_outlasted(causes);
    TL_EACH(gpu, causes->account->gpus)
        if (gpu->steady_count)
            link_periods(causes, gpu, is_outlasted);
    tl_free(is_outlasted);
    /* A step may be no GPU's. */
    tl_step_points *points = causes->step_points;
    TL_EACH(step, causes->account->host_steps) {
        if (points->begin == TL_NONE)
            tie(causes->graph, &points->begin, step->begin_ns, points->from);
        if (points->backlog_end == TL_NONE)
            tie(causes->graph, &points->backlog_end, step->backlog_end_ns, points->from);
        points++;
    }
}
