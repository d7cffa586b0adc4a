/* The sheets of tl-index, one for each command. Their cells come from its statements. */
#ifndef TL_INDEX_SHEETS_H
#define TL_INDEX_SHEETS_H

#include "table/field.h"

extern const tl_sheet_def *const tl_index_sheets[];

#endif
