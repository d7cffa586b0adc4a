/* Sorting indices by keys that lie beside them, so that no comparison looks anything up. The sort
 * is stable, and takes linear time on input that is nearly in order. */
#ifndef TL_BASE_PAIR_SORT_H
#define TL_BASE_PAIR_SORT_H

#include "base/memory.h"

/* Moves both, so that keys[i] stays that of indices[i]. */
void tl_sort_pairs(int64_t *keys, uint32_t *indices, size_t count);

#endif
