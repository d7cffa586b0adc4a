/* A sheet as an aligned table. */
#ifndef TL_RENDER_TERMINAL_TABLE_H
#define TL_RENDER_TERMINAL_TABLE_H

#include "render/terminal/screen.h"
#include "table/sheet.h"

/* Prints the sheet's name, its first `rows` rows, and what was left out. The table has the columns
 * that matter most and fit the screen; or, if `whole`, all of them, uncut. */
bool tl_show_table(tl_screen *screen, const tl_sheet *sheet, size_t rows, bool whole,
                   tl_error *error);

#endif
