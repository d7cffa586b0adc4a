/* Meanings for columns that come with only a title: those of workbooks, CSV files and older
 * streams. */
#ifndef TL_TABLE_TITLES_H
#define TL_TABLE_TITLES_H

#include "table/sheet.h"

/* Describes the columns that are not yet described and have a known title. */
void tl_describe_by_titles(tl_sheet *sheet);

#endif
