/* Python literals, which is how a sheet spells a cell that has parts. */
#ifndef TL_TABLE_LITERAL_H
#define TL_TABLE_LITERAL_H

#include "table/cell.h"

typedef enum { TL_AS_LISTS, TL_AS_TUPLES } tl_sequence_style;

/* A quoted string. */
void tl_put_python_string(tl_buffer *buffer, tl_text text);

/* A cell as part of a literal: None if it is empty, quoted if it is text. */
void tl_put_python_cell(tl_buffer *buffer, tl_cell cell);

/* Compact JSON, or a bare word, as a literal. */
void tl_put_python_json(tl_buffer *buffer, tl_text json, tl_sequence_style style);

/* Begins a member of a dictionary: a comma unless it is the first, the key and a colon. */
void tl_put_python_key(tl_buffer *buffer, tl_text key);

/* Begins an item of a list or tuple: a comma unless it is the first. */
void tl_put_python_comma(tl_buffer *buffer);

/* The value of a tag as a cell. Its text lies in `json` or replaces the content of `scratch`. */
tl_cell tl_cell_from_json(tl_text json, tl_sequence_style style, tl_buffer *scratch);

#endif
