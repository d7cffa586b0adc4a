/* A hash map from a 64-bit integer to an index. All zeros is an empty map; the holder frees it. */
#ifndef TL_BASE_MAP_H
#define TL_BASE_MAP_H

#include "base/memory.h"

typedef struct {
    struct tl_map_slot *slots;
    size_t slot_count, count;
} tl_map;

void tl_map_free(tl_map *map);

/* The value of `key`, or TL_NONE. */
uint32_t tl_map_get(const tl_map *map, uint64_t key);

/* Sets a value other than TL_NONE. Returns the value it replaces, or TL_NONE. */
uint32_t tl_map_set(tl_map *map, uint64_t key, uint32_t value);

/* One key from two indices. */
static inline uint64_t tl_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

#endif
