/* The reports that are compared. The runs of the baseline come first, and then the variants. */
#ifndef TL_COMPARE_REPORT_H
#define TL_COMPARE_REPORT_H

#include "report/layout.h"

typedef struct {
    const char *file;
    const char *tag; /* what columns and sentences call it */
    int64_t steps;   /* from --steps; else 0 */
    tl_book book;
} tl_saved_report;

/* All zeros is an empty list. */
typedef struct {
    tl_saved_report *items;
    size_t count, baseline_count;
    tl_arena arena;
} tl_saved_reports;

/* Reads each file as one report, making it first where the file is a trace. `names` and `steps`
 * are empty, or have a word for each file. The caller frees the reports either way. */
bool tl_saved_reports_read(tl_saved_reports *reports, tl_words files, tl_words names,
                           tl_words steps, const tl_report_settings *settings,
                           const tl_layout *const *layouts, tl_error *error);

void tl_saved_reports_free(tl_saved_reports *reports);

static inline tl_text tl_saved_text(const tl_sheet *sheet, size_t row, uint32_t column) {
    return tl_text_trim(tl_cell_text(tl_sheet_get(sheet, row, column)));
}

/* A cell that should hold a number. It is empty, with a failure, if it holds anything else. */
tl_cell tl_saved_number(const tl_saved_report *report, const tl_sheet *sheet, size_t row,
                        uint32_t column, tl_error *error);

#endif
