/* A full outer join of sheets, in which the rows of a repeated key pair off one to one. */
#ifndef TL_COMPARE_JOIN_H
#define TL_COMPARE_JOIN_H

#include "base/options.h"
#include "table/sheet.h"

/* The result has `count` numbers for each joined row: its row in each sheet, or TL_NONE. Rows come
 * in order of first appearance. The caller releases it. */
tl_indices tl_join_rows(const tl_sheet *const *sheets, size_t count, tl_words keys);

#endif
