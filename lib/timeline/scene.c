#include "base/sort.h"
#include "timeline/drawing.h"
#include "tree/lineage.h"
#include "tree/names.h"

enum { MOST_ROWS = 18, MOST_LANES = 48 };

tl_scene tl_scene_open(const tl_causes *causes, tl_costs *costs, const tl_gpu_account *gpu,
                       const char *run) {
    tl_account *account = causes->account;
    const tl_trace *trace = account->trace;
    TL_EACH(each, account->gpus)
        gpu = !gpu && each->steps.count ? each : gpu;
    tl_scene scene = {causes,
                      account,
                      gpu ? gpu : account->gpus.items,
                      run,
                      tl_labeller_open(account, costs, 0),
                      tl_walker_open(causes),
                      {trace},
                      tl_flops_of_events(account, costs),
                      tl_nearest_ops(trace),
                      TL_NEW(uint32_t, trace->nodes.count)};
    memset(scene.forward_ops, 0xFF, trace->nodes.count * sizeof *scene.forward_ops);
    TL_EACH(link, trace->backward)
        scene.forward_ops[link->wrapper] = link->forward;
    for (uint32_t node = 0; node < trace->nodes.count; node++)
        if (scene.forward_ops[node] == TL_NONE && tl_node_at(trace, node)->parent != TL_NONE)
            scene.forward_ops[node] = scene.forward_ops[tl_node_at(trace, node)->parent];
    return scene;
}

void tl_scene_close(tl_scene *scene) {
    tl_labeller_close(scene->labeller);
    tl_walker_close(scene->walker);
    tl_sites_free(&scene->sites);
    tl_free(scene->ops);
    tl_free(scene->forward_ops);
    TL_RELEASE(scene->keys);
    tl_map_free(&scene->findings_of_node);
    tl_map_free(&scene->findings_of_gap);
}

static uint32_t findings_at(const tl_map *findings, uint64_t key) {
    uint32_t bits = tl_map_get(findings, key);
    return bits == TL_NONE ? 0 : bits;
}

void tl_scene_mark(tl_scene *scene, const char *key, const tl_spots *spots) {
    if (scene->keys.count == TL_MOST_MARKED_FINDINGS)
        return;
    TL_EACH(spot, *spots) {
        tl_map *findings =
            spot->node == TL_NONE ? &scene->findings_of_gap : &scene->findings_of_node;
        uint64_t at = spot->node == TL_NONE ? (uint64_t)spot->time.start_ns : spot->node;
        tl_map_set(findings, at, findings_at(findings, at) | 1U << scene->keys.count);
    }
    TL_PUSH(scene->keys, key);
}

static int by_length(const void *context, uint32_t a, uint32_t b) {
    const tl_step *steps = context;
    return TL_COMPARE(steps[a].budget.total_ns, steps[b].budget.total_ns);
}

const tl_step *tl_typical_step(const tl_scene *scene) {
    const tl_step *steps = scene->gpu->steps.items;
    tl_indices steady = {0};
    for (uint32_t place = 0; place < scene->gpu->steps.count; place++)
        if (steps[place].steady)
            TL_PUSH(steady, place);
    tl_sort(steady.items, steady.count, by_length, steps);
    const tl_step *median = steady.count ? &steps[steady.items[(steady.count - 1) / 2]] : NULL;
    TL_RELEASE(steady);
    return median;
}

const tl_step *tl_longest_step(const tl_scene *scene) {
    const tl_step *longest = tl_typical_step(scene);
    TL_EACH(step, scene->gpu->steps)
        longest = longest && step->budget.total_ns > longest->budget.total_ns ? step : longest;
    return longest;
}

static bool is_timed_host_work(const tl_node *node) {
    return (tl_kind_is_host(node->kind) || node->kind == TL_KIND_RANGE) &&
           !(node->flags & TL_NODE_UNTIMED);
}

static tl_interval host_time(const tl_trace *trace) {
    tl_interval time = {INT64_MAX, INT64_MIN};
    TL_EACH(node, trace->nodes)
        if (is_timed_host_work(node) && node->kind != TL_KIND_FRAME)
            time = (tl_interval){TL_MIN(time.start_ns, node->start_ns),
                                 TL_MAX(time.end_ns, node->start_ns + node->dur_ns)};
    return time.start_ns < time.end_ns ? time : (tl_interval){0};
}

static tl_interval period_of(const tl_scene *scene, const tl_step *step) {
    const tl_trace *trace = scene->account->trace;
    return step ? step->period : trace->gpu.count ? scene->account->window : host_time(trace);
}

/* A host that is many steps ahead would leave little room for the step itself. */
tl_interval tl_time_in_view(const tl_scene *scene, const tl_step *step) {
    tl_interval time = period_of(scene, step);
    int64_t host_ns = step ? step->host->host.start_ns : host_time(scene->account->trace).start_ns;
    int64_t earliest_ns = tl_add(time.start_ns, (time.start_ns - time.end_ns) / (step ? 1 : 10));
    time.start_ns = TL_MIN(time.start_ns, TL_MAX(host_ns, earliest_ns));
    return time;
}

static tl_interval retimed(const tl_drawing *drawing, tl_points points) {
    const int64_t *times_ns = drawing->view->times_ns;
    return (tl_interval){times_ns[points.start],
                         TL_MAX(times_ns[points.start], times_ns[points.end])};
}

static tl_interval retimed_period(const tl_drawing *drawing) {
    const tl_scene *scene = drawing->scene;
    const tl_pace *pace = &scene->causes->pace;
    size_t place = 0;
    TL_EACH(gpu, scene->account->gpus)
        TL_EACH(step, gpu->steps) {
            if (step == drawing->view->step)
                return retimed(drawing, pace->steady.items[place]);
            place += step->steady;
        }
    tl_interval window = {INT64_MAX, INT64_MIN};
    for (uint32_t event = 0; event < pace->event_count; event++) {
        tl_interval time = retimed(drawing, tl_event_points(pace, event));
        window = (tl_interval){TL_MIN(window.start_ns, time.start_ns),
                               TL_MAX(window.end_ns, time.end_ns)};
    }
    return window;
}

/* What only touches the view's edge is another step's. */
static void add_bar(tl_drawing *drawing, tl_bar bar) {
    bar.busy_ns = bar.time.end_ns - bar.time.start_ns;
    bar.count = 1;
    if (bar.time.start_ns >= drawing->shown.end_ns ||
        (bar.time.end_ns <= drawing->shown.start_ns && bar.time.start_ns < drawing->shown.start_ns))
        return;
    if (bar.lane >> 32 != TL_OF_HOST && bar.time.end_ns <= drawing->period.start_ns && bar.busy_ns)
        bar.findings = 0;
    TL_PUSH(drawing->bars, bar);
}

/* Of the frames only modules have bars, since a whole Python stack would bury the ops. */
static void add_host(tl_drawing *drawing) {
    const tl_scene *scene = drawing->scene;
    const tl_trace *trace = scene->account->trace;
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        const tl_node *at = tl_node_at(trace, node);
        if (!is_timed_host_work(at))
            continue;
        tl_bar bar = {tl_node_interval(trace, node), .lane = tl_pair(TL_OF_HOST, at->thread),
                      .item = node, .findings = findings_at(&scene->findings_of_node, node)};
        if (at->kind != TL_KIND_FRAME || bar.findings ||
            tl_is_module_frame(tl_node_name(trace, node)))
            add_bar(drawing, bar);
    }
}

static void add_streams(tl_drawing *drawing) {
    const tl_scene *scene = drawing->scene;
    const tl_account *account = scene->account;
    for (uint32_t event = 0; event < account->trace->gpu.count; event++) {
        uint32_t node = account->trace->gpu.items[event];
        add_bar(drawing,
                (tl_bar){drawing->view->fix
                             ? retimed(drawing, tl_event_points(&scene->causes->pace, event))
                             : tl_node_interval(account->trace, node),
                         .lane = tl_pair(TL_OF_GPU + tl_event_gpu(account, event),
                                         account->events[event].stream),
                         .item = event, .findings = findings_at(&scene->findings_of_node, node),
                         .is_stream = true});
    }
}

static void add_gap(void *context, const tl_idle_time *idle) {
    tl_drawing *drawing = context;
    const tl_scene *scene = drawing->scene;
    if (tl_shared_ns(idle->time, drawing->shown) <= 0)
        return;
    bool is_judged = &scene->account->gpus.items[idle->gpu] == scene->gpu;
    add_bar(drawing, (tl_bar){idle->time, .lane = tl_pair(TL_OF_GPU + idle->gpu, TL_NONE),
                              .item = (uint32_t)drawing->gaps.count,
                              .findings = is_judged ? findings_at(&scene->findings_of_gap,
                                                                  (uint64_t)idle->time.start_ns)
                                                    : 0});
    TL_PUSH(drawing->gaps, *idle);
}

static void add_tracks(tl_drawing *drawing) {
    tl_account *account = drawing->scene->account;
    for (uint32_t gpu = 0; gpu < account->gpus.count; gpu++)
        tl_each_idle(account, gpu, add_gap, drawing);
    drawing->legs = tl_path_of_step(drawing->scene->walker, drawing->view->step);
    for (uint32_t leg = (uint32_t)drawing->legs.count; leg-- > 0;)
        add_bar(drawing, (tl_bar){drawing->legs.items[leg].time, .lane = tl_pair(TL_OF_PATH, 0),
                                  .item = leg});
}

static int greatest_first(const void *context, uint32_t a, uint32_t b) {
    return TL_COMPARE(((const double *)context)[b], ((const double *)context)[a]);
}

/* Leaves out the bars that are too deep, and the lanes that have least. They are in lane order. */
static void keep_busiest_lanes(tl_drawing *drawing) {
    tl_bars *bars = &drawing->bars;
    tl_doubles busy_ns = {0};
    TL_EACH(bar, *bars) {
        if (bar == bars->items || bar[-1].lane != bar->lane)
            TL_PUSH(busy_ns, 0);
        TL_LAST(busy_ns) += bar->depth ? 0 : (double)tl_shared_ns(bar->time, drawing->shown);
    }
    uint32_t *order = tl_identity(busy_ns.count);
    tl_sort(order, busy_ns.count, greatest_first, busy_ns.items);
    for (size_t i = MOST_LANES; i < busy_ns.count; i++)
        busy_ns.items[order[i]] = NAN;
    size_t kept = 0;
    uint64_t lane = bars->count ? bars->items->lane : 0;
    for (size_t i = 0, place = 0; i < bars->count; i++) {
        tl_bar bar = bars->items[i];
        place += bar.lane != lane;
        lane = bar.lane;
        if (bar.depth < MOST_ROWS && !isnan(busy_ns.items[place]))
            bars->items[kept++] = bar;
        else
            drawing->left_out += bar.is_stream || bar.lane >> 32 == TL_OF_HOST;
    }
    bars->count = kept;
    tl_free(order);
    TL_RELEASE(busy_ns);
}

void tl_scene_draw(tl_scene *scene, const tl_step_view *view, tl_timeline_sheets *sheets) {
    tl_drawing drawing = {scene, view, period_of(scene, view->step),
                          tl_time_in_view(scene, view->step)};
    if (view->fix)
        drawing.shown = drawing.period = retimed_period(&drawing);
    else
        add_host(&drawing);
    add_streams(&drawing);
    if (!view->fix && scene->account->has_idle && scene->account->trace->gpu.count)
        add_tracks(&drawing);
    tl_stack_bars(&drawing.bars, MOST_ROWS);
    keep_busiest_lanes(&drawing);
    tl_merge_bars(&drawing.bars, view->most_bars);
    if (drawing.bars.count)
        tl_add_drawing(sheets, &drawing);
    TL_RELEASE(drawing.bars);
    TL_RELEASE(drawing.legs);
    TL_RELEASE(drawing.gaps);
}

void tl_draw_run(tl_account *account, const char *run, tl_timeline_sheets *sheets) {
    tl_causes *causes = tl_causes_open(account);
    tl_costs costs = {account->trace, TL_OPS_ALL};
    tl_scene scene = tl_scene_open(causes, &costs, NULL, run);
    tl_scene_draw(&scene, &(tl_step_view){TL_TYPICAL_STEP, tl_typical_step(&scene), TL_MOST_BARS},
                  sheets);
    if (scene.gpu->steps.count > 1)
        tl_scene_draw(&scene,
                      &(tl_step_view){TL_SLOWEST_STEP, tl_longest_step(&scene), TL_MOST_BARS},
                      sheets);
    tl_scene_close(&scene);
    tl_costs_free(&costs);
    tl_causes_close(causes);
}
