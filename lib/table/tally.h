/* The statistics of some numbers in each group of items. */
#ifndef TL_TABLE_TALLY_H
#define TL_TABLE_TALLY_H

#include "table/cell.h"
#include "table/groups.h"
#include "table/meaning.h"

typedef struct {
    tl_cell sum; /* exact while every value is an integer, or every value a time */
    tl_cell least, greatest;
    uint32_t count;
    uint32_t first_value;
} tl_tally;

typedef struct {
    const tl_groups *groups;
    /* Private. */
    tl_tally *by_group;
    double *values; /* group after group; NULL unless they are kept */
} tl_tallies;

/* It borrows the groups, each of which takes at most one number for each of its items. */
tl_tallies tl_tallies_new(const tl_groups *groups, bool keeps_values);
void tl_tallies_free(tl_tallies *tallies);

/* Passes over a cell that is no number. */
static inline void tl_tally_add(tl_tallies *tallies, uint32_t group, tl_cell cell) {
    tl_tally *its = &tallies->by_group[group];
    if (!tl_cell_is_number(cell))
        return;
    if (!its->count)
        its->sum = its->least = its->greatest = cell;
    else if (its->sum.kind == cell.kind && cell.kind != TL_CELL_NUMBER)
        its->sum.integer = tl_add(its->sum.integer, cell.integer);
    else
        its->sum = tl_number_cell(tl_cell_number(its->sum) + tl_cell_number(cell));
    if (tl_compare_numbers(cell, its->least) < 0)
        its->least = cell;
    else if (tl_compare_numbers(cell, its->greatest) > 0)
        its->greatest = cell;
    if (tallies->values)
        tallies->values[its->first_value + its->count] = tl_cell_number(cell);
    its->count++;
}

/* Whether the values must be kept for a statistic. */
static inline bool tl_needs_values(tl_aggregate how) {
    return how == TL_MEAN || how == TL_MEDIAN || how == TL_STD;
}

/* Whether a group's numbers are all times, so that its statistics are in microseconds. */
static inline bool tl_tally_is_timed(const tl_tallies *tallies, uint32_t group) {
    return tallies->by_group[group].sum.kind == TL_CELL_TIME;
}

/* Borrowed, in the order in which they were added until their median is asked for. */
tl_doubles tl_tallied_values(const tl_tallies *tallies, uint32_t group);

/* Any statistic from TL_SUM to TL_GREATEST. */
tl_cell tl_tallied(tl_tallies *tallies, uint32_t group, tl_aggregate how);

#endif
