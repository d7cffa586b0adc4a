/* One sheet from CSV, as tl, pandas or a spreadsheet in any locale saved it. */
#ifndef TL_FORMATS_REPORT_CSV_H
#define TL_FORMATS_REPORT_CSV_H

#include "table/sheet.h"

/* The sheet has no name yet, and the caller frees it. NULL on failure. */
tl_sheet *tl_read_csv_sheet(tl_text text, const char *file, tl_error *error);

#endif
