/* Makes a sheet of the rows of a file, as people leave them: with empty rows and columns, lines
 * above the header, and repeated or missing titles. All zeros is an empty importer. */
#ifndef TL_FORMATS_REPORT_IMPORTER_H
#define TL_FORMATS_REPORT_IMPORTER_H

#include "base/map.h"
#include "table/titles.h"

typedef struct {
    uint32_t place; /* the file's column, from 0 */
    tl_cell cell;
} tl_placed_cell;

typedef struct {
    tl_sheet *sheet;   /* NULL until there is a header */
    tl_indices lines;  /* by row of the sheet: its number in the file */
    bool header_known; /* it has a title that only reports have */
    unsigned family;   /* see tl_title_family() */
    tl_map column_of_place;
    TL_VECTOR(tl_placed_cell) row; /* the cells of the row being read */
    tl_arena row_text;
    size_t cell_count;
} tl_importer;

/* Text is copied. Empty cells are passed over. */
void tl_importer_add(tl_importer *importer, uint32_t place, tl_cell cell);

/* Returns NULL, or the limit that the sheet has passed. */
const char *tl_importer_end_row(tl_importer *importer, uint32_t line);

/* Frees the importer, and gives its sheet, which has no name yet, to the caller. */
tl_sheet *tl_importer_finish(tl_importer *importer);

#endif
