/* Finds columns by their meanings.
 *
 * A pattern is a meaning in which no role, no unit and TL_STATS stand for any, and TL_VALUE for a
 * row's own value or total: every statistic up to TL_SUM. */
#ifndef TL_TABLE_LOOKUP_H
#define TL_TABLE_LOOKUP_H

#include "table/book.h"

/* A list of patterns. */
#define TL_MEANINGS(...) ((const tl_meaning[]){__VA_ARGS__, {0}})

static inline bool tl_ends_meanings(tl_meaning pattern) {
    return !pattern.role && !pattern.how && !pattern.unit;
}

bool tl_meaning_fits(tl_meaning meaning, tl_meaning pattern);

/* The list may be NULL. */
bool tl_meaning_fits_any(tl_meaning meaning, const tl_meaning *patterns);

/* The first column that fits; TL_NONE if there is none, or `sheet` is NULL. */
uint32_t tl_find_column(const tl_sheet *sheet, tl_meaning pattern);

/* The same for a pattern that is written out: TL_COLUMN(sheet, TL_IS_GPU_TIME, TL_MEAN). */
#define TL_COLUMN(sheet, ...) tl_find_column(sheet, (tl_meaning){__VA_ARGS__})

static inline tl_cell tl_cell_of(const tl_sheet *sheet, size_t row, tl_role role) {
    return tl_sheet_get(sheet, row, TL_COLUMN(sheet, role));
}

static inline double tl_number_of(const tl_sheet *sheet, size_t row, tl_role role, tl_unit unit) {
    return tl_sheet_number(sheet, row, TL_COLUMN(sheet, role), unit);
}

/* The sheet of this name, if it has a row and a column of this role; else NULL. */
const tl_sheet *tl_sheet_with(const tl_book *book, const char *name, tl_role role);

#endif
