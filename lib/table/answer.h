/* The sheet "answer": what the other sheets come to, a sentence in each row. */
#ifndef TL_TABLE_ANSWER_H
#define TL_TABLE_ANSWER_H

#include "table/field.h"

#define TL_ANSWER "answer"

extern const tl_field tl_answer_fields[];

/* Adds the sentence as a row unless it is empty, and empties the buffer. */
void tl_add_sentence(tl_sheet *answer, tl_buffer *sentence);

#endif
