/* A chart while it is drawn: elements of SVG, whose classes chart.css explains.
 *
 * An x is a percentage of the plot's width and a y is in pixels. So a chart fills a page of any
 * width while its text keeps its size. */
#ifndef TL_RENDER_CHART_PLOT_H
#define TL_RENDER_CHART_PLOT_H

#include "base/arena.h"
#include "base/buffer.h"

typedef struct {
    const char *style;
    tl_text label;
} tl_legend_entry;

/* All zeros is an empty plot. The holder frees it. */
typedef struct {
    tl_buffer body;
    double height;
    int left_margin, right_margin; /* in pixels: room for labels beyond 0% and 100% */
    tl_buffer note;                /* plain text that says how to read the chart */
    TL_VECTOR(tl_legend_entry) legend;
    tl_buffer text; /* plain text for the next label, or the next mark's tip; drawing empties it */
    tl_arena arena;
} tl_plot;

void tl_plot_free(tl_plot *plot);

typedef struct {
    double x, y, width, height;
} tl_box;

typedef enum {
    TL_ANCHOR_START,
    TL_ANCHOR_MIDDLE,
    TL_ANCHOR_END,
    TL_ANCHOR_BEFORE, /* it ends a little before the point */
    TL_ANCHOR_AFTER,
} tl_anchor;

/* `y` is the baseline. */
void tl_plot_label(tl_plot *plot, double x, double y, tl_anchor anchor, const char *style);

/* A label at the left that is cut off at the plot's right edge. */
void tl_plot_heading(tl_plot *plot, double y);

void tl_plot_line(tl_plot *plot, tl_box span, const char *style);

/* These have a tip, and the keyboard can reach them, if the plot has text. */
void tl_plot_box(tl_plot *plot, tl_box box, const char *style);
void tl_plot_dot(tl_plot *plot, double x, double y, double radius, const char *style);

/* For elements of one's own: appends ` x="..." y="..." width="..." height="..."`, and a tip. */
void tl_plot_put_box(tl_plot *plot, tl_box box);
void tl_plot_put_tip(tl_plot *plot);

void tl_plot_legend(tl_plot *plot, const char *style, tl_text label);

/* If some were left out, adds to the note " The top 10 of 25 ops.", with `which` for "top" and
 * `unit` for " ops". */
void tl_plot_note_cut(tl_plot *plot, const char *which, size_t most, size_t count,
                      const char *unit);

/* A step of 1, 2 or 5 times a power of ten, of which `span` holds at most five. */
double tl_tick_step(double span);

/* Appends "12.3 ms (45.6%)". */
void tl_put_time_and_share(tl_buffer *buffer, double time_us, double total_us);

/* The classes of the parts of the GPU's time (render/overview.h), and of other series. */
enum { TL_SERIES_STYLES = 7 };
extern const char *const tl_part_styles[], *const tl_series_styles[TL_SERIES_STYLES];

#endif
