/* What the sheets of the collective report share. Each is a function that writes itself. */
#ifndef TL_COMM_SHEETS_H
#define TL_COMM_SHEETS_H

#include "comm/fields.h"
#include "comm/transfer.h"

/* A statistic that the user can ask of the summaries. */
typedef struct {
    const char *name;
    tl_aggregate how;
    tl_cell (*finish)(const tl_doubles *values); /* for TL_CUSTOM */
} tl_metric;

/* NULL if there is none of that name. */
const tl_metric *tl_metric_named(tl_text name);

/* A matched job on its way into sheets. */
typedef struct {
    tl_job job;
    tl_matching matching;
    tl_clock *clocks;
    bool clocks_corrected;
    tl_transfers transfers;
    TL_VECTOR(tl_metric) metrics;
    int64_t top; /* the most rows of a sheet; negative for no limit */
    tl_output *output;
    tl_error *error;
} tl_comm_report;

typedef TL_VECTOR(tl_column) tl_columns;

/* Appends a list of columns, without the row of zeros that ends it. */
void tl_columns_add(tl_columns *columns, const tl_column *more);

/* Groups of one item each. With NULL for `items` they are 0, 1, ... count - 1. */
tl_groups tl_row_for_each(const uint32_t *items, size_t count);

/* Writes a row for each group, a batch at a time, so that no sheet is ever whole in memory, and
 * frees the groups. A TL_STATS column stands for one column for each of the report's metrics. */
void tl_write_rows(tl_comm_report *report, const char *name, const tl_column *columns,
                   tl_fields fields, tl_groups rows);

typedef void tl_comm_sheet(tl_comm_report *report, const char *name);

tl_comm_sheet tl_write_answer, tl_write_stragglers, tl_write_clocks;
tl_comm_sheet tl_write_kernels, tl_write_kernel_summary;
tl_comm_sheet tl_write_synchronising, tl_write_synchronising_summary;
tl_comm_sheet tl_write_all_to_allv, tl_write_all_to_allv_summary, tl_write_heatmap;
tl_comm_sheet tl_write_transfers, tl_write_transfer_summary;
tl_comm_sheet tl_write_hlo_kernels, tl_write_hlo_groups, tl_write_hlo_slices;
tl_comm_sheet tl_write_hlo_instructions, tl_write_hlo_types;

#endif
