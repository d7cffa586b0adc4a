/* Where a run's time went, read from the sheets of its report. A report of several GPUs or ranks
 * gives the mean over them. */
#ifndef TL_COMPARE_FIGURES_H
#define TL_COMPARE_FIGURES_H

#include "compare/report.h"
#include "diff/totals.h"

typedef struct {
    tl_run_totals totals;
    bool has_total;
    bool rescaled; /* its kernel times were 1000 times too large, as TraceLens's for rocprof are */
} tl_report_figures;

/* The figures borrow the report's tag. The caller frees their totals either way. */
bool tl_read_figures(tl_report_figures *figures, const tl_saved_report *report, tl_error *error);

#endif
