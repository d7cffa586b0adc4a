/* A book as an Excel workbook: a worksheet for each sheet, and a last one on the source. */
#ifndef TL_RENDER_XLSX_XLSX_H
#define TL_RENDER_XLSX_XLSX_H

#include "stream/book.h"

typedef struct {
    bool plain; /* only the cells: no formats, charts or source */
} tl_xlsx_settings;

/* `path` is as for tl_output_open(). */
bool tl_xlsx_write(const tl_book *book, const tl_xlsx_settings *settings, const char *path,
                   tl_error *error);

#endif
