#include "base/map.h"

void tl_map_free(tl_map *map) {
    tl_free(map->slots);
    *map = (tl_map){0};
}

void tl_map_reserve(tl_map *map, size_t count) {
    tl_map old = *map;
    while (count * 3 >= map->slot_count * 2)
        map->slot_count = TL_MAX(map->slot_count * 2, 16);
    if (map->slot_count == old.slot_count)
        return;
    map->slots = TL_NEW(struct tl_map_slot, map->slot_count);
    for (size_t at = 0; at < old.slot_count; at++)
        if (old.slots[at].value_plus_one)
            *tl_map_slot_of(map, old.slots[at].key) = old.slots[at];
    tl_free(old.slots);
}

uint32_t tl_map_set(tl_map *map, uint64_t key, uint32_t value) {
    if (map->count * 3 >= map->slot_count * 2)
        tl_map_reserve(map, map->count);
    struct tl_map_slot *slot = tl_map_slot_of(map, key);
    uint32_t old = slot->value_plus_one - 1;
    map->count += old == TL_NONE;
    *slot = (struct tl_map_slot){key, value + 1};
    return old;
}
