/* Grouping and aggregation, from which summary sheets are made.
 *
 * The things to summarise are items, known by their index. A tl_fields says how to read a field of
 * an item, and a list of tl_column says what the sheet is: its keys and its aggregates. */
#ifndef TL_STREAM_SUMMARY_H
#define TL_STREAM_SUMMARY_H

#include "stream/sheet.h"

/* All but TL_KEY, TL_COUNT and TL_CUSTOM pass over empty values. */
typedef enum {
    TL_KEY, /* items with equal keys form a group; empty is a value like any other */
    TL_FIRST,
    TL_COUNT, /* of items; needs no field */
    TL_SUM,   /* exact for integers and times */
    TL_MEAN,
    TL_MEDIAN,
    TL_STD, /* of a sample; empty for one value */
    TL_LEAST,
    TL_GREATEST,
    TL_STATS,  /* five columns: the title with _mean, _median, _std, _min and _max */
    TL_CUSTOM, /* from tl_fields.of_group */
} tl_aggregate;

/* A list of these ends with a row of zeros. A key with the title "" groups but is not shown. */
typedef struct {
    const char *title;
    tl_aggregate how;
    int field;
    unsigned needs; /* the column exists only if all these bits are in tl_fields.features */
    double divisor; /* changes the unit: 1e3 makes milliseconds of a time. 0 for none */
} tl_column;

/* The text of a cell that either function returns need last only until the next call. */
typedef struct {
    void *context;
    tl_cell (*of_item)(void *context, uint32_t item, int field);
    tl_cell (*of_group)(void *context, const uint32_t *items, size_t count, int field);
    unsigned features;
} tl_fields;

/* Group g is items[starts[g]] up to items[starts[g + 1]], in the order they were given. Groups
 * are in order of first appearance. */
typedef struct {
    uint32_t *items, *starts;
    size_t count;
} tl_groups;

static inline tl_span tl_group_span(const tl_groups *groups, size_t group) {
    return (tl_span){groups->items + groups->starts[group],
                     groups->starts[group + 1] - groups->starts[group]};
}

/* Groups by the TL_KEY columns. With NULL for `items` they are 0, 1, ... count - 1. */
tl_groups tl_group(const tl_column *columns, const tl_fields *fields, const uint32_t *items,
                   size_t count);

/* Groups items whose group numbers, all below `group_count`, are known: item i is in numbers[i]. */
tl_groups tl_group_by_number(const uint32_t *numbers, size_t group_count, const uint32_t *items,
                             size_t count);

void tl_groups_free(tl_groups *groups);

/* Appends a row for each group. The columns are added even if there is no group. */
void tl_summarize_groups(tl_sheet *sheet, const tl_column *columns, const tl_fields *fields,
                         const tl_groups *groups);

/* Both steps, into a new sheet. */
tl_sheet *tl_summarize(const char *name, const tl_column *columns, const tl_fields *fields,
                       const uint32_t *items, size_t count);

#endif
