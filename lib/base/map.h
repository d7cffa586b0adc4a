/* A hash map from a 64-bit integer to an index. All zeros is an empty map; the holder frees it. */
#ifndef TL_BASE_MAP_H
#define TL_BASE_MAP_H

#include "base/memory.h"

struct __attribute__((packed, aligned(4))) tl_map_slot {
    uint64_t key;
    uint32_t value_plus_one; /* 0 marks a free slot */
};

typedef struct {
    struct tl_map_slot *slots;
    size_t slot_count, count;
} tl_map;

void tl_map_free(tl_map *map);

/* Makes room for so many keys in all. */
void tl_map_reserve(tl_map *map, size_t count);

/* Ids mostly come in order, so so many neighbours share a run of slots. */
enum { TL_MAP_NEIGHBOURS = 16 };

static inline size_t tl_map_hash(uint64_t key) {
    uint64_t run = key / TL_MAP_NEIGHBOURS;
    return ((run ^ run >> 32) * 0x9E3779B97F4A7C15U >> 32) + key % TL_MAP_NEIGHBOURS;
}

/* Says that a key will soon be asked for. */
static inline void tl_map_prefetch(const tl_map *map, uint64_t key) {
    if (map->slot_count)
        __builtin_prefetch(&map->slots[tl_map_hash(key) & (map->slot_count - 1)]);
}

/* Private: the slot of a key, or the free one where it would go. The step leaves a run, and is
 * odd so that it reaches every slot. */
static inline struct tl_map_slot *tl_map_slot_of(const tl_map *map, uint64_t key) {
    for (size_t at = tl_map_hash(key);; at += TL_MAP_NEIGHBOURS + 1) {
        struct tl_map_slot *slot = &map->slots[at & (map->slot_count - 1)];
        if (!slot->value_plus_one || slot->key == key)
            return slot;
    }
}

/* The value of `key`, or TL_NONE. */
static inline uint32_t tl_map_get(const tl_map *map, uint64_t key) {
    return map->slot_count ? tl_map_slot_of(map, key)->value_plus_one - 1 : TL_NONE;
}

/* Sets a value other than TL_NONE. Returns the value it replaces, or TL_NONE. */
uint32_t tl_map_set(tl_map *map, uint64_t key, uint32_t value);

/* A key from several numbers, which others may share. The products do not wait for each other. */
static inline uint64_t tl_hash_words(const uint64_t *words, size_t count) {
    uint64_t sum = 0;
    uint64_t factor = 1;
#pragma GCC unroll 32
    for (size_t i = 0; i < count; i++)
        sum += (words[i] ^ words[i] >> 32) * (factor *= 0x9E3779B97F4A7C15U);
    return sum;
}

/* One key from two indices. */
static inline uint64_t tl_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

#endif
