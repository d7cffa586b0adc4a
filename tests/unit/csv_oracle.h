/* Holds the quick way of splitting a row of CSV against libcsv's. */
#ifndef TL_TESTS_CSV_ORACLE_H
#define TL_TESTS_CSV_ORACLE_H

#include "formats/rocprof_csv/row.h"
#include "stream/tags.h"

static inline bool splits_agree(tl_text line, char separator, bool *is_plain) {
    tl_csv_row fast;
    tl_csv_row strict;
    tl_csv_row_open(&fast);
    tl_csv_row_open(&strict);
    fast.separator = strict.separator = separator;
    *is_plain = tl_csv_split_plainly(&fast, line);
    bool agree = !*is_plain ||
                 (tl_csv_split_strictly(&strict, line) && fast.cells.count == strict.cells.count);
    for (size_t i = 0; *is_plain && agree && i < fast.cells.count; i++) {
        tl_csv_cell cell = fast.cells.items[i];
        agree =
            tl_text_equal(cell.text, strict.cells.items[i].text) &&
            (cell.number == TL_MISSING || cell.number == tl_value_integer(cell.text, TL_MISSING));
    }
    tl_csv_row_close(&fast);
    tl_csv_row_close(&strict);
    return agree;
}

#endif
