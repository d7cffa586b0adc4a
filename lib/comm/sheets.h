/* What the sheets of the collective report share. Each is a function that writes itself. */
#ifndef TL_COMM_SHEETS_H
#define TL_COMM_SHEETS_H

#include "comm/fields.h"
#include "comm/metric.h"
#include "comm/transfer.h"

/* A matched job on its way into sheets. */
typedef struct {
    tl_job job;
    tl_matching matching;
    tl_clock *clocks;
    bool clocks_corrected;
    tl_transfers transfers;
    tl_metrics metrics;
    int64_t top; /* the most rows of a sheet; negative for no limit */
    tl_output *output;
    tl_error *error;
} tl_comm_report;

typedef TL_VECTOR(tl_column) tl_columns;

/* Groups of one item each. With NULL for `items` they are 0, 1, ... count - 1. */
tl_groups tl_row_for_each(const uint32_t *items, size_t count);

/* Writes a row for each group, a batch at a time, so that no sheet is ever whole in memory, and
 * frees the groups. A TL_STATS column stands for one column for each of the report's metrics. */
void tl_write_rows(tl_comm_report *report, const char *name, const tl_column *columns,
                   tl_fields fields, tl_groups rows);

/* The same for items grouped by the keys, the group with the greatest sum of `sort_field` first. */
void tl_write_summary(tl_comm_report *report, const char *name, const tl_column *columns,
                      tl_fields fields, const uint32_t *items, size_t count, int sort_field);

typedef void tl_comm_sheet(tl_comm_report *report, const char *name);

tl_comm_sheet tl_write_answer, tl_write_stragglers, tl_write_clocks;
tl_comm_sheet tl_write_kernels, tl_write_kernel_summary;
tl_comm_sheet tl_write_synchronising, tl_write_synchronising_summary;
tl_comm_sheet tl_write_all_to_allv, tl_write_all_to_allv_summary, tl_write_heatmap;
tl_comm_sheet tl_write_transfers, tl_write_transfer_summary;
tl_comm_sheet tl_write_hlo_kernels, tl_write_hlo_groups, tl_write_hlo_slices;
tl_comm_sheet tl_write_hlo_instructions, tl_write_hlo_types;

#endif
