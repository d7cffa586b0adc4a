#include "causes/change.h"

#include <float.h>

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
    free(change->factors);
    free(change->times_ns);
    *change = (tl_scaling){0};
}

/* It stays finite, so that a later factor of 0 gives 0. */
static void scale(tl_scaling *change, uint32_t point, double factor) {
    double *product = &change->factors[point - change->causes->pace.first_point];
    *product = TL_MIN(*product * factor, DBL_MAX);
}

void tl_scale_event(tl_scaling *change, uint32_t event, double factor) {
    scale(change, tl_event_points(&change->causes->pace, event).end, factor);
}

enum { UNTRIED, FITS, MISSES };

/* A glob, which is tried once on each name. */
typedef struct {
    const tl_strings *names;
    const char *glob;
    uint8_t *verdicts;
} name_test;

static name_test name_test_of(const tl_trace *trace, const char *glob) {
    return (name_test){&trace->strings, glob, TL_NEW(uint8_t, tl_strings_count(&trace->strings))};
}

static inline bool fits(const name_test *test, tl_id name) {
    if (test->verdicts[name] == UNTRIED)
        test->verdicts[name] =
            !test->glob || tl_name_fits(tl_string(test->names, name), test->glob) ? FITS : MISSES;
    return test->verdicts[name] == FITS;
}

size_t tl_scale_host(tl_scaling *change, const char *glob, double factor) {
    const tl_causes *causes = change->causes;
    const tl_trace *trace = causes->account->trace;
    name_test test = name_test_of(trace, glob);
    bool *is_scaled = TL_NEW(bool, causes->host_names.count);
    size_t open = !glob;
    size_t edges = 0;
    for (uint32_t place = 0; place < causes->host_names.count; place++) {
        uint32_t edge = causes->host_names.items[place];
        if (open) {
            scale(change, causes->first_host_point + place, factor);
            is_scaled[place] = true;
        }
        if (fits(&test, edge / 2)) {
            open = edge % 2 ? open - 1 : open + 1;
            edges++;
        }
    }
    /* The start of an event has a factor for the time that its launch held it. */
    TL_EACH(event, causes->slow_launches)
        if (is_scaled[causes->points[causes->account->events[*event].launch].end -
                      causes->first_host_point])
            scale(change, tl_event_points(&causes->pace, *event).start, factor);
    TL_EACH(remainder, causes->remainders)
        if (remainder->call == TL_NONE ? !glob
                                       : fits(&test, tl_node_at(trace, remainder->call)->name))
            scale(change, remainder->point, factor);
    free(is_scaled);
    free(test.verdicts);
    return edges / 2;
}

size_t tl_remove_waits(tl_scaling *change, const char *glob) {
    const tl_causes *causes = change->causes;
    const tl_trace *trace = causes->account->trace;
    name_test test = name_test_of(trace, glob);
    bool *chosen = TL_NEW(bool, trace->nodes.count);
    size_t count = 0;
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        const tl_node *at = tl_node_at(trace, node);
        chosen[node] = (at->parent != TL_NONE && chosen[at->parent]) || fits(&test, at->name);
    }
    TL_EACH(call, causes->blocking_calls)
        count += chosen[*call];
    TL_EACH(remainder, causes->remainders)
        if (remainder->call != TL_NONE && chosen[remainder->call] &&
            tl_wait_kind_of(trace, remainder->call) != TL_WAIT_NONE)
            change->factors[remainder->point - causes->pace.first_point] = -0.0;
    free(chosen);
    free(test.verdicts);
    return count;
}
