/* The sheets that the rocprof and Genesis layouts share: kernels by name, with all GPUs pooled. */
#ifndef TL_TRACELENS_ROCPROF_KERNELS_H
#define TL_TRACELENS_ROCPROF_KERNELS_H

#include "tracelens/rocprof/events.h"

#define TL_KERNEL_TOTAL_COLUMN "Total Kernel Time (ms)"

typedef struct {
    bool no_summary;
    int64_t top_details; /* -1 for all */
} tl_kernel_settings;

extern const tl_kernel_settings tl_kernel_defaults;

/* What the sheets of one report are made from. */
typedef struct {
    tl_report *report;
    tl_classifier classifier;
    tl_indices nodes; /* the kernels, by uid */
    tl_id *names;     /* by node: the label of the shortest name that the file has */
    tl_map handles;   /* by agent, to a label */
} tl_kernel_table;

void tl_kernel_table_open(tl_kernel_table *table, tl_report *report, tl_classifier classifier);
void tl_kernel_table_close(tl_kernel_table *table);

/* gpu_timeline from the profiler's start to its end, or over the GPU events if those are unknown.
 */
void tl_add_whole_timeline(const tl_kernel_table *table);

/* gpu_timeline from these times. */
void tl_add_timeline_of(tl_report *report, int64_t total_ns, int64_t kernel_ns, int64_t memory_ns,
                        int64_t busy_ns);

/* From the first start to the last end of intervals that have been merged. */
int64_t tl_merged_span_ns(const tl_intervals *merged);

/* The caller frees it. */
tl_sheet *tl_kernel_summary(tl_kernel_table *table);

/* Gives `add` the sheets after gpu_timeline that are wanted. */
void tl_add_kernel_sheets(tl_kernel_table *table, const tl_kernel_settings *settings,
                          void (*add)(tl_report *report, tl_sheet *sheet));

#endif
