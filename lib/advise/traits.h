/* What a kernel's name shows about it, as bits. */
#ifndef TL_ADVISE_TRAITS_H
#define TL_ADVISE_TRAITS_H

#include "base/map.h"
#include "tree/trace.h"

typedef uint32_t tl_traits;

enum {
    TL_IS_FUSED = 1 << 0,
    TL_IS_SOFTMAX = 1 << 1,
    TL_IS_TRANSFER = 1 << 2,
    TL_IS_NORM = 1 << 3,
    TL_IS_MATRIX = 1 << 4,
    TL_IS_RSQRT = 1 << 5,
    TL_IS_NEGATION = 1 << 6,
    TL_IS_CONCATENATION = 1 << 7,
    TL_IS_LAYOUT_CHANGE = 1 << 8,
    TL_IS_TRANSPOSE = 1 << 9,
    TL_IS_PAGED = 1 << 10,
    TL_IS_CACHE_WRITE = 1 << 11,
    TL_IS_FLASH = 1 << 12,
    /* From here up, a bit for each library. */
    TL_FIRST_LIBRARY = 1 << 13,
};

/* Remembers the traits of each name. Set the trace; the holder frees the map. */
typedef struct {
    const tl_trace *trace;
    tl_map of_name;
} tl_trait_cache;

tl_traits tl_traits_of(tl_trait_cache *cache, uint32_t event);

/* The library behind an op whose kernels have these traits; "Unknown" if nothing tells. */
const char *tl_library_of(tl_text op, tl_traits kernels);

#endif
