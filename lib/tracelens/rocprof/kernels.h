/* The sheets that the rocprof and Genesis layouts share: kernels by name, with all GPUs pooled. */
#ifndef TL_TRACELENS_ROCPROF_KERNELS_H
#define TL_TRACELENS_ROCPROF_KERNELS_H

#include "report/layout.h"
#include "tracelens/rocprof/records.h"

/* The features that these sheets need. */
enum { TL_WITH_KERNEL_SUMMARY = 1 << 0, TL_WITH_KERNEL_DETAILS = 1 << 1, TL_WITH_NOTES = 1 << 2 };

/* Their context. */
typedef struct {
    tl_event_table table;
    int64_t top_details; /* -1 for all */
    tl_map handles;      /* by agent, to a label */
} tl_rocprof_kernels;

/* Asks for what only kernel_details reads. */
void tl_rocprof_kernels_plan(tl_report_plan *plan);

/* Kernels come by uid, each under the shortest name that the file has for it. */
tl_rocprof_kernels tl_rocprof_kernels_read(tl_report *report, tl_classifier classifier);
void tl_rocprof_kernels_free(tl_rocprof_kernels *all);

extern const tl_sheet_def tl_rocprof_summary_sheet, tl_rocprof_category_sheet,
    tl_rocprof_details_sheet, tl_rocprof_short_sheet, tl_rocprof_histogram_sheet,
    tl_rocprof_top_sheet;

/* gpu_timeline from the profiler's start to its end, or over the GPU events if those are unknown.
 */
tl_sheet *tl_rocprof_timeline(const tl_sheet_def *def, void *context);

/* gpu_timeline from these times. */
tl_sheet *tl_rocprof_timeline_of(const tl_sheet_def *def, const tl_account *account,
                                 tl_interval window, int64_t total_ns);

/* The time in a window that the chosen events cover on a GPU: the mean over the GPUs. A memset
 * counts among the copies. */
enum { TL_KERNELS = 1 << 0, TL_COPIES = 1 << 1 };
int64_t tl_mean_busy_ns(const tl_account *account, tl_interval window, unsigned choice);

#endif
