/* A change in plain sentences, as the rows of a sheet with one column. */
#ifndef TL_DIFF_ANSWER_H
#define TL_DIFF_ANSWER_H

#include "base/duration.h"
#include "diff/change.h"
#include "table/answer.h"

/* The total, the parts that make it, and the ops behind the largest of them. */
void tl_say_change(tl_sheet *answer, const tl_change *change);

/* The name of an op or a kernel, cut to fit in a sentence. */
void tl_put_short_name(tl_buffer *buffer, tl_text name);

#endif
