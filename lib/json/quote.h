/* JSON strings, to and from plain text. */
#ifndef TL_JSON_QUOTE_H
#define TL_JSON_QUOTE_H

#include "base/buffer.h"

/* Writes the quotes too. Control characters are escaped; invalid UTF-8 becomes U+FFFD. */
void tl_put_json_string(tl_buffer *buffer, tl_text text);

/* The size of the valid escape that starts with the backslash at `at`, or 0. */
size_t tl_json_escape_size(const char *at, const char *end);

/* The text of a value: a string without its quotes and escapes, anything else as it is written.
 * The result lies in `value` or, if there were escapes, replaces the content of `scratch`. */
tl_text tl_json_unquote(tl_text value, tl_buffer *scratch);

#endif
