#include "table/lookup.h"

bool tl_meaning_fits(tl_meaning meaning, tl_meaning pattern) {
    return (!pattern.role || meaning.role == pattern.role) &&
           (!pattern.unit || meaning.unit == pattern.unit) &&
           meaning.compared == pattern.compared &&
           (pattern.how ? meaning.how == pattern.how || pattern.how == TL_STATS
                        : meaning.how <= TL_SUM);
}

bool tl_meaning_fits_any(tl_meaning meaning, const tl_meaning *patterns) {
    for (; patterns && !tl_ends_meanings(*patterns); patterns++)
        if (tl_meaning_fits(meaning, *patterns))
            return true;
    return false;
}

uint32_t tl_find_column(const tl_sheet *sheet, tl_meaning pattern) {
    for (uint32_t column = 0; sheet && column < sheet->columns.count; column++)
        if (tl_meaning_fits(sheet->columns.items[column].meaning, pattern))
            return column;
    return TL_NONE;
}

const tl_sheet *tl_sheet_with(const tl_book *book, const char *name, tl_role role) {
    const tl_sheet *sheet = tl_book_find(book, name);
    return TL_COLUMN(sheet, role) != TL_NONE && sheet->row_count ? sheet : NULL;
}
