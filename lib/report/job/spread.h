/* How the ranks of a job differ. */
#ifndef TL_REPORT_JOB_SPREAD_H
#define TL_REPORT_JOB_SPREAD_H

#include "table/field.h"

/* Times of a step, each under a name. All zeros is an empty one. */
typedef struct {
    tl_strings names;
    TL_VECTOR(struct tl_spread_sample) samples;
} tl_spread;

/* The rank of a row; 0 if it has none. */
uint32_t tl_rank_of_row(const tl_sheet *sheet, size_t row);

/* From the sheet summary_by_work of one source, which may be NULL. */
void tl_spread_add_work(tl_spread *spread, const tl_sheet *work, uint32_t rank);

/* The figures of the sheet summary, and then the kinds of work. */
tl_sheet *tl_spread_sheet(tl_spread *spread, const tl_sheet *summary);

void tl_spread_free(tl_spread *spread);

/* Leaves one row for each GPU in the sheet summary, which has one for each profiling cycle. */
void tl_join_cycles(tl_sheet *summary);

extern const tl_sheet_def tl_spread_def;

#endif
