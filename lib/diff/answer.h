/* A change in plain sentences, as the rows of a sheet with one column. */
#ifndef TL_DIFF_ANSWER_H
#define TL_DIFF_ANSWER_H

#include "base/duration.h"
#include "diff/change.h"
#include "table/answer.h"

/* The total, and the parts that make it. */
void tl_say_change(tl_sheet *answer, const tl_run_change *change);

/* The ops behind the largest of those. */
void tl_say_ops(tl_sheet *answer, const tl_run_change *change);

/* Such as "+2.64 ms (+29.38%)". */
void tl_put_growth(tl_buffer *buffer, double before_ns, double after_ns);

/* What a C++ kernel runs: its function, or the functor of a generic one. Any other name is given
 * back. */
tl_text tl_kernel_function(tl_text name);

/* The name of an op or a kernel, cut to fit in a sentence. */
void tl_put_short_name(tl_buffer *buffer, tl_text name);

#endif
