/* The parts of the page that html.c assembles. */
#ifndef TL_RENDER_HTML_SECTIONS_H
#define TL_RENDER_HTML_SECTIONS_H

#include "table/book.h"

/* The sheets that the page draws, and so does not list. */
#define TL_DRAWN_SHEETS "budget", "timeline", "timeline_views"

enum { TL_FINDINGS_ON_PAGE = 20 };

/* The key figures, answer and warnings. `source` is from tl_source_sheet(). */
void tl_put_html_summary(tl_buffer *html, const tl_book *book, const tl_sheet *source);

/* Each appends a section, or returns false if the book has nothing for it. */
bool tl_put_html_budget(tl_buffer *html, const tl_book *book);
bool tl_put_html_findings(tl_buffer *html, const tl_book *book);
bool tl_put_html_timeline(tl_buffer *html, const tl_book *book, size_t most_bytes);

/* The sheets as tables. The longest are cut to fit `most_bytes`, unless that is SIZE_MAX. */
bool tl_html_write_sheets(tl_output *output, const tl_book *book, size_t most_bytes,
                          tl_error *error);

#endif
