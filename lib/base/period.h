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

#endif
