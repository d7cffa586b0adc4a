#include "base/map.h"

void tl_map_free(tl_map *map) {
    free(map->slots);
    *map = (tl_map){0};
}

static void double_slots(tl_map *map) {
    tl_map old = *map;
    map->slot_count = TL_MAX(old.slot_count * 2, 16);
    map->slots = TL_NEW(struct tl_map_slot, map->slot_count);
    for (size_t at = 0; at < old.slot_count; at++)
        if (old.slots[at].value_plus_one)
            *tl_map_slot_of(map, old.slots[at].key) = old.slots[at];
    free(old.slots);
}

uint32_t tl_map_set(tl_map *map, uint64_t key, uint32_t value) {
    if (map->count * 3 >= map->slot_count * 2)
        double_slots(map);
    struct tl_map_slot *slot = tl_map_slot_of(map, key);
    uint32_t old = slot->value_plus_one - 1;
    map->count += old == TL_NONE;
    *slot = (struct tl_map_slot){key, value + 1};
    return old;
}
