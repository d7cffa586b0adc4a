/* How the sheets of instances are grouped and ordered. */
#ifndef TL_REPORT_OP_SHEET_H
#define TL_REPORT_OP_SHEET_H

#include "report/fields.h"

/* A sheet whose name ends so splits the rows of the plain one by the kernels that run beside them.
 */
#define TL_OVERLAP_SUFFIX "_kl_overlap"

/* Rows go by time, descending, and then by the uid of their first instance, unless the definition's
 * argument has one of these. */
enum {
    TL_TIES_BY_KEY = 1 << 0,    /* by the first column in place of the uid */
    TL_BACKWARD_FIRST = 1 << 1, /* instances that use backward formulas come first */
    TL_OWN_ORDER = 1 << 2, /* the rows of an overlap sheet do not follow those of the plain one */
};

/* Makes a sheet, with at most `top` rows unless that is negative. */
tl_sheet *tl_op_sheet_make(const tl_sheet_def *def, tl_instance_reader *reader, int64_t top);

#endif
