#include "split/blocks.h"

#include <math.h>

static void add_run(tl_blocks *blocks, tl_step_range run, int64_t most) {
    const tl_engine_step *steps = blocks->steps->items;
    tl_step_phase phase = tl_phase_of(&steps[run.first].label);
    uint32_t run_length = tl_range_length(run);
    if (phase == TL_PHASE_IDLE || (phase == TL_PHASE_DECODE && run_length == 1))
        return;
    uint32_t length = most && most < run_length ? (uint32_t)most : run_length;
    for (uint32_t first = run.first; run.end - first >= length; first += length) {
        tl_block block = {{first, first + length}, run_length, phase, true};
        for (uint32_t place = first; place < block.range.end; place++)
            block.has_sums &= steps[place].label.has_sums;
        TL_PUSH(*blocks, block);
    }
}

tl_blocks tl_blocks_of(const tl_engine_steps *steps, int64_t length) {
    tl_blocks blocks = {.steps = steps};
    for (tl_step_range run = {0}; run.first < steps->count; run.first = run.end) {
        tl_step_phase phase = tl_phase_of(&steps->items[run.first].label);
        while (run.end < steps->count && tl_phase_of(&steps->items[run.end].label) == phase)
            run.end++;
        add_run(&blocks, run, length);
    }
    return blocks;
}

static double gap(int64_t a, int64_t b) {
    return fabs((double)(a - b));
}

static void measure(tl_block_match *match, const tl_engine_steps *first,
                    const tl_engine_steps *second) {
    bool decodes = match->blocks[0]->phase == TL_PHASE_DECODE;
    uint32_t length = tl_range_length(match->blocks[0]->range);
    double *sums = match->distance;
    for (uint32_t i = 0; i < length; i++) {
        const tl_step_label *a = &first->items[match->blocks[0]->range.first + i].label;
        const tl_step_label *b = &second->items[match->blocks[1]->range.first + i].label;
        if (decodes) {
            sums[0] += gap(a->generation.sq, b->generation.sq);
            sums[1] += gap(a->generation.sk, b->generation.sk);
        } else {
            sums[0] += gap(a->context.requests, b->context.requests);
            sums[1] += gap(a->generation.requests, b->generation.requests);
            sums[2] += gap(a->context.sq, b->context.sq);
            sums[3] += gap(a->generation.sq, b->generation.sq);
        }
    }
    match->distance_count = decodes ? 2 : TL_MOST_DISTANCES;
    for (size_t i = 0; i < match->distance_count; i++)
        sums[i] /= length;
}

static uint32_t shorter_run(const tl_block_match *match) {
    return TL_MIN(match->blocks[0]->run_length, match->blocks[1]->run_length);
}

static bool is_better(const tl_block_match *rival, const tl_block_match *best) {
    for (size_t i = 0; i < rival->distance_count; i++)
        if (rival->distance[i] != best->distance[i])
            return rival->distance[i] < best->distance[i];
    return shorter_run(rival) != shorter_run(best)
               ? shorter_run(rival) > shorter_run(best)
               : tl_range_length(rival->blocks[0]->range) > tl_range_length(best->blocks[0]->range);
}

tl_block_match tl_match_blocks(const tl_blocks *first, const tl_blocks *second,
                               tl_step_phase phase) {
    tl_block_match best = {0};
    TL_EACH(a, *first) {
        if (a->phase != phase || !a->has_sums)
            continue;
        TL_EACH(b, *second) {
            if (b->phase != phase || !b->has_sums ||
                tl_range_length(a->range) != tl_range_length(b->range))
                continue;
            tl_block_match rival = {{a, b}};
            measure(&rival, first->steps, second->steps);
            if (!best.blocks[0] || is_better(&rival, &best))
                best = rival;
        }
    }
    return best;
}
