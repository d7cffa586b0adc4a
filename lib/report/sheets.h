/* The sheets of the standard report. Each function adds those of its sheets that are wanted. */
#ifndef TL_REPORT_SHEETS_H
#define TL_REPORT_SHEETS_H

#include "report/op_sheet.h"

/* All of them, in order. */
void tl_report_add_standard_sheets(tl_report *report);

void tl_report_add_timeline(tl_report *report);
void tl_report_add_launcher_sheets(tl_report *report);
void tl_report_add_unified_sheets(tl_report *report);
void tl_report_add_roofline_sheets(tl_report *report);
void tl_report_add_kernel_sheets(tl_report *report);
void tl_report_add_coverage(tl_report *report);

/* Whether the op sheets have anything to say: the trace has both ops and GPU events. */
bool tl_report_has_ops(const tl_report *report);

/* The first total_time of gpu_timeline. */
int64_t tl_report_total_ns(tl_report *report);

/* The layout of unified_perf_summary, for analyses that build on its rows. */
extern const tl_op_sheet tl_unified_sheet;

/* Appends a row of gpu_timeline. A share of 1 is all the time. */
void tl_put_timeline_row(tl_sheet *sheet, const char *type, int64_t time_ns, double share);

/* Appends the rows of gpu_timeline for these times. `micro_idle` splits the idle row. */
void tl_put_timeline_rows(tl_sheet *sheet, tl_gpu_times times, bool micro_idle);

/* Adds a column: the times of column `of`, in percent of `whole_ns`. */
void tl_add_percent_column(tl_sheet *sheet, const char *title, const char *of, int64_t whole_ns);

/* Appends the rows of short_kernel_histogram for these durations in microseconds. */
void tl_put_histogram_rows(tl_sheet *sheet, const tl_doubles *durations_us, size_t bins);

#endif
