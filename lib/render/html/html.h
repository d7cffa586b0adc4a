/* A book as one page that needs nothing else: a summary, charts, and every sheet. */
#ifndef TL_RENDER_HTML_HTML_H
#define TL_RENDER_HTML_HTML_H

#include "stream/book.h"

typedef struct {
    const char *title;      /* NULL for the name of the source's file */
    const char *svg_folder; /* for the charts as files; may be NULL */
    bool all;               /* no row or cell is cut, however large the page grows */
} tl_html_settings;

/* `path` is as for tl_output_open(); but with a folder for the charts, NULL means no page. */
bool tl_html_write(const tl_book *book, const tl_html_settings *settings, const char *path,
                   tl_error *error);

#endif
