/* The value of one cell of a sheet. */
#ifndef TL_TABLE_CELL_H
#define TL_TABLE_CELL_H

#include <math.h>

#include "base/number.h"

typedef enum {
    TL_CELL_EMPTY,
    TL_CELL_INTEGER,
    TL_CELL_TIME, /* exact thousandths in `integer`: nanoseconds, shown as microseconds */
    TL_CELL_NUMBER,
    TL_CELL_FLAG,    /* 0 or 1 in `integer`, shown as False or True */
    TL_CELL_TEXT,    /* borrowed */
    TL_CELL_LITERAL, /* text that is a Python tuple, list or dictionary, so it nests unquoted */
} tl_cell_kind;

/* All zeros is an empty cell. */
typedef struct {
    tl_cell_kind kind;
    uint32_t size;
    union {
        int64_t integer;
        double number;
        const char *data;
    };
} tl_cell;

#define TL_EMPTY ((tl_cell){0})

/* TL_MISSING, NaN, infinity and absent text all give an empty cell. */
static inline tl_cell tl_integer_cell(int64_t value) {
    return value == TL_MISSING ? TL_EMPTY : (tl_cell){TL_CELL_INTEGER, .integer = value};
}

static inline tl_cell tl_time_cell(int64_t time_ns) {
    return time_ns == TL_MISSING ? TL_EMPTY : (tl_cell){TL_CELL_TIME, .integer = time_ns};
}

static inline tl_cell tl_number_cell(double value) {
    return isfinite(value) ? (tl_cell){TL_CELL_NUMBER, .number = value} : TL_EMPTY;
}

static inline tl_cell tl_flag_cell(bool value) {
    return (tl_cell){TL_CELL_FLAG, .integer = value};
}

static inline tl_cell tl_text_cell(tl_text text) {
    return text.data ? (tl_cell){TL_CELL_TEXT, (uint32_t)text.size, .data = text.data} : TL_EMPTY;
}

static inline tl_cell tl_string_cell(const char *string) {
    return tl_text_cell(tl_text_of(string));
}

static inline tl_cell tl_literal_cell(tl_text text) {
    return text.data ? (tl_cell){TL_CELL_LITERAL, (uint32_t)text.size, .data = text.data}
                     : TL_EMPTY;
}

static inline bool tl_cell_is_number(tl_cell cell) {
    return cell.kind >= TL_CELL_INTEGER && cell.kind <= TL_CELL_NUMBER;
}

static inline bool tl_cell_is_text(tl_cell cell) {
    return cell.kind >= TL_CELL_TEXT;
}

/* Absent unless the cell is text. */
static inline tl_text tl_cell_text(tl_cell cell) {
    return tl_cell_is_text(cell) ? (tl_text){cell.data, cell.size} : TL_ABSENT;
}

/* The value as it is shown; NaN unless the cell is a number. */
static inline double tl_cell_number(tl_cell cell) {
    switch (cell.kind) {
    case TL_CELL_INTEGER: return (double)cell.integer;
    case TL_CELL_TIME: return tl_microseconds(cell.integer);
    case TL_CELL_NUMBER: return cell.number;
    default: return NAN;
    }
}

/* Both cells must be numbers. */
static inline int tl_compare_numbers(tl_cell a, tl_cell b) {
    return a.kind == b.kind && a.kind != TL_CELL_NUMBER
               ? TL_COMPARE(a.integer, b.integer)
               : TL_COMPARE(tl_cell_number(a), tl_cell_number(b));
}

/* Numbers by value, then flags, then text in byte order, then empty cells. */
int tl_cell_compare(tl_cell a, tl_cell b);

/* Appends the cell as plain text, with no escapes. */
void tl_put_cell(tl_buffer *buffer, tl_cell cell);

/* Appends a grouping key: for two cells of one kind, the bytes are equal exactly if they are. */
void tl_put_cell_key(tl_buffer *key, tl_cell cell);

/* An empty cell, a number, a flag or else text. Text that would not be spelled the same again,
 * such as 007 or +1, stays text. */
tl_cell tl_cell_parse(tl_text text);

#endif
