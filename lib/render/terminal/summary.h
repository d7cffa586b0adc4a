/* A report on one screen. */
#ifndef TL_RENDER_TERMINAL_SUMMARY_H
#define TL_RENDER_TERMINAL_SUMMARY_H

#include "render/terminal/screen.h"
#include "table/book.h"

/* Each list has at most `rows` rows. `source` is from tl_source_sheet(). */
bool tl_show_summary(tl_screen *screen, const tl_book *book, const tl_sheet *source, size_t rows,
                     tl_error *error);

#endif
