#include "causes/change.h"

#include <float.h>

#include "base/pair_sort.h"

static size_t count_points(const tl_causes *causes) {
    return causes->graph->times_ns.count - causes->pace.first_point;
}

void tl_scaling_reset(tl_scaling *change) {
    for (size_t point = 0, count = count_points(change->causes); point < count; point++)
        change->factors[point] = 1;
}

tl_scaling tl_scaling_open(const tl_causes *causes) {
    tl_scaling change = {causes, TL_NEW(double, count_points(causes))};
    tl_scaling_reset(&change);
    return change;
}

void tl_scaling_free(tl_scaling *change) {
    tl_free(change->factors);
    tl_free(change->names);
    for (tl_label label = 0; label < TL_LABEL_COUNT; label++)
        tl_free(change->labels[label]);
    *change = (tl_scaling){0};
}

/* It stays finite, so that a later factor of 0 gives 0. */
static void scale(tl_scaling *change, uint32_t point, double factor) {
    double *product = &change->factors[point - change->causes->pace.first_point];
    *product = TL_MIN(*product * factor, DBL_MAX);
}

/* A glob is tried once on each name. */
enum { UNTRIED, FITS, MISSES };

static const tl_id *labels_of(tl_scaling *change, tl_labeller *labeller, tl_label label) {
    uint32_t count = change->causes->pace.event_count;
    if (!change->labels[label]) {
        change->labels[label] = TL_NEW(tl_id, count);
        for (uint32_t event = 0; event < count; event++)
            change->labels[label][event] = tl_label_of(labeller, label, event);
    }
    return change->labels[label];
}

size_t tl_scale_events(tl_scaling *change, tl_labeller *labeller, tl_label label, const char *glob,
                       double factor) {
    const tl_pace *pace = &change->causes->pace;
    const tl_id *values = labels_of(change, labeller, label);
    const tl_strings *texts = &change->causes->account->labels;
    uint8_t *verdicts = TL_NEW(uint8_t, tl_strings_count(texts));
    size_t count = 0;
    for (uint32_t event = 0; event < pace->event_count; event++) {
        tl_id value = values[event];
        if (value == TL_NONE || verdicts[value] == MISSES)
            continue;
        if (verdicts[value] == UNTRIED)
            verdicts[value] = tl_text_matches(tl_string(texts, value), glob) ? FITS : MISSES;
        if (verdicts[value] == FITS)
            scale(change, tl_event_points(pace, event).end, factor);
        count += verdicts[value] == FITS;
    }
    tl_free(verdicts);
    return count;
}

/* The nodes whose names fit a glob, in tree order. The caller releases them. */
static tl_indices nodes_named(tl_scaling *change, const char *glob) {
    const tl_trace *trace = change->causes->account->trace;
    size_t count = trace->nodes.count;
    if (!change->names) {
        change->names = TL_NEW(tl_id, count);
        for (uint32_t node = 0; node < count; node++)
            change->names[node] = tl_node_at(trace, node)->name;
    }
    const tl_id *names = change->names;
    uint8_t *verdicts = TL_NEW(uint8_t, tl_strings_count(&trace->strings));
    tl_indices nodes = {0};
    for (uint32_t node = 0; node < count; node++) {
        uint8_t *verdict = &verdicts[names[node]];
        if (*verdict == MISSES)
            continue;
        if (*verdict == UNTRIED)
            *verdict = tl_name_fits(tl_node_name(trace, node), glob) ? FITS : MISSES;
        if (*verdict == FITS)
            TL_PUSH(nodes, node);
    }
    tl_free(verdicts);
    return nodes;
}

/* Runs of points or of nodes. They are in order, and share none. */
typedef TL_VECTOR(tl_point_run) runs;

/* It must not begin before the last. */
static void add_run(runs *to, tl_point_run run) {
    if (to->count && run.first <= TL_LAST(*to).end)
        TL_LAST(*to).end = TL_MAX(TL_LAST(*to).end, run.end);
    else
        TL_PUSH(*to, run);
}

static int by_run(const void *index, const void *item) {
    const tl_point_run *run = item;
    return (*(const uint32_t *)index >= run->end) - (*(const uint32_t *)index < run->first);
}

static bool holds(const runs *in, uint32_t index) {
    return in->count && bsearch(&index, in->items, in->count, sizeof *in->items, by_run);
}

static bool is_host_point(const tl_causes *causes, uint32_t point) {
    return point - causes->first_host_point < causes->host_point_count;
}

/* Adds the points that end a stretch in which one of some nodes is open. Returns how many of those
 * are the host's. */
static size_t add_points_within(const tl_causes *causes, tl_indices nodes, runs *points) {
    int64_t *starts = TL_NEW(int64_t, nodes.count);
    uint32_t *ends = TL_NEW(uint32_t, nodes.count);
    size_t count = 0;
    TL_EACH(node, nodes) {
        starts[count] = causes->points[*node].start;
        ends[count] = causes->points[*node].end;
        count += is_host_point(causes, ends[count]);
    }
    tl_sort_pairs(starts, ends, count);
    for (size_t i = 0; i < count; i++)
        add_run(points, (tl_point_run){(uint32_t)starts[i] + 1, ends[i] + 1});
    tl_free(starts);
    tl_free(ends);
    return count;
}

size_t tl_scale_host(tl_scaling *change, const char *glob, double factor) {
    const tl_causes *causes = change->causes;
    runs points = {0};
    runs named = {0};
    size_t count = causes->host_point_count / 2;
    if (glob) {
        tl_indices nodes = nodes_named(change, glob);
        count = add_points_within(causes, nodes, &points);
        TL_EACH(node, nodes)
            add_run(&named, (tl_point_run){*node, *node + 1});
        TL_RELEASE(nodes);
    } else {
        add_run(&points, (tl_point_run){causes->first_host_point,
                                        causes->first_host_point + causes->host_point_count});
    }
    TL_EACH(run, points)
        for (uint32_t point = run->first; point < run->end; point++)
            scale(change, point, factor);
    /* The start of an event has a factor for the time that its launch held it. */
    TL_EACH(event, causes->slow_launches)
        if (holds(&points, causes->points[causes->account->events[*event].launch].end))
            scale(change, tl_event_points(&causes->pace, *event).start, factor);
    TL_EACH(remainder, causes->remainders)
        if (!glob || holds(&named, remainder->call))
            scale(change, remainder->point, factor);
    TL_RELEASE(points);
    TL_RELEASE(named);
    return count;
}

size_t tl_remove_waits(tl_scaling *change, const char *glob) {
    const tl_causes *causes = change->causes;
    const tl_trace *trace = causes->account->trace;
    tl_indices nodes = nodes_named(change, glob);
    runs chosen = {0};
    TL_EACH(node, nodes)
        add_run(&chosen, (tl_point_run){*node, tl_node_at(trace, *node)->end});
    size_t count = 0;
    TL_EACH(call, causes->blocking_calls)
        count += holds(&chosen, *call);
    TL_EACH(remainder, causes->remainders)
        if (holds(&chosen, remainder->call) &&
            tl_wait_kind_of(trace, remainder->call) != TL_WAIT_NONE)
            change->factors[remainder->point - causes->pace.first_point] = -0.0;
    TL_RELEASE(chosen);
    TL_RELEASE(nodes);
    return count;
}
