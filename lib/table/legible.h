/* Text from a trace, made safe to show. */
#ifndef TL_TABLE_LEGIBLE_H
#define TL_TABLE_LEGIBLE_H

#include "base/buffer.h"

/* Which characters may stand for themselves. The rest, and invalid UTF-8, become \n, \t or \xHH. */
typedef enum {
    TL_KEEP_PRINTABLE, /* on a screen, where a control character could also reorder the line */
    TL_KEEP_LINES,     /* the same, with tabs and newlines */
    TL_KEEP_VALID,     /* all but NUL */
} tl_kept_characters;

void tl_put_legible(tl_buffer *buffer, tl_text text, tl_kept_characters kept);

#endif
