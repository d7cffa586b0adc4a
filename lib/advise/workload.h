/* What a trace shows of its model and its GPU. The texts last as long as the advice. */
#ifndef TL_ADVISE_WORKLOAD_H
#define TL_ADVISE_WORKLOAD_H

#include "advise/advice.h"

/* Absent texts cannot be inferred. */
typedef struct {
    tl_text model, architecture, scale, precision;
} tl_workload;

tl_workload tl_workload_of(tl_advice *advice);

/* The GPU of a trace: its roofline's, else its device's name, else "Unknown GPU". */
tl_text tl_platform_of(tl_advice *advice, const tl_trace *trace);

#endif
