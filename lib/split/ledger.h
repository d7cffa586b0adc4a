/* Keeps a summary twice over: as a sheet, and as a JSON list with an object for each row. */
#ifndef TL_SPLIT_LEDGER_H
#define TL_SPLIT_LEDGER_H

#include "stream/sheet.h"

/* All zeros but for the sheet, which it owns. */
typedef struct {
    tl_sheet *sheet;
    tl_buffer json;
    size_t depth;
} tl_ledger;

void tl_ledger_free(tl_ledger *ledger);

/* Opens a JSON object or list, with `bracket`, under a key; NULL is the key of an item. */
void tl_ledger_open(tl_ledger *ledger, const char *key, char bracket);
void tl_ledger_close(tl_ledger *ledger, char bracket);

/* Puts a value under a JSON key and in a column of the last row. A column of NULL leaves it out of
 * the sheet. */
void tl_ledger_put(tl_ledger *ledger, const char *key, const char *column, tl_cell value);

/* Writes the sheet as a source of its own. */
bool tl_ledger_write(const tl_ledger *ledger, tl_output *output, tl_error *error);

#endif
