/* Where a report's header lies in a file, and the order of its sheets. */
#ifndef TL_FORMATS_REPORT_KNOWN_H
#define TL_FORMATS_REPORT_KNOWN_H

#include "table/titles.h"

/* A header is looked for in this many rows, since people type titles above it. */
enum { TL_HEADER_ROWS = 20 };

/* Takes a line with its ending, which is a newline, a return or both. */
tl_text tl_report_take_line(tl_text *text);

/* The first of the leading lines that holds a title of a report; or absent. */
tl_text tl_report_header_line(tl_text text);

/* The place of a sheet in a report; unknown sheets share the last. */
size_t tl_report_sheet_place(tl_text name);

#endif
