/* Which columns of a sheet matter most, and short titles for them. */
#ifndef TL_RENDER_VIEWS_H
#define TL_RENDER_VIEWS_H

#include "table/sheet.h"

/* Every column of a sheet, once. The holder releases `columns`. */
typedef struct {
    tl_indices columns;
    size_t chosen; /* this many come first by choice; all of them, for a sheet that is not known */
    size_t useful; /* and this many before those that repeat others or are seldom read */
} tl_view;

tl_view tl_view_of(const tl_sheet *sheet);

/* Appends the title with its long-winded parts abbreviated. */
void tl_put_short_title(tl_buffer *buffer, tl_text title);

#endif
