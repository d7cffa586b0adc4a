/* Repeats that start in the first quarter of what is left must run through the end of that quarter
 * and a whole period beyond. So matching outward from that one anchor finds them all, for every
 * period at once. The search then goes on with the other three quarters. */
#include "split/repeat.h"

enum { FEWEST_REPEATS = 3 };

/* For each place after the first, how many items from there equal those from the start. */
static uint32_t *prefix_matches(const uint32_t *items, size_t count) {
    uint32_t *lengths = TL_NEW(uint32_t, count + 1);
    for (size_t at = 1, left = 0, right = 0; at < count; at++) {
        size_t length = at < right ? TL_MIN(right - at, lengths[at - left]) : 0;
        while (at + length < count && items[length] == items[at + length])
            length++;
        lengths[at] = (uint32_t)length;
        if (at + length > right) {
            left = at;
            right = at + length;
        }
    }
    return lengths;
}

/* The same for the items before the anchor, backwards, followed by all the items, backwards. */
static uint32_t *suffix_matches(const uint32_t *items, size_t count, size_t anchor) {
    uint32_t *reversed = TL_NEW(uint32_t, anchor + count);
    for (size_t i = 0; i < anchor; i++)
        reversed[i] = items[anchor - 1 - i];
    for (size_t i = 0; i < count; i++)
        reversed[anchor + i] = items[count - 1 - i];
    uint32_t *lengths = prefix_matches(reversed, anchor + count);
    free(reversed);
    return lengths;
}

/* The best repeat whose offset is at most `anchor`. */
static tl_repeat find_through(const uint32_t *items, size_t count, size_t anchor) {
    uint32_t *ahead = prefix_matches(items + anchor, count - anchor);
    uint32_t *behind = suffix_matches(items, count, anchor);
    tl_repeat best = {anchor + 1};
    for (size_t period = 1; anchor + period < count; period++) {
        size_t start = anchor - TL_MIN(behind[count - period], anchor);
        size_t end = anchor + period + ahead[period];
        size_t repeats = (end - start) / period;
        size_t covered = repeats * period;
        if (repeats < FEWEST_REPEATS || end + covered <= count)
            continue;
        /* Starting later within the run leaves less to cover. */
        size_t offset = start + 2 * covered > count ? start : count - 2 * covered + 1;
        if (offset < best.offset)
            best = (tl_repeat){offset, period, repeats};
    }
    free(ahead);
    free(behind);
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
