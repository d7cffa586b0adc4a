/* The escapes that keep any bytes within one field of a line: \t, \n, \\ and \xHH. */
#ifndef TL_STREAM_ESCAPE_H
#define TL_STREAM_ESCAPE_H

#include "base/buffer.h"

/* Escapes backslashes, control characters and invalid UTF-8. */
void tl_put_escaped(tl_buffer *buffer, tl_text text);

/* The same into room of TL_LONGEST_ESCAPE bytes for each of the text's. Returns the end. */
enum { TL_LONGEST_ESCAPE = 4 };
char *tl_write_escaped(char *to, tl_text text);

/* The plain text of a field. It lies in `field` or, if there were escapes, replaces the content of
 * `scratch`. A backslash that begins no escape stands for itself. */
tl_text tl_unescape(tl_text field, tl_buffer *scratch);

#endif
