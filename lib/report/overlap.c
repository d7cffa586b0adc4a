#include "report/overlap.h"

#include <math.h>

#include "base/map.h"
#include "base/sort.h"
#include "table/groups.h"

enum { LEAST_SHARED_NS = 1000 };

struct tl_overlaps {
    const tl_trace *trace;
    tl_groups beside; /* by place in the trace's GPU events: the events beside it, by uid */
    TL_VECTOR(tl_overlapping) kernels;
    tl_indices pair_counts; /* of each kernel */
    tl_intervals covered;
};

/* The events of one stream that may still overlap a later one. */
typedef struct {
    tl_id stream; /* TL_NONE for the events that have none */
    tl_indices events;
} lane;

typedef struct {
    const tl_trace *trace;
    TL_VECTOR(lane) lanes;
    tl_indices places, partners;
} sweep;

static void pair_up(sweep *state, uint32_t event, uint32_t partner) {
    TL_PUSH(state->places, tl_node_at(state->trace, event)->first_gpu);
    TL_PUSH(state->partners, partner);
}

/* Pairs an event with those of a lane, and drops the ones that are over. */
static void meet(sweep *state, lane *other, uint32_t event) {
    tl_interval own = tl_node_interval(state->trace, event);
    size_t kept = 0;
    TL_EACH(partner, other->events) {
        if (tl_shared_ns(own, tl_node_interval(state->trace, *partner)) < LEAST_SHARED_NS)
            continue;
        other->events.items[kept++] = *partner;
        pair_up(state, event, *partner);
        pair_up(state, *partner, event);
    }
    other->events.count = kept;
}

static void add_event(sweep *state, uint32_t event, tl_id stream) {
    size_t kept = 0;
    size_t own = SIZE_MAX;
    TL_EACH(other, state->lanes) {
        if (other->stream != stream || stream == TL_NONE)
            meet(state, other, event);
        if (!other->events.count) {
            TL_RELEASE(other->events);
            continue;
        }
        own = other->stream == stream ? kept : own;
        state->lanes.items[kept++] = *other;
    }
    state->lanes.count = kept;
    if (own == SIZE_MAX)
        TL_PUSH(state->lanes, (lane){stream});
    TL_PUSH(state->lanes.items[TL_MIN(own, kept)].events, event);
}

tl_overlaps *tl_overlaps_find(const tl_trace *trace, tl_span events) {
    tl_indices sorted = {0};
    TL_EACH(event, events)
        if (tl_node_at(trace, *event)->dur_ns >= LEAST_SHARED_NS)
            TL_PUSH(sorted, *event);
    tl_sort(sorted.items, sorted.count, tl_by_start, trace);
    sweep state = {trace};
    tl_strings streams = {0};
    TL_EACH(event, sorted) {
        tl_text stream = tl_tag_find(tl_node_tags(trace, *event), "stream");
        add_event(&state, *event, stream.data ? tl_intern(&streams, stream) : TL_NONE);
    }
    tl_overlaps *overlaps = TL_NEW(tl_overlaps, 1);
    overlaps->trace = trace;
    tl_groups *beside = &overlaps->beside;
    *beside = tl_group_by_number(state.places.items, trace->gpu.count, state.partners.items,
                                 state.places.count);
    for (size_t place = 0; place < beside->count; place++)
        tl_sort(beside->items + beside->starts[place],
                beside->starts[place + 1] - beside->starts[place], tl_by_uid, trace);
    TL_EACH(each, state.lanes)
        TL_RELEASE(each->events);
    TL_RELEASE(state.lanes);
    TL_RELEASE(state.places);
    TL_RELEASE(state.partners);
    TL_RELEASE(sorted);
    tl_strings_free(&streams);
    return overlaps;
}

void tl_overlaps_free(tl_overlaps *overlaps) {
    if (!overlaps)
        return;
    tl_groups_free(&overlaps->beside);
    TL_RELEASE(overlaps->kernels);
    TL_RELEASE(overlaps->pair_counts);
    TL_RELEASE(overlaps->covered);
    tl_free(overlaps);
}

/* Adds an event's pairs to the sums for the names beside it. Returns how much of it they cover. */
static int64_t add_pairs(tl_overlaps *overlaps, uint32_t event, int64_t busy_ns,
                         tl_map *place_of_name) {
    const tl_trace *trace = overlaps->trace;
    const uint32_t *starts = &overlaps->beside.starts[tl_node_at(trace, event)->first_gpu];
    tl_interval own = tl_node_interval(trace, event);
    overlaps->covered.count = 0;
    for (uint32_t i = starts[0]; i < starts[1]; i++) {
        uint32_t partner = overlaps->beside.items[i];
        tl_interval other = tl_node_interval(trace, partner);
        uint32_t place = tl_map_get(place_of_name, tl_node_at(trace, partner)->name);
        if (place == TL_NONE) {
            place = (uint32_t)overlaps->kernels.count;
            tl_map_set(place_of_name, tl_node_at(trace, partner)->name, place);
            TL_PUSH(overlaps->kernels, (tl_overlapping){partner});
            TL_PUSH(overlaps->pair_counts, 0);
        }
        tl_overlapping *sums = &overlaps->kernels.items[place];
        sums->dur_ns = tl_add(sums->dur_ns, other.end_ns - other.start_ns);
        sums->fraction += tl_round((double)tl_shared_ns(own, other) / (double)busy_ns, 2);
        overlaps->pair_counts.items[place]++;
        TL_PUSH(overlaps->covered, (tl_interval){TL_MAX(own.start_ns, other.start_ns),
                                                 TL_MIN(own.end_ns, other.end_ns)});
    }
    return tl_intervals_merge(&overlaps->covered);
}

tl_overlap tl_overlaps_of(tl_overlaps *overlaps, tl_span events, int64_t busy_ns) {
    tl_map place_of_name = {0};
    int64_t covered_ns = 0;
    overlaps->kernels.count = overlaps->pair_counts.count = 0;
    TL_EACH(event, events)
        covered_ns = tl_add(covered_ns, add_pairs(overlaps, *event, busy_ns, &place_of_name));
    for (size_t i = 0; i < overlaps->kernels.count; i++) {
        tl_overlapping *kernel = &overlaps->kernels.items[i];
        double pairs = overlaps->pair_counts.items[i];
        kernel->dur_ns = llrint((double)kernel->dur_ns / pairs / 10) * 10;
        kernel->fraction = tl_round(kernel->fraction / pairs, 2);
    }
    tl_map_free(&place_of_name);
    double fraction = covered_ns ? tl_round((double)covered_ns / (double)busy_ns, 2) : NAN;
    return (tl_overlap){overlaps->kernels.items, overlaps->kernels.count, fraction};
}
