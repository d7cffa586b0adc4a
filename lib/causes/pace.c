/* The points at which the account's steps begin and end. */
#include "causes/parts.h"

/* The lane that the times of a step are on. Without launches, they are those of GPU events. */
static const tl_indices *lane_of_step(const tl_causes *causes, const tl_map *main_of_process,
                                      const tl_host_step *step) {
    const tl_lanes *lanes = causes->lanes;
    if (causes->pace.event_count && tl_host_launch(causes, 0) == TL_NONE &&
        (lanes->main == TL_NONE || causes->account->step_source >= TL_STEPS_BY_TAGS)) {
        const tl_indices *longest = lanes->streams;
        for (size_t stream = 1; stream < causes->account->streams.count; stream++)
            longest =
                lanes->streams[stream].count > longest->count ? &lanes->streams[stream] : longest;
        return longest;
    }
    uint32_t main = step->pid.data
                        ? tl_map_get(main_of_process, tl_strings_find(&lanes->processes, step->pid))
                        : TL_NONE;
    main = main == TL_NONE ? lanes->main : main;
    return main == TL_NONE ? NULL : &lanes->chains[main];
}

static uint32_t point_if_known(tl_cause_graph *graph, const tl_indices *lane, int64_t time_ns) {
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
        const tl_indices *lane = lane_of_step(causes, &main_of_process, step);
        points->from = point_if_known(causes->graph, lane, step->host.start_ns);
        points->to = point_if_known(causes->graph, lane, step->host.end_ns);
        points->begin = point_if_known(causes->graph, lane, step->begin_ns);
        points->range_end = point_if_known(causes->graph, lane, step->range_end_ns);
        points++;
    }
    tl_map_free(&main_of_process);
}

static void follow(tl_cause_graph *graph, uint32_t point, uint32_t from) {
    if (from != TL_NONE)
        tl_add_cause(graph, point, from, TL_CAUSE_JUNCTION, 0);
}

/* The first step begins with its range, or once the work from before it has ended. If it has no
 * range, or steps before it were cut, it moves with its first event. */
static uint32_t beginning_of(tl_causes *causes, const tl_gpu_account *gpu) {
    const tl_account *account = causes->account;
    const tl_step *first = gpu->steps.items;
    uint32_t point = tl_add_point(causes->graph, first->period.start_ns);
    bool has_range = first->host->begin_ns == first->host->host.start_ns;
    if (has_range)
        follow(causes->graph, point,
               causes->step_points[first->host - account->host_steps.items].begin);
    TL_EACH(event, gpu->events) {
        tl_points its = tl_event_points(&causes->pace, *event);
        if (account->events[*event].step != TL_NONE) {
            follow(causes->graph, point, has_range ? TL_NONE : its.start);
            break;
        }
        if (tl_point_ns(causes->graph, its.end) <= first->period.start_ns)
            follow(causes->graph, point, its.end);
    }
    return point;
}

static void link_periods(tl_causes *causes, const tl_gpu_account *gpu) {
    const tl_account *account = causes->account;
    tl_cause_graph *graph = causes->graph;
    uint32_t *ends = TL_NEW(uint32_t, gpu->steps.count);
    uint32_t reached = beginning_of(causes, gpu);
    for (size_t place = 0; place < gpu->steps.count; place++) {
        const tl_step *step = &gpu->steps.items[place];
        tl_step_points *host = &causes->step_points[step->host - account->host_steps.items];
        if (step->period.start_ns != tl_point_ns(graph, reached))
            reached = tl_add_follower(graph, step->period.start_ns, reached, TL_CAUSE_JUNCTION);
        if (host->begin != TL_NONE && step->host->begin_ns != step->host->host.start_ns)
            host->begin = tl_add_follower(graph, step->host->begin_ns, reached, TL_CAUSE_JUNCTION);
        else if (place && step->host->begin_ns == step->period.start_ns)
            host->begin = reached;
        ends[place] = tl_add_point(graph, step->period.end_ns);
        follow(graph, ends[place], reached);
        follow(graph, ends[place], host->range_end);
        if (step->steady)
            TL_PUSH(causes->pace.steady, (tl_points){reached, ends[place]});
        reached = ends[place];
    }
    TL_EACH(event, gpu->events)
        if (account->events[*event].step != TL_NONE)
            follow(graph, ends[account->events[*event].step],
                   tl_event_points(&causes->pace, *event).end);
    TL_PUSH(causes->pace.gpu_ends, (uint32_t)causes->pace.steady.count);
    free(ends);
}

void tl_link_steps(tl_causes *causes) {
    place_host_steps(causes);
    TL_EACH(gpu, causes->account->gpus)
        if (gpu->steady_count)
            link_periods(causes, gpu);
}
