/* The overview that a workbook opens on: the step, the findings, and a link to each sheet. */
#ifndef TL_RENDER_XLSX_FRONT_H
#define TL_RENDER_XLSX_FRONT_H

#include "render/xlsx/charts.h"

/* The book must have a summary. `worksheets` holds the first of each sheet, and `order` the places
 * of the sheets as they were written. Returns where further charts go. */
tl_chart_place tl_write_overview(tl_workbook *filling, lxw_worksheet *worksheet,
                                 const tl_book *book, lxw_worksheet *const *worksheets,
                                 const uint32_t *order, const tl_sheet *source);

#endif
