/* What the long forms of the advice show beyond the findings themselves. */
#ifndef TL_ADVISE_DETAILS_H
#define TL_ADVISE_DETAILS_H

#include "advise/advice.h"

/* The data of a compute finding, or of a fusion finding in one of the traces (0 or 1). Lines within
 * a cell are split by newlines. The caller frees the sheet. */
tl_sheet *tl_compute_table(tl_advice *advice, const tl_finding *finding);
tl_sheet *tl_fusion_table(tl_advice *advice, const tl_finding *finding, size_t side);

/* What the trace shows of the model. Absent texts cannot be inferred. */
typedef struct {
    tl_text model, architecture, scale, precision;
} tl_workload;

tl_workload tl_workload_of(tl_advice *advice);

/* The GPU of a trace: its roofline's, else its device's name, else "Unknown GPU". */
tl_text tl_platform_of(tl_advice *advice, const tl_trace *trace);

/* The category with the most time in the first or the second trace; NULL if there is none. */
const tl_category *tl_heaviest_category(const tl_advice *advice, bool of_second);

#endif
