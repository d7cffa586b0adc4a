/* Blocks of like steps, and the pair of them from two traces that did the most alike work. */
#ifndef TL_SPLIT_BLOCKS_H
#define TL_SPLIT_BLOCKS_H

#include "split/steps.h"

enum { TL_MOST_DISTANCES = 4 };

typedef struct {
    tl_step_range range;
    uint32_t run_length; /* of the run that it was cut from */
    tl_step_phase phase;
    bool has_sums; /* every label does */
} tl_block;

typedef struct {
    tl_block *items;
    size_t count, capacity;
    const tl_engine_steps *steps;
} tl_blocks;

/* Runs longer than `length` are cut into blocks of it, unless it is 0. The caller releases them. */
tl_blocks tl_blocks_of(const tl_engine_steps *steps, int64_t length);

typedef struct {
    const tl_block *blocks[2]; /* NULL if no two are comparable */
    double distance[TL_MOST_DISTANCES];
    size_t distance_count;
} tl_block_match;

/* Compares every two blocks of the phase that are equally long. */
tl_block_match tl_match_blocks(const tl_blocks *first, const tl_blocks *second,
                               tl_step_phase phase);

#endif
