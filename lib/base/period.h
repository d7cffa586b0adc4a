/* The period of a sequence. */
#ifndef TL_BASE_PERIOD_H
#define TL_BASE_PERIOD_H

#include "base/memory.h"

/* The least p for which every item equals the one p places before it. The last repeat may be
 * incomplete. `count` must not be 0. */
size_t tl_period(const uint32_t *items, size_t count);

/* The length of the shortest sequence whose whole repeats make up the items. */
static inline size_t tl_shortest_tile(const uint32_t *items, size_t count) {
    size_t period = tl_period(items, count);
    return count % period ? count : period;
}

/* The items from `start` to before `end` each equal the one `period` places on, as far as there is
 * one. */
typedef struct {
    size_t start, end, period;
} tl_repetition;

/* The longest repetition that holds the item at `place` and has `fewest` whole periods or more,
 * with its shortest period; all zeros if there is none. `fewest` must be 2 or more. Takes linear
 * time. */
tl_repetition tl_longest_repetition(const uint32_t *items, size_t count, size_t place,
                                    size_t fewest);

/* For each period p, the repetition that holds the items from `anchor` to `anchor` + p. The caller
 * frees the array, which has `count` - `anchor` entries; the first means nothing. */
tl_repetition *tl_repetitions_through(const uint32_t *items, size_t count, size_t anchor);

#endif
