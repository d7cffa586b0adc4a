/* A sheet in memory, and its lines in a stream. A sheet owns copies of all its text. */
#ifndef TL_TABLE_SHEET_H
#define TL_TABLE_SHEET_H

#include "base/intern.h"
#include "stream/save.h"
#include "table/cell.h"
#include "table/meaning.h"

#define TL_SHARE_COLUMN "Percentage (%)"
#define TL_RUNNING_SHARE_COLUMN "Cumulative Percentage (%)"

typedef struct {
    tl_text title;
    tl_meaning meaning;
    bool described;           /* its meaning was given, be it none */
    TL_VECTOR(tl_cell) cells; /* those past its count are empty */
} tl_sheet_column;

typedef struct {
    tl_text name;
    TL_VECTOR(tl_sheet_column) columns;
    size_t row_count;
    size_t expected_rows; /* room for so many is made at once; may be 0 */
    tl_strings titles;    /* with `place_of_title`, finds a column by its title */
    tl_indices place_of_title;
    tl_arena arena;
} tl_sheet;

tl_sheet *tl_sheet_new(tl_text name);
void tl_sheet_free(tl_sheet *sheet);

/* The place of a column; TL_NONE if there is none. */
uint32_t tl_sheet_find(const tl_sheet *sheet, const char *title);

/* The place of a column, which is added at the end if it is new. */
uint32_t tl_sheet_column_for(tl_sheet *sheet, tl_text title);

/* The same, and gives it a meaning. */
uint32_t tl_sheet_describe(tl_sheet *sheet, tl_text title, tl_meaning meaning);

void tl_sheet_move_column(tl_sheet *sheet, uint32_t from, uint32_t to);
void tl_sheet_remove_column(tl_sheet *sheet, uint32_t column);

/* Returns the new row's number. Its cells are empty. */
size_t tl_sheet_add_row(tl_sheet *sheet);

void tl_sheet_set(tl_sheet *sheet, size_t row, uint32_t column, tl_cell cell);

/* The same for a text that outlives the sheet, and so is not copied. */
void tl_sheet_set_borrowed(tl_sheet *sheet, size_t row, uint32_t column, tl_cell cell);

/* Sets a cell of the last row, adding the column if it is new. */
void tl_sheet_put(tl_sheet *sheet, const char *title, tl_cell cell);

/* Empty if `column` is TL_NONE. */
static inline tl_cell tl_sheet_get(const tl_sheet *sheet, size_t row, uint32_t column) {
    if (column == TL_NONE || row >= sheet->columns.items[column].cells.count)
        return TL_EMPTY;
    return sheet->columns.items[column].cells.items[row];
}

/* A number in the unit wanted; NaN if there is none, or it measures something else. */
static inline double tl_sheet_number(const tl_sheet *sheet, size_t row, uint32_t column,
                                     tl_unit unit) {
    return column == TL_NONE ? NAN
                             : tl_cell_number(tl_sheet_get(sheet, row, column)) *
                                   tl_unit_factor(sheet->columns.items[column].meaning.unit, unit);
}

/* A cell by title; empty if there is no such column. */
static inline tl_cell tl_cell_under(const tl_sheet *sheet, size_t row, const char *title) {
    return tl_sheet_get(sheet, row, tl_sheet_find(sheet, title));
}

static inline double tl_number_under(const tl_sheet *sheet, size_t row, const char *title) {
    return tl_cell_number(tl_cell_under(sheet, row, title));
}

/* A list of these ends with a row of zeros. */
typedef struct {
    const char *title;
    bool descending;
} tl_sort_key;

/* Stable. Empty cells go last in either direction; a missing column is passed over. */
void tl_sheet_sort(tl_sheet *sheet, const tl_sort_key *keys);

/* Keeps these rows, in this order. */
void tl_sheet_select(tl_sheet *sheet, const uint32_t *rows, size_t count);

/* Keeps the first `count` rows; all of them if it is negative. */
void tl_sheet_keep_first(tl_sheet *sheet, int64_t count);

/* Adds TL_SHARE_COLUMN and TL_RUNNING_SHARE_COLUMN: each row's part of a column's total. */
void tl_sheet_add_shares(tl_sheet *sheet, const char *title);

typedef enum { TL_COLUMN_TEXT, TL_COLUMN_NUMBER, TL_COLUMN_FLAG } tl_column_type;

extern const char *const tl_column_type_names[3];

/* Number or flag if every cell that is not empty is one; else text. */
tl_column_type tl_sheet_column_type(const tl_sheet *sheet, uint32_t column);

/* Writes the #sheet, #types and #fields lines and the rows. */
bool tl_sheet_write(const tl_sheet *sheet, tl_output *output, tl_error *error);

/* The rows alone, for a sheet that goes out in batches. */
bool tl_sheet_write_rows(const tl_sheet *sheet, tl_output *output, tl_error *error);

/* Stands in a source that has no sheet, so that it is not taken for one that has no event. */
#define TL_NO_SHEET_LINE "#fields\tsheet=\n"

#endif
