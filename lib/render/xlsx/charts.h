/* The workbook's own charts: the GPU's time, the top ops and the roofline. They read the cells of
 * the worksheets, and lie beside the table of gpu_timeline, or else beside their own. */
#ifndef TL_RENDER_XLSX_CHARTS_H
#define TL_RENDER_XLSX_CHARTS_H

#include <xlsxwriter.h>

#include "table/book.h"

/* `worksheets` are those of the book's sheets, in order. The corners of the roof need cells too, so
 * they are appended to `source`, which the caller writes afterwards as the worksheet "source". */
void tl_xlsx_add_charts(lxw_workbook *workbook, const tl_book *book,
                        lxw_worksheet *const *worksheets, tl_sheet *source);

#endif
