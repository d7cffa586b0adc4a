#include "render/spell.h"

#include "base/utf8.h"

static const tl_meaning *const identifiers =
    TL_MEANINGS({TL_IS_ID}, {TL_IS_UID}, {TL_IS_STEP}, {TL_IS_SOURCE}, {TL_IS_RANK}, {TL_IS_SENDER},
                {TL_IS_RECEIVER}, {TL_IS_DEVICE}, {TL_IS_STREAM}, {TL_IS_PARAMETER});

/* The spread of a share is no part of a whole, so it gets no bar. */
static const tl_meaning *const shares =
    TL_MEANINGS({TL_IS_SHARE}, {TL_IS_ROOFLINE_SHARE, TL_MEAN}, {.unit = TL_PERCENT});

void tl_put_markup_text(tl_buffer *buffer, tl_text text, size_t longest) {
    tl_text kept = tl_text_characters(text, longest);
    const char *run = kept.data;
    const char *end = tl_text_end(kept);
    for (const char *at = run; at < end; at++) {
        const char *entity = *at == '<'   ? "&lt;"
                             : *at == '>' ? "&gt;"
                             : *at == '&' ? "&amp;"
                                          : NULL;
        if (entity) {
            tl_put_legible(buffer, tl_text_between(run, at), TL_KEEP_PRINTABLE);
            tl_put_string(buffer, entity);
            run = at + 1;
        }
    }
    tl_put_legible(buffer, tl_text_between(run, end), TL_KEEP_PRINTABLE);
    tl_put_string(buffer, kept.size < text.size ? "…" : "");
}

tl_number_style tl_number_style_of(const tl_sheet *sheet, uint32_t column) {
    if (tl_sheet_column_type(sheet, column) != TL_COLUMN_NUMBER)
        return (tl_number_style){0};
    tl_meaning meaning = sheet->columns.items[column].meaning;
    meaning.compared = false;
    tl_number_style style = {true, tl_meaning_fits_any(meaning, identifiers)};
    bool is_share = tl_meaning_fits_any(meaning, shares);
    bool percentage = meaning.unit == TL_PERCENT && is_share;
    if (is_share && meaning.role != TL_IS_RUNNING_SHARE)
        style.full_share = percentage ? 100 : 1;
    double greatest = 0;
    bool whole = true;
    TL_EACH(cell, sheet->columns.items[column].cells) {
        double value = cell->kind == TL_CELL_EMPTY ? 0 : fabs(tl_cell_number(*cell));
        greatest = fmax(greatest, value);
        whole &= value == floor(value);
    }
    style.decimals = percentage ? 2 : whole ? 0 : greatest >= 1000 ? 1 : greatest >= 10 ? 2 : 3;
    return style;
}

bool tl_needs_exponent(const tl_number_style *style, double value) {
    static const double least_shown[TL_MOST_DECIMALS + 1] = {0.5, 0.05, 0.005, 0.0005};
    return fabs(value) >= TL_LONGEST_PLAIN_NUMBER ||
           (value != 0 && fabs(value) < least_shown[style->decimals] && style->full_share == 0);
}

void tl_put_styled(tl_buffer *buffer, tl_cell cell, const tl_number_style *style) {
    double value = tl_cell_number(cell);
    if (tl_cell_is_text(cell))
        tl_put_legible(buffer, tl_cell_text(cell), TL_KEEP_PRINTABLE);
    else if (!tl_cell_is_number(cell) || !style->numeric || style->identifier)
        tl_put_cell(buffer, cell);
    else if (tl_needs_exponent(style, value))
        tl_put_format(buffer, fabs(value) < 1 ? "%.2g" : "%.4g", value);
    else
        tl_put_grouped(buffer, value, style->decimals);
}
