/* Keeps a summary twice over: as a sheet, and as a JSON list with an object for each row. */
#ifndef TL_SPLIT_DETAILS_H
#define TL_SPLIT_DETAILS_H

#include "table/sheet.h"

/* All zeros but for the sheet, which it owns. */
typedef struct {
    tl_sheet *sheet;
    tl_buffer json;
    size_t depth;
} tl_details;

void tl_details_free(tl_details *details);

/* Opens a JSON object or list, with `bracket`, under a key; NULL is the key of an item. */
void tl_details_open(tl_details *details, const char *key, char bracket);
void tl_details_close(tl_details *details, char bracket);

/* Puts a value under a JSON key and in a column of the last row. A column of NULL leaves it out of
 * the sheet. */
void tl_details_put(tl_details *details, const char *key, const char *column, tl_cell value);

/* Writes the sheet as a source of its own. */
bool tl_details_write(const tl_details *details, tl_output *output, tl_error *error);

#endif
