/* The views of a book's timeline, read from its two sheets. A view of one source is a panel. */
#ifndef TL_RENDER_HTML_PANELS_H
#define TL_RENDER_HTML_PANELS_H

#include "table/lookup.h"
#include "timeline/bars.h"

typedef struct {
    size_t row;        /* of the views */
    tl_text label;     /* the rank or the run; empty if there is only one */
    uint32_t fix;      /* a row of the findings, if it is simulated; else TL_NONE */
    int64_t origin_ns; /* corrected, where the book knows the rank's clock */
    tl_bars bars;      /* an item is a row of the bars, and a finding's bit its row */
} tl_panel;

/* The holder frees it. */
typedef struct {
    const tl_sheet *views, *bars;
    TL_VECTOR(tl_panel) panels;
    size_t source_count, shown_count; /* of the sources, and of those that have panels */
    bool has_clocks;
    tl_arena arena;
} tl_panels;

/* Of a large job it takes the first ranks and the straggler, and one view of each fix. */
tl_panels tl_panels_of(const tl_book *book);
void tl_panels_free(tl_panels *all);

/* A time in nanoseconds, within the limit of times; 0 if there is none. */
int64_t tl_ns_of(const tl_sheet *sheet, size_t row, tl_role role);

#endif
