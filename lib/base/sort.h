/* Sorting indices. Both sorts are stable, and take linear time on input made of few ordered runs,
 * which is how the events of a trace come. */
#ifndef TL_BASE_SORT_H
#define TL_BASE_SORT_H

#include "base/memory.h"

/* Negative if item `a` goes first, positive if item `b` does. */
typedef int (*tl_order)(const void *context, uint32_t a, uint32_t b);

void tl_sort(uint32_t *indices, size_t count, tl_order order, const void *context);

/* Items go by the first, then by the second, then by the third. */
typedef struct {
    int64_t first, second, third;
} tl_keys;

typedef tl_keys (*tl_key_reader)(const void *context, uint32_t item);

/* patience.c. Where numbers decide the order, this is faster: it reads each item only twice. */
void tl_sort_by_keys(uint32_t *indices, size_t count, tl_key_reader keys_of, const void *context);

/* 0, 1, ... count - 1; release with tl_free(). */
uint32_t *tl_identity(size_t count);

#endif
