/* Keeps the ids of different ranks apart: pids, the ids of flows, and those that link launches. */
#ifndef TL_FUSE_IDS_H
#define TL_FUSE_IDS_H

#include "base/intern.h"

/* One kind of id. All zeros is one of which none has been seen; the holder frees it. */
typedef struct {
    int64_t greatest;
    int64_t stride; /* once planned; 0 if ids are numbered anew */
    tl_strings numbers;
} tl_id_space;

void tl_id_space_free(tl_id_space *space);

/* Call this for every id of every rank, and then plan once. */
void tl_id_space_note(tl_id_space *space, int64_t id);

/* An id becomes itself plus its rank times a power of ten, so that both can still be read from it.
 * If that would pass `limit`, ids are instead numbered from 1 as they come. */
void tl_id_space_plan(tl_id_space *space, uint32_t highest_rank, int64_t limit);

int64_t tl_id_space_map(tl_id_space *space, uint32_t rank, int64_t id);

#endif
