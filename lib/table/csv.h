/* Sheets as CSV files (RFC 4180, with plain newlines). */
#ifndef TL_TABLE_CSV_H
#define TL_TABLE_CSV_H

#include "base/folder.h"
#include "table/book.h"

/* `guard` puts an apostrophe before text that a spreadsheet would run as a formula. */
bool tl_csv_write_sheet(const tl_sheet *sheet, bool guard, tl_output *output, tl_error *error);

/* Adds SHEET.csv for each sheet to an open folder; `with_source` adds that of table/source.h. */
bool tl_csv_fill_folder(tl_folder *folder, const tl_book *book, bool with_source, bool guard,
                        tl_error *error);

#endif
