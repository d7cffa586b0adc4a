/* What the sheets of the collective report share. The `make` of each takes a tl_comm_report. */
#ifndef TL_COMM_SHEETS_H
#define TL_COMM_SHEETS_H

#include "comm/fields.h"
#include "comm/match.h"
#include "comm/metric.h"
#include "table/writer.h"

/* A matched job on its way into sheets. */
typedef struct {
    tl_job job;
    tl_matching matching;
    tl_metrics metrics; /* ends with zeros */
    tl_writer writer;
    const tl_comm_rank *straggler; /* once the answer has named one */
} tl_comm_report;

/* The features of the writer. */
enum { TL_WITH_ANSWER = 1 << 0, TL_WITH_DETAILS = 1 << 1, TL_WITH_HEATMAP = 1 << 2 };

/* Moves the job's warnings to the output. */
void tl_flush_job_warnings(tl_comm_report *report);

/* These write a sheet a batch at a time, with the report's metrics and its job's features, and
 * return NULL, as a `make` that has done so does. The first has a row for each item. */
tl_sheet *tl_write_items(tl_comm_report *report, const tl_sheet_def *def, tl_items items);

/* Frees the groups. */
tl_sheet *tl_write_groups(tl_comm_report *report, const tl_sheet_def *def, tl_items items,
                          tl_groups rows);

/* Groups the items by the keys; the group with the greatest sum of `weight` comes first. */
tl_sheet *tl_write_summary(tl_comm_report *report, const tl_sheet_def *def, tl_items items,
                           tl_getter *weight);

extern const tl_sheet_def tl_comm_answer_def, tl_stragglers_def, tl_clocks_def, tl_comm_kernels_def,
    tl_comm_kernel_summary_def, tl_synchronising_def, tl_synchronising_summary_def,
    tl_all_to_allv_def, tl_all_to_allv_summary_def, tl_heatmap_def, tl_transfers_def,
    tl_transfer_summary_def, tl_rooted_summary_def, tl_pipeline_def, tl_hlo_kernels_def,
    tl_hlo_groups_def, tl_hlo_slices_def, tl_hlo_instructions_def, tl_hlo_types_def;

#endif
