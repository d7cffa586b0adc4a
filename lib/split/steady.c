#include "split/steady.h"

#include <math.h>

/* One more step than this, near the peak or away from it, opens or closes a region. */
enum { PATIENCE = 5, FEWEST_MIDDLE_STEPS = 8, MOST_SHIFTS_PER_WINDOW = 10 };

int64_t tl_peak_requests(const tl_engine_steps *steps) {
    int64_t peak = 0;
    TL_EACH(step, *steps)
        peak = TL_MAX(peak, tl_step_requests(step));
    return peak;
}

static tl_step_range middle_of(int64_t count, int64_t window_length) {
    int64_t margin = TL_MIN(count, TL_MAX(FEWEST_MIDDLE_STEPS, window_length - count)) / 2;
    return (tl_step_range){(uint32_t)margin, (uint32_t)TL_MAX(margin + 1, count - margin)};
}

tl_step_ranges tl_steady_regions(const tl_engine_steps *steps, int64_t window_length) {
    int64_t peak = tl_peak_requests(steps);
    int64_t slack = TL_MAX(1, peak / ((int64_t)steps->count < window_length ? 5 : 10));
    tl_step_ranges regions = {0};
    bool inside = false;
    for (uint32_t place = 0, contrary = 0; place < steps->count; place++) {
        bool near = peak - tl_step_requests(&steps->items[place]) <= slack;
        contrary += near != inside;
        if (contrary <= PATIENCE)
            continue;
        if (inside)
            TL_LAST(regions).end = place;
        else
            TL_PUSH(regions, (tl_step_range){place - PATIENCE, (uint32_t)steps->count});
        inside = !inside;
        contrary = 0;
    }
    if (!regions.count)
        TL_PUSH(regions, middle_of((int64_t)steps->count, window_length));
    return regions;
}

tl_step_range tl_longest_range(const tl_step_ranges *ranges) {
    tl_step_range longest = {0};
    TL_EACH(range, *ranges)
        if (tl_range_length(*range) > tl_range_length(longest))
            longest = *range;
    return longest;
}

typedef struct {
    int64_t prefilling, requests;
} load;

static load load_of(const tl_engine_steps *steps, tl_step_range range) {
    load sum = {0};
    for (uint32_t place = range.first; place < range.end; place++) {
        sum.prefilling += tl_step_prefills(&steps->items[place]);
        sum.requests = tl_add(sum.requests, tl_step_requests(&steps->items[place]));
    }
    return sum;
}

double tl_prefill_share(const tl_engine_steps *steps, const tl_step_ranges *regions) {
    int64_t prefilling = 0;
    int64_t count = 0;
    TL_EACH(region, *regions) {
        prefilling += load_of(steps, *region).prefilling;
        count += tl_range_length(*region);
    }
    return tl_ratio((double)prefilling, (double)count);
}

/* A window that prefills at all beats one that does not. */
static bool is_better(load rival, load best, double length, double share) {
    if ((rival.prefilling > 0) != (best.prefilling > 0))
        return rival.prefilling > 0;
    double rival_gap = fabs((double)rival.prefilling / length - share);
    double best_gap = fabs((double)best.prefilling / length - share);
    return rival_gap != best_gap ? rival_gap < best_gap : rival.requests > best.requests;
}

tl_step_range tl_mixed_window(const tl_engine_steps *steps, tl_step_range region, int64_t length,
                              double share) {
    if (length >= tl_range_length(region))
        return region;
    uint32_t size = (uint32_t)length;
    uint32_t shift = size / TL_MAX(1, TL_MIN(size / 2, MOST_SHIFTS_PER_WINDOW));
    tl_step_range best = {region.first, region.first + size};
    load best_load = load_of(steps, best);
    for (tl_step_range window = best; region.end - window.end >= shift;) {
        window = (tl_step_range){window.first + shift, window.end + shift};
        load rival = load_of(steps, window);
        if (is_better(rival, best_load, size, share)) {
            best = window;
            best_load = rival;
        }
    }
    return best;
}

tl_step_range tl_run_window(const tl_engine_steps *steps, tl_step_range region, int64_t length,
                            bool (*passes)(const tl_engine_step *step)) {
    tl_step_range longest = {0};
    for (tl_step_range run = {region.first, region.first}; run.end < region.end;) {
        if (!passes(&steps->items[run.end++]))
            run.first = run.end;
        else if (tl_range_length(run) > tl_range_length(longest))
            longest = run;
    }
    longest.end = longest.first + (uint32_t)TL_MIN(tl_range_length(longest), length);
    return longest;
}
