/* Splits a row of rocprofv3's CSV into cells.
 *
 * rocprofv3 puts text between quotes without escaping the quotes in it, so a row is not always
 * CSV. But only one cell of a row is free text, and the others can be counted off from both ends.
 */
#ifndef TL_FORMATS_ROCPROF_CSV_ROW_H
#define TL_FORMATS_ROCPROF_CSV_ROW_H

#include <csv.h>

#include "base/number.h"

typedef struct {
    tl_text text;
    int64_t number; /* if splitting found the text to be a few digits; else TL_MISSING */
} tl_csv_cell;

/* The cells last until the next split, and no longer than the line that they came from. */
typedef struct {
    TL_VECTOR(tl_csv_cell) cells;
    char separator;
    struct csv_parser parser;
    tl_buffer text;
} tl_csv_row;

void tl_csv_row_open(tl_csv_row *row);
void tl_csv_row_close(tl_csv_row *row);

static inline tl_text tl_csv_without_return(tl_text line) {
    return tl_text_first(line, line.size - tl_text_ends(line, "\r"));
}

/* False unless the line is sound CSV. */
bool tl_csv_split_strictly(tl_csv_row *row, tl_text line);

/* The same, quickly. It declines a line with a quote within a cell, or a blank outside quotes. */
bool tl_csv_split_plainly(tl_csv_row *row, tl_text line);

/* Chooses the separator by this line, and splits it. */
bool tl_csv_split_header(tl_csv_row *row, tl_text line);

/* False unless the line makes `count` cells. Cell `free_text` may hold anything. */
bool tl_csv_split(tl_csv_row *row, tl_text line, size_t count, size_t free_text);

#endif
