/* All that is known of the titles of columns. It serves the sheets that come with nothing else:
 * those of workbooks, of CSV files, of older streams, and of users' own filters. */
#ifndef TL_TABLE_TITLES_H
#define TL_TABLE_TITLES_H

#include "table/sheet.h"

/* Describes the columns that are not yet described and have a known title. */
void tl_describe_by_titles(tl_sheet *sheet);

/* What a column with the role TL_IS_PARAMETER calls its parameter. */
tl_text tl_parameter_name(const tl_sheet_column *column);

/* What a compared column calls its report. */
tl_text tl_compared_name(const tl_sheet_column *column);

/* Whether the text holds a title that only reports have. */
bool tl_has_report_title(tl_text text);

/* The name of a sheet that was saved alone: that of its file, unless its titles say otherwise. */
tl_text tl_lone_sheet_name(const tl_sheet *sheet, tl_text file_stem);

/* Whether the text is this title, in any case and with blanks or underscores between its words. */
bool tl_is_title(tl_text text, const char *title);

/* Sheets of one family spell their titles alike: one has "name" and "Count", another "Name" and
 * "count". This gives the family that only such a title belongs to; or 0. */
unsigned tl_title_family(tl_text title);

/* Gives a title the case that it has in the family. */
void tl_respell_title(unsigned family, tl_buffer *title);

#endif
