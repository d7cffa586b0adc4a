/* What is known of the ranks' clocks: sets of ranks, within each of which all offsets are known. */
#ifndef TL_COMM_OFFSETS_H
#define TL_COMM_OFFSETS_H

#include "base/memory.h"

typedef struct {
    uint32_t parent; /* TL_NONE for the head of a set */
    uint32_t others; /* in a head's set */
    double ahead_ns; /* of the parent */
} tl_offset_link;

/* A link for each rank, with nothing known. Release with tl_free(). */
tl_offset_link *tl_offsets_new(size_t rank_count);

/* The head of a rank's set, and how far the rank's clock is ahead of the head's. */
uint32_t tl_offsets_head(const tl_offset_link *links, uint32_t rank, double *ahead_ns);

/* How far the clock of `second` is ahead; 0 if that is not known. */
double tl_offsets_between(const tl_offset_link *links, uint32_t first, uint32_t second);

/* Notes how far the clock of `second` is ahead, unless that is known already. */
void tl_offsets_learn(tl_offset_link *links, uint32_t first, uint32_t second, double ahead_ns);

#endif
