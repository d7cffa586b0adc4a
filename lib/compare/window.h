/* The figures that any report holds, TraceLens's too: those of the window of gpu_timeline, with
 * kinds of work that come from the names of its ops and kernels. */
#ifndef TL_COMPARE_WINDOW_H
#define TL_COMPARE_WINDOW_H

#include "account/totals.h"
#include "compare/report.h"

/* Whether the report lists the kernels of all its ops, or has no ops. */
bool tl_lists_kernels(const tl_saved_report *report);

/* Those lists tell most, but two reports agree only if both are read with them, or neither. */
bool tl_read_window(tl_run_totals *totals, const tl_saved_report *report, bool with_lists,
                    tl_error *error);

#endif
