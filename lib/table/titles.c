#include "table/titles.h"

/* The first row whose pattern fits applies. */
static const struct {
    const char *title;
    tl_meaning meaning;
} known[] = {
    {TL_SHARE_COLUMN, {TL_IS_SHARE, TL_VALUE, TL_PERCENT}},
    {TL_RUNNING_SHARE_COLUMN, {TL_IS_RUNNING_SHARE, TL_VALUE, TL_PERCENT}},
};

void tl_describe_by_titles(tl_sheet *sheet) {
    TL_EACH(column, sheet->columns)
        for (size_t i = 0; i < TL_COUNT_OF(known) && !column->described; i++)
            if (tl_text_matches(column->title, known[i].title))
                tl_sheet_describe(sheet, column->title, known[i].meaning);
}
