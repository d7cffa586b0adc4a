/* The commands and tables of the analysis, as Markdown. */
#ifndef TL_ADVISE_MARKDOWN_H
#define TL_ADVISE_MARKDOWN_H

#include "render/markdown.h"

/* A paragraph that holds only a command. */
void tl_put_markdown_command(tl_buffer *page, tl_text command);

/* A table's two lines of heading; a row, without its newline; the whole, with a blank line. */
void tl_put_table_head(tl_buffer *page, const tl_sheet *sheet);
void tl_put_table_row(tl_buffer *page, const tl_sheet *sheet, size_t row);
void tl_put_table(tl_buffer *page, const tl_sheet *sheet);

#endif
