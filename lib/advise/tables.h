/* What the long forms of the advice show beside the findings. Texts last as long as the advice. */
#ifndef TL_ADVISE_TABLES_H
#define TL_ADVISE_TABLES_H

#include "advise/advice.h"

/* A finding's data, in the columns that the Agent has for its tier. Lines within a cell are split
 * by newlines. The caller frees the sheet. */
tl_sheet *tl_finding_table(tl_advice *advice, const tl_finding *finding);

/* A kind of compute work, in one step. */
typedef struct {
    tl_text name;
    int64_t time_ns, row_count;
    double impact; /* of the compute finding that has it as its subject; or NaN */
} tl_kind_total;

typedef TL_VECTOR(tl_kind_total) tl_kind_totals;

/* The largest first. The caller releases the list. */
tl_kind_totals tl_kind_totals_of(const tl_advice *advice);

/* workload.c. Absent texts cannot be inferred. */
typedef struct {
    tl_text model, architecture, scale, precision;
} tl_workload;

tl_workload tl_workload_of(tl_advice *advice);

/* The GPU of the first trace or the second: its roofline's, else its name, else "Unknown GPU". */
tl_text tl_platform_of(const tl_advice *advice, bool of_second);

#endif
