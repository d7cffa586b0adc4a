/* The charts, and which sheets each needs. */
#ifndef TL_RENDER_CHART_CHART_H
#define TL_RENDER_CHART_CHART_H

#include "render/chart/plot.h"
#include "table/lookup.h"

/* Draws into an empty plot. False if the book has nothing for this chart. */
typedef bool tl_chart_function(const tl_book *book, tl_plot *plot);

typedef struct {
    const char *name; /* of its file, and of its place on the page */
    const char *title;
    tl_chart_function *draw;
    bool narrow;    /* two of these share a line of a wide page */
    bool in_budget; /* a page that has the budget leaves it out */
    bool leads;     /* it comes before the timeline */
} tl_chart;

/* In the order of the page. It ends with a row of zeros. */
extern const tl_chart tl_charts[];

tl_chart_function tl_draw_breakdown, tl_draw_categories, tl_draw_ops, tl_draw_roofline,
    tl_draw_flame, tl_draw_steps, tl_draw_phases, tl_draw_skew, tl_draw_traffic, tl_draw_waterfall;

/* Writes FOLDER/NAME.svg for each chart that the book has the sheets for. */
bool tl_charts_write(const tl_book *book, const char *folder, tl_error *error);

#endif
