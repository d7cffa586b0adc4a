#include "table/cell.h"

static int class_of(tl_cell cell) {
    return tl_cell_is_number(cell)     ? 0
           : cell.kind == TL_CELL_FLAG ? 1
           : tl_cell_is_text(cell)     ? 2
                                       : 3;
}

int tl_cell_compare(tl_cell a, tl_cell b) {
    if (class_of(a) != class_of(b) || a.kind == TL_CELL_EMPTY)
        return TL_COMPARE(class_of(a), class_of(b));
    if (tl_cell_is_text(a))
        return tl_text_compare(tl_cell_text(a), tl_cell_text(b));
    return a.kind == TL_CELL_FLAG ? TL_COMPARE(a.integer, b.integer) : tl_compare_numbers(a, b);
}

void tl_put_cell(tl_buffer *buffer, tl_cell cell) {
    switch (cell.kind) {
    case TL_CELL_EMPTY: break;
    case TL_CELL_INTEGER: tl_put_integer(buffer, cell.integer); break;
    case TL_CELL_TIME:
        tl_put_time(buffer, cell.integer);
        for (int spare = 2; spare && buffer->data[buffer->size - 1] == '0'; spare--)
            buffer->size--;
        break;
    case TL_CELL_NUMBER: tl_put_double(buffer, cell.number); break;
    case TL_CELL_FLAG: tl_put_string(buffer, cell.integer ? "True" : "False"); break;
    case TL_CELL_TEXT:
    case TL_CELL_LITERAL: tl_put(buffer, tl_cell_text(cell)); break;
    }
}

void tl_put_cell_key(tl_buffer *key, tl_cell cell) {
    bool is_text = tl_cell_is_text(cell);
    int64_t word = is_text ? cell.size : cell.kind == TL_CELL_EMPTY ? 0 : cell.integer;
    tl_put_char(key, (char)(is_text ? TL_CELL_TEXT : cell.kind));
    tl_put(key, (tl_text){(const char *)&word, sizeof word});
    tl_put(key, tl_cell_text(cell));
}

tl_cell tl_cell_parse(tl_text text) {
    if (!text.size)
        return TL_EMPTY;
    if (tl_text_is(text, "True") || tl_text_is(text, "False"))
        return tl_flag_cell(text.data[0] == 'T');
    tl_text digits = tl_text_after(text, text.data[0] == '-');
    if (!digits.size || !tl_is_digit(digits.data[0]) ||
        (digits.size > 1 && digits.data[0] == '0' && tl_is_digit(digits.data[1])))
        return tl_text_cell(text);
    int64_t integer;
    double number;
    if (tl_parse_integer(text, &integer))
        return tl_integer_cell(integer);
    const char *point = memchr(text.data, '.', text.size);
    if (point && tl_text_end(text) - point <= 4 && !tl_text_has_any_case(text, "e") &&
        tl_parse_time(text, &integer))
        return tl_time_cell(integer);
    return tl_parse_double(text, &number) ? tl_number_cell(number) : tl_text_cell(text);
}
