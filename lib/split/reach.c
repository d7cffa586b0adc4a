#include "split/reach.h"

static void find_ends(tl_reach *reach, const tl_forest *forest, const tl_engine_steps *steps) {
    tl_indices latest = {0}; /* by process: its last step so far */
    for (uint32_t place = 0; place < steps->count; place++) {
        const tl_engine_step *step = &steps->items[place];
        tl_id process = tl_intern(&reach->pids, tl_step_pid(forest, step));
        reach->end_ns[place] = tl_add(step->time.end_ns, 1);
        if (process == latest.count) {
            TL_PUSH(latest, place);
            continue;
        }
        uint32_t before = latest.items[process];
        reach->end_ns[before] = TL_MAX(steps->items[before].time.end_ns, step->time.start_ns);
        latest.items[process] = place;
    }
    /* What is launched after the last range belongs to its step. */
    TL_EACH(place, latest) {
        const tl_host_step *host = tl_host_step_of(forest, &steps->items[*place]);
        if (host && host->host.start_ns == steps->items[*place].time.start_ns)
            reach->end_ns[*place] = TL_MAX(reach->end_ns[*place], host->host.end_ns);
    }
    TL_RELEASE(latest);
}

/* TL_MISSING if the record is no GPU event, or has no launch with times. */
static int64_t launch_of(const tl_forest *forest, const tl_tree_record *record) {
    return tl_kind_is_gpu(record->kind) && record->parent < TL_ROOT
               ? tl_record_at(forest, record->parent)->start_ns
               : TL_MISSING;
}

/* When launches were last recorded. The GPU runs behind the host, so it goes on after that. */
static int64_t end_of_launches(const tl_forest *forest, const tl_engine_steps *steps) {
    int64_t end_ns = TL_MISSING;
    TL_EACH(record, forest->records)
        end_ns = TL_MAX(end_ns, launch_of(forest, record));
    return end_ns == TL_MISSING ? INT64_MAX : TL_MAX(end_ns, TL_LAST(*steps).time.end_ns);
}

/* An event was launched before it started, and before whatever started after it. */
static void place_unlinked(tl_reach *reach, const tl_forest *forest, int64_t bound_ns) {
    for (size_t i = forest->gpu_by_time.count; i--;) {
        uint32_t index = forest->gpu_by_time.items[i];
        const tl_tree_record *event = tl_record_at(forest, index);
        if (event->start_ns == TL_MISSING)
            continue;
        if (event->parent >= TL_ROOT)
            TL_PUSH(reach->unlinked, (tl_unlinked_event){TL_MIN(event->start_ns, bound_ns), index});
        else if (launch_of(forest, event) != TL_MISSING)
            bound_ns = TL_MIN(bound_ns, launch_of(forest, event));
    }
    tl_unlinked_event *events = reach->unlinked.items;
    for (size_t low = 0, high = reach->unlinked.count; low + 1 < high; low++, high--) {
        tl_unlinked_event later = events[low];
        events[low] = events[high - 1];
        events[high - 1] = later;
    }
}

tl_reach tl_reach_of(const tl_forest *forest, const tl_engine_steps *steps) {
    tl_reach reach = {.end_ns = TL_NEW(int64_t, steps->count)};
    find_ends(&reach, forest, steps);
    place_unlinked(&reach, forest, end_of_launches(forest, steps));
    return reach;
}

size_t tl_first_unlinked_from(const tl_reach *reach, int64_t time_ns) {
    size_t low = 0;
    for (size_t high = reach->unlinked.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (reach->unlinked.items[middle].launch_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void tl_reach_free(tl_reach *reach) {
    tl_strings_free(&reach->pids);
    tl_free(reach->end_ns);
    TL_RELEASE(reach->unlinked);
}
