/* The launches of a profile, found by their correlation. */
#ifndef TL_FORMATS_XPLANE_LAUNCHES_H
#define TL_FORMATS_XPLANE_LAUNCHES_H

#include "base/map.h"

/* Uids are smaller than this, to leave a bit free. */
enum { TL_LAUNCH_UID_LIMIT = INT32_MAX };

typedef struct {
    int64_t correlation, start_ns, dur_ns;
    uint32_t tid;
    uint32_t uid : 31;
    uint32_t launches_graph : 1;
} tl_launch;

/* A vector. All zeros is an empty one; the holder frees it. */
typedef struct {
    tl_launch *items;
    size_t count, capacity;
    /* Private. */
    tl_map by_correlation;
    uint32_t expected; /* the one after that which was found last */
} tl_launches;

void tl_launches_free(tl_launches *launches);

/* Called once, after the last launch has been added and before any is sought. */
void tl_launches_index(tl_launches *launches);

/* The last one added with this correlation, or NULL. */
const tl_launch *tl_launches_find(tl_launches *launches, int64_t correlation);

#endif
