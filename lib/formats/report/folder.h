/* A report as CSV files: a folder of SHEET.csv, or one of them alone. */
#ifndef TL_FORMATS_REPORT_FOLDER_H
#define TL_FORMATS_REPORT_FOLDER_H

#include "base/input.h"
#include "table/book.h"

/* Whether some CSV file in the folder has the header of a report's sheet. */
bool tl_is_report_folder(const char *path);

/* Both add the sheets that they read to the book. */
bool tl_read_report_folder(const char *path, tl_book *book, tl_error *error);
bool tl_read_lone_csv(tl_input *input, tl_book *book, tl_error *error);

#endif
