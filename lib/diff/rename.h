/* One name for ops that correspond, such as aten::batch_norm and aten::miopen_batch_norm. */
#ifndef TL_DIFF_RENAME_H
#define TL_DIFF_RENAME_H

#include "table/sheet.h"

/* The module of an op that is in none. */
#define TL_NO_MODULE "root"

/* Renames the ops of `summary` by the LCAs in `stats`, and takes the blanks out of its modules. */
void tl_rename_ops(tl_sheet *summary, const tl_sheet *stats);

#endif
