/* A book for a person to read: as tables, as a summary, or as Markdown. */
#ifndef TL_RENDER_TERMINAL_SHOW_H
#define TL_RENDER_TERMINAL_SHOW_H

#include "render/render.h"

typedef struct {
    int64_t top; /* rows of each sheet; negative for what suits the form */
    bool all, summary, markdown;
    tl_render_settings render;
} tl_show_settings;

bool tl_show(tl_words files, const tl_show_settings *settings, tl_error *error);

#endif
