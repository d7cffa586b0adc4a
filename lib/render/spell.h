/* Text and numbers spelled for a person to read. */
#ifndef TL_RENDER_SPELL_H
#define TL_RENDER_SPELL_H

#include "base/duration.h"
#include "table/legible.h"
#include "table/lookup.h"

/* Appends printable text as the content of an element of HTML or SVG; not of an attribute. Text of
 * more than `longest` characters is cut, and ends with an ellipsis. */
void tl_put_markup_text(tl_buffer *buffer, tl_text text, size_t longest);

enum { TL_MOST_DECIMALS = 3 };

/* How the numbers of one column look, so that they line up. */
typedef struct {
    bool numeric;      /* it holds numbers and nothing else */
    bool identifier;   /* they name things, so they are neither grouped nor rounded */
    int decimals;      /* up to TL_MOST_DECIMALS */
    double full_share; /* if they are shares, the whole: 100 or 1. Else 0 */
} tl_number_style;

tl_number_style tl_number_style_of(const tl_sheet *sheet, uint32_t column);

/* Whether the style's decimals would show a number as zero, or it is too long to read. */
bool tl_needs_exponent(const tl_number_style *style, double value);

/* Appends a number in the column's style, or any other cell as printable text. */
void tl_put_styled(tl_buffer *buffer, tl_cell cell, const tl_number_style *style);

#endif
