/* A book as Markdown, with GitHub's tables. */
#ifndef TL_RENDER_MARKDOWN_H
#define TL_RENDER_MARKDOWN_H

#include "table/book.h"

/* Appends text so that it stays text, on one line: a newline becomes <br>. */
void tl_put_markdown(tl_buffer *page, tl_text text);

/* The source, the warnings, the findings and then the first `rows` rows of each other sheet.
 * `source` is from tl_source_sheet(). */
bool tl_markdown_write(const tl_book *book, const tl_sheet *source, size_t rows, tl_output *output,
                       tl_error *error);

#endif
