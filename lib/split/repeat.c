/* Repeats that start in the first quarter of what is left must run through the end of that quarter
 * and a whole period beyond. So matching outward from that one anchor finds them all, for every
 * period at once. The search then goes on with the other three quarters. */
#include "split/repeat.h"

#include "base/period.h"

enum { FEWEST_REPEATS = 3 };

/* The best repeat whose offset is at most `anchor`. */
static tl_repeat find_through(const uint32_t *items, size_t count, size_t anchor) {
    tl_repetition *runs = tl_repetitions_through(items, count, anchor);
    tl_repeat best = {anchor + 1};
    for (size_t period = 1; anchor + period < count; period++) {
        size_t start = runs[period].start;
        size_t end = runs[period].end;
        size_t repeats = (end - start) / period;
        size_t covered = repeats * period;
        if (repeats < FEWEST_REPEATS || end + covered <= count)
            continue;
        /* Starting later within the run leaves less to cover. */
        size_t offset = start + 2 * covered > count ? start : count - 2 * covered + 1;
        if (offset < best.offset)
            best = (tl_repeat){offset, period, repeats};
    }
    tl_free(runs);
    return best;
}

tl_repeat tl_find_repeat(const uint32_t *items, size_t count) {
    for (size_t passed = 0; count - passed >= FEWEST_REPEATS;) {
        size_t anchor = (count - passed) / 4;
        tl_repeat found = find_through(items + passed, count - passed, anchor);
        if (found.count)
            return (tl_repeat){passed + found.offset, found.period, found.count};
        passed += anchor + 1;
    }
    return (tl_repeat){0};
}
