/* Sorting indices. The sort is stable, and takes linear time on input made of few ordered runs,
 * which is how the events of a trace come. */
#ifndef TL_BASE_SORT_H
#define TL_BASE_SORT_H

#include "base/memory.h"

/* Negative if item `a` goes first, positive if item `b` does. */
typedef int (*tl_order)(const void *context, uint32_t a, uint32_t b);

void tl_sort(uint32_t *indices, size_t count, tl_order order, const void *context);

/* 0, 1, ... count - 1; release with free(). */
uint32_t *tl_identity(size_t count);

#endif
