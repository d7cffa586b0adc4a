#include "formats/xplane/launches.h"

#include <stdbool.h>

void tl_launches_free(tl_launches *launches) {
    TL_RELEASE(*launches);
    tl_map_free(&launches->by_correlation);
}

void tl_launches_index(tl_launches *launches) {
    tl_map *map = &launches->by_correlation;
    tl_map_reserve(map, launches->count);
    for (uint32_t i = 0; i < launches->count; i++) {
        if (i + TL_FETCH_AHEAD < launches->count)
            tl_map_prefetch(map, (uint64_t)launches->items[i + TL_FETCH_AHEAD].correlation);
        tl_map_set(map, (uint64_t)launches->items[i].correlation, i);
    }
}

/* One thread usually feeds a stream, so the next launch is tried first: it is in the cache. */
const tl_launch *tl_launches_find(tl_launches *launches, int64_t correlation) {
    bool are_distinct = launches->by_correlation.count == launches->count;
    uint32_t place = launches->expected;
    if (!are_distinct || place == launches->count ||
        launches->items[place].correlation != correlation)
        place = tl_map_get(&launches->by_correlation, (uint64_t)correlation);
    if (place == TL_NONE)
        return NULL;
    launches->expected = place + 1;
    return &launches->items[place];
}
