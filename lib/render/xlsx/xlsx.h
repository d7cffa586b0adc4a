/* A book as an Excel workbook: an overview if it has a summary, a worksheet for each sheet, and a
 * last one on the source. */
#ifndef TL_RENDER_XLSX_XLSX_H
#define TL_RENDER_XLSX_XLSX_H

#include "render/render.h"

typedef struct {
    bool plain; /* only the cells: no formats, charts or source */
    tl_render_settings render;
} tl_xlsx_settings;

bool tl_xlsx(tl_words files, const tl_xlsx_settings *settings, tl_error *error);

#endif
