#include "table/answer.h"

TL_GETTER(sentence_of, tl_text_cell(tl_buffer_text(at->item)))

const tl_field tl_answer_fields[] = {
    {TL_ANSWER, TL_VALUE, TL_GET(sentence_of), TL_IS_PROSE, TL_NO_UNIT, "one sentence"}, {0}};

void tl_add_sentence(tl_sheet *answer, tl_buffer *sentence) {
    if (sentence->size)
        tl_add_row(answer, tl_answer_fields, sentence);
    sentence->size = 0;
}
