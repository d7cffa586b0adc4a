/* What is known of the sheets of reports: enough to tell a report from other tables. */
#ifndef TL_FORMATS_REPORT_KNOWN_H
#define TL_FORMATS_REPORT_KNOWN_H

#include "table/sheet.h"

/* A header is looked for in this many rows, since people type titles above it. */
enum { TL_HEADER_ROWS = 20 };

/* Whether the text holds a column title that only reports have. */
bool tl_has_report_title(tl_text text);

/* Takes a line with its ending, which is a newline, a return or both. */
tl_text tl_report_take_line(tl_text *text);

/* The first of the leading lines that holds such a title; or absent. */
tl_text tl_report_header_line(tl_text text);

/* The place of a sheet in a report; unknown sheets share the last. */
size_t tl_report_sheet_place(tl_text name);

/* The name of a sheet that was saved alone: that of its file, unless its columns say otherwise. */
tl_text tl_lone_sheet_name(const tl_sheet *sheet, tl_text file_stem);

#endif
