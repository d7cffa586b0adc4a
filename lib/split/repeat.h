/* Finds where a sequence starts to repeat itself. */
#ifndef TL_SPLIT_REPEAT_H
#define TL_SPLIT_REPEAT_H

#include "base/memory.h"

typedef struct {
    size_t offset, period;
    size_t count; /* of whole repeats; 0 if there are none */
} tl_repeat;

/* The least offset, and for it the least period, at which the items repeat back to back at least
 * three times and so cover more than half of what follows the offset. Takes linear time. */
tl_repeat tl_find_repeat(const uint32_t *items, size_t count);

#endif
