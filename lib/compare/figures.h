/* Where each run's time went, read from the sheets of its report, on a basis that all the reports
 * can give. A report of several GPUs or ranks gives the mean over them. */
#ifndef TL_COMPARE_FIGURES_H
#define TL_COMPARE_FIGURES_H

#include "compare/report.h"
#include "diff/change.h"

typedef struct {
    tl_run_totals steady; /* from step_times; empty if there is no such sheet */
    tl_run_totals window; /* that of gpu_timeline, over the steps if every report states them */
    bool is_selection;
} tl_report_figures;

typedef struct {
    tl_report_figures *items; /* by report */
    size_t count;
    tl_report_figures baseline; /* the mean of the baseline's runs */
    bool is_steady;             /* all have step_times, and all have steps or none has */
    /* A report that does not state its steps, and one that has several; or NULL. */
    const tl_saved_report *stepless, *stepped;
} tl_figures;

/* The caller frees the figures either way. */
bool tl_read_figures(tl_figures *figures, const tl_saved_reports *reports, tl_error *error);
void tl_figures_free(tl_figures *figures);

static inline const tl_run_totals *tl_totals_on(const tl_report_figures *figures, bool steady) {
    return steady ? &figures->steady : &figures->window;
}

/* From the baseline to a variant. The caller frees it. */
tl_run_change tl_change_to(const tl_figures *figures, const tl_saved_reports *reports,
                           size_t variant);

#endif
