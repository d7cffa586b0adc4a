/* The sheets of an .xlsx workbook: their values, with no formats, formulas or charts. */
#ifndef TL_FORMATS_REPORT_WORKBOOK_H
#define TL_FORMATS_REPORT_WORKBOOK_H

#include "table/book.h"

/* Whether the start of a file is that of a workbook, whole or not. */
bool tl_is_workbook(tl_text head);

/* Adds the worksheets to the book. One that continues another gets that one's name. */
bool tl_read_workbook(tl_text bytes, const char *file, tl_book *book, tl_error *error);

#endif
