/* A book for a person to read: as tables, as a summary, or as Markdown. */
#ifndef TL_RENDER_TERMINAL_SHOW_H
#define TL_RENDER_TERMINAL_SHOW_H

#include "stream/book.h"

typedef struct {
    int64_t top; /* rows of each sheet; negative for what suits the form */
    bool all, summary, markdown;
} tl_show_settings;

/* `path` is as for tl_output_open(). */
bool tl_show(const tl_book *book, const tl_show_settings *settings, const char *path,
             tl_error *error);

#endif
