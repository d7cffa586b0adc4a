/* Sheets as worksheets, within Excel's limits. */
#ifndef TL_RENDER_XLSX_WORKSHEET_H
#define TL_RENDER_XLSX_WORKSHEET_H

#include <xlsxwriter.h>

#include "base/namer.h"
#include "render/spell.h"
#include "stream/fact.h"

/* A workbook that is being filled. libxlsxwriter owns the formats and the worksheets. */
typedef struct {
    lxw_workbook *workbook;
    const tl_facts *facts;
    bool plain;        /* nothing is formatted, and the formats are NULL */
    bool has_overview; /* then the columns that matter most come first: see render/views.h */
    lxw_format *text_title, *number_title, *wrapped, *exponent, *fixed[TL_MOST_DECIMALS + 1];
    tl_namer namer;
    tl_buffer text, escaped;
} tl_workbook;

/* Unless the workbook is plain, the name "source" is kept for the sheet added with `is_source`. */
void tl_workbook_begin(tl_workbook *book, lxw_workbook *workbook, const tl_facts *facts, bool plain,
                       bool has_overview);

/* Frees what is not libxlsxwriter's. */
void tl_workbook_end(tl_workbook *book);

/* `numbers` may be NULL. */
lxw_format *tl_new_format(tl_workbook *book, const char *numbers);
lxw_format *tl_title_format(tl_workbook *book);

/* As a string, whatever it looks like. */
void tl_write_text(tl_workbook *book, lxw_worksheet *worksheet, lxw_row_t row, lxw_col_t column,
                   tl_text text, lxw_format *format);

/* Adds a worksheet, or several if the sheet has too many rows or columns for one. Returns the
 * first, in which row r of the sheet is row r + 1. */
lxw_worksheet *tl_worksheet_add(tl_workbook *book, const tl_sheet *sheet, bool is_source);

/* Where in that a column of the sheet lies. */
lxw_col_t tl_worksheet_column(const tl_workbook *book, const tl_sheet *sheet, uint32_t column);

#endif
