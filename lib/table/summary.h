/* Grouping and aggregation, from which summary sheets are made.
 *
 * The things to summarise are items, known by their index. A tl_fields says how to read a field of
 * an item, and a list of tl_column says what the sheet is: its keys and its aggregates. */
#ifndef TL_TABLE_SUMMARY_H
#define TL_TABLE_SUMMARY_H

#include "table/field.h"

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

/* Groups by the TL_KEY columns. With NULL for `items` they are 0, 1, ... count - 1. */
tl_groups tl_group(const tl_column *columns, const tl_fields *fields, const uint32_t *items,
                   size_t count);

/* Appends a row for each group. The columns are added even if there is no group. */
void tl_summarize_groups(tl_sheet *sheet, const tl_column *columns, const tl_fields *fields,
                         const tl_groups *groups);

/* Both steps, into a new sheet. */
tl_sheet *tl_summarize(const char *name, const tl_column *columns, const tl_fields *fields,
                       const uint32_t *items, size_t count);

#endif
