/* A set of numbers as a person writes it: "0-3, 5". */
#ifndef TL_BASE_RANGES_H
#define TL_BASE_RANGES_H

#include "base/buffer.h"
#include "base/memory.h"

/* Sorts the numbers and drops repeats. */
void tl_sort_distinct(tl_indices *numbers);

/* The numbers are sorted and distinct. Those after `most` runs are only counted. */
void tl_put_ranges(tl_buffer *buffer, const tl_indices *numbers, size_t most);

#endif
