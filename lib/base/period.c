#include "base/period.h"

/* The period is the length less the longest border, which Knuth, Morris and Pratt's table gives. */
size_t tl_period(const uint32_t *items, size_t count) {
    if (count == 1)
        return 1;
    uint32_t *borders = TL_NEW(uint32_t, count);
    for (uint32_t i = 1, border = 0; i < count; i++) {
        while (border && items[i] != items[border])
            border = borders[border - 1];
        border += items[i] == items[border];
        borders[i] = border;
    }
    size_t period = count - borders[count - 1];
    tl_free(borders);
    return period;
}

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
    tl_free(reversed);
    return lengths;
}

tl_repetition *tl_repetitions_through(const uint32_t *items, size_t count, size_t anchor) {
    uint32_t *ahead = prefix_matches(items + anchor, count - anchor);
    uint32_t *behind = suffix_matches(items, count, anchor);
    tl_repetition *found = TL_NEW(tl_repetition, count - anchor);
    for (size_t period = 1; anchor + period < count; period++)
        found[period] = (tl_repetition){anchor - TL_MIN(behind[count - period], anchor),
                                        anchor + period + ahead[period], period};
    tl_free(ahead);
    tl_free(behind);
    return found;
}

static tl_repetition longest_through(const uint32_t *items, size_t count, size_t anchor,
                                     size_t fewest) {
    tl_repetition *found = tl_repetitions_through(items, count, anchor);
    tl_repetition best = {0};
    for (size_t period = 1; anchor + period < count; period++) {
        size_t length = found[period].end - found[period].start;
        if (length >= fewest * period && length > best.end - best.start)
            best = found[period];
    }
    tl_free(found);
    return best;
}

/* The item may lie in the last period, which is the first when the items are read backwards. */
tl_repetition tl_longest_repetition(const uint32_t *items, size_t count, size_t place,
                                    size_t fewest) {
    uint32_t *reversed = TL_NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        reversed[i] = items[count - 1 - i];
    tl_repetition forward = longest_through(items, count, place, fewest);
    tl_repetition backward = longest_through(reversed, count, count - 1 - place, fewest);
    tl_free(reversed);
    if (backward.end - backward.start <= forward.end - forward.start)
        return forward;
    return (tl_repetition){count - backward.end, count - backward.start, backward.period};
}
