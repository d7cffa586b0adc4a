#include "base/map.h"

struct __attribute__((packed, aligned(4))) tl_map_slot {
    uint64_t key;
    uint32_t value_plus_one; /* 0 marks a free slot */
};

void tl_map_free(tl_map *map) {
    free(map->slots);
    *map = (tl_map){0};
}

static struct tl_map_slot *slot_of(const tl_map *map, uint64_t key) {
    uint64_t hash = (key ^ key >> 32) * 0x9E3779B97F4A7C15U;
    for (size_t at = hash >> 32;; at++) {
        struct tl_map_slot *slot = &map->slots[at & (map->slot_count - 1)];
        if (!slot->value_plus_one || slot->key == key)
            return slot;
    }
}

static void double_slots(tl_map *map) {
    tl_map old = *map;
    map->slot_count = TL_MAX(old.slot_count * 2, 16);
    map->slots = TL_NEW(struct tl_map_slot, map->slot_count);
    for (size_t at = 0; at < old.slot_count; at++)
        if (old.slots[at].value_plus_one)
            *slot_of(map, old.slots[at].key) = old.slots[at];
    free(old.slots);
}

uint32_t tl_map_get(const tl_map *map, uint64_t key) {
    return map->slot_count ? slot_of(map, key)->value_plus_one - 1 : TL_NONE;
}

uint32_t tl_map_set(tl_map *map, uint64_t key, uint32_t value) {
    if (map->count * 3 >= map->slot_count * 2)
        double_slots(map);
    struct tl_map_slot *slot = slot_of(map, key);
    uint32_t old = slot->value_plus_one - 1;
    map->count += old == TL_NONE;
    *slot = (struct tl_map_slot){key, value + 1};
    return old;
}
