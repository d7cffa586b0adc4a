/* The sheets of the standard report. */
#ifndef TL_REPORT_SHEETS_H
#define TL_REPORT_SHEETS_H

#include "report/op_sheet.h"

/* Adds those that are wanted, in order. */
void tl_report_add_standard_sheets(tl_report *report);

void tl_report_add_roofline_sheets(tl_report *report);
void tl_report_warn_of_failed_models(tl_report *report);

/* The writer's features. */
enum { TL_WITH_COLLECTIVES = 1 << 0, TL_WITH_COVERAGE = 1 << 1 };

/* The roofline's stands for one sheet of each family of models. */
extern const tl_sheet_def tl_timeline_sheet, tl_unified_sheet, tl_roofline_sheet, tl_coverage_sheet,
    tl_above_roofline_sheet;
extern const tl_sheet_def tl_kernel_sheet, tl_histogram_sheet, tl_short_kernel_sheet;
extern const tl_field tl_histogram_fields[], tl_time_part_fields[];

/* The first total_time of gpu_timeline. */
int64_t tl_report_total_ns(const tl_report *report);

/* Appends a row of gpu_timeline. A share of 1 is all the time. */
void tl_put_timeline_row(tl_sheet *sheet, const char *type, int64_t time_ns, double share);

/* Appends the rows of gpu_timeline for a budget. */
void tl_put_timeline_rows(tl_sheet *sheet, tl_budget budget);

/* Appends `count` rows of short_kernel_histogram for these durations. */
void tl_put_histogram_rows(tl_sheet *sheet, const tl_doubles *durations_us, size_t count);

#endif
