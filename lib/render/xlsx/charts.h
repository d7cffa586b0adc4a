/* The workbook's own charts: the GPU's time, the top ops and the roofline. They read the cells of
 * the worksheets. */
#ifndef TL_RENDER_XLSX_CHARTS_H
#define TL_RENDER_XLSX_CHARTS_H

#include "render/overview.h"
#include "render/xlsx/worksheet.h"

extern const lxw_color_t tl_part_colours[TL_PART_COUNT];

/* The cell below which the next chart goes. */
typedef struct {
    lxw_worksheet *worksheet;
    lxw_row_t row;
    lxw_col_t column;
} tl_chart_place;

lxw_chart *tl_new_chart(lxw_workbook *workbook, uint8_t type, const char *title);

/* A series over `count` rows of a worksheet, from the one after `first`. `x` may be TL_NONE. */
lxw_chart_series *tl_add_series(lxw_chart *chart, const char *worksheet, size_t first, size_t count,
                                uint32_t x, uint32_t y);

/* For a bar chart of one series, which reads from the top down. */
void tl_style_bars(lxw_chart *chart, lxw_chart_series *series);

/* Moves the place below it. The height is in pixels. */
void tl_place_chart(tl_chart_place *place, lxw_chart *chart, uint32_t height);

/* Adds the top ops and the roofline. If the place has no worksheet, they go on gpu_timeline, below
 * a chart of that. `worksheets` holds the first of each sheet. The roofline's corners are added to
 * `source`, which must become the worksheet "source". */
void tl_xlsx_add_charts(tl_workbook *filling, const tl_book *book, lxw_worksheet *const *worksheets,
                        tl_sheet *source, tl_chart_place place);

#endif
