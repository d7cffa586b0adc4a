/* A book as one page that needs nothing else: a summary, charts, and every sheet. */
#ifndef TL_RENDER_HTML_HTML_H
#define TL_RENDER_HTML_HTML_H

#include "render/render.h"

typedef struct {
    const char *title;      /* NULL for the name of the source's file */
    const char *svg_folder; /* for the charts as files, or NULL; with it, a page needs -o */
    bool all;               /* no row or cell is cut, however large the page grows */
    tl_render_settings render;
} tl_html_settings;

bool tl_html(tl_words files, const tl_html_settings *settings, tl_error *error);

#endif
