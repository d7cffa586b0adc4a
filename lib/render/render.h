/* What every renderer does before and after its own work: read a book, keep the sheets that were
 * asked for, and hand the book on. */
#ifndef TL_RENDER_RENDER_H
#define TL_RENDER_RENDER_H

#include "report/layout.h"

/* The options of every renderer. */
typedef struct {
    tl_words sheets; /* if there are any, only these stay, in this order */
    bool pass;
    tl_filter_settings filter;
    const tl_layout *const *layouts; /* to make of a trace; as for tl_read_book() */
    tl_book *book;                   /* one at hand, in place of the files; or NULL */
} tl_render_settings;

/* --pass, which fills a tl_render_settings. */
extern const tl_option tl_pass_options[];

/* One form of result. It borrows all that it points to. */
typedef struct {
    /* Opens and closes the result. `path` is as for tl_output_open(). */
    bool (*write)(const tl_book *book, const void *context, const char *path, tl_error *error);
    const void *context;
    bool only_to_folder;           /* it leaves standard output alone, even without -o */
    bool for_sharing;              /* paths are cut from frames (render/frames.h) */
    const char *example_file;      /* if it is unfit for a terminal, a name to suggest; else NULL */
    const char *const *own_sheets; /* of no use to another, so --pass leaves them out; or NULL */
} tl_renderer;

bool tl_render(tl_words files, const tl_render_settings *settings, const tl_renderer *renderer,
               tl_error *error);

#endif
