/* The parts of the page that html.c assembles. */
#ifndef TL_RENDER_HTML_SECTIONS_H
#define TL_RENDER_HTML_SECTIONS_H

#include "table/book.h"

/* The key figures, answer, warnings and findings. `source` is from tl_source_sheet(). */
void tl_put_html_summary(tl_buffer *html, const tl_book *book, const tl_sheet *source);

/* Every sheet as a table. Unless `all`, the longest are cut so that the page can be mailed. */
bool tl_html_write_sheets(tl_output *output, const tl_book *book, bool all, tl_error *error);

#endif
