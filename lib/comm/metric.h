/* The statistics that the user can ask of the summaries of collectives. */
#ifndef TL_COMM_METRIC_H
#define TL_COMM_METRIC_H

#include "table/summary.h"

typedef struct {
    const char *name;
    tl_aggregate how;
    tl_cell (*finish)(const tl_doubles *values); /* for TL_CUSTOM */
} tl_metric;

typedef TL_VECTOR(tl_metric) tl_metrics;

/* Appends those of a list such as "mean,max". The caller releases them either way. */
bool tl_metrics_add(tl_metrics *metrics, const char *list, tl_error *error);

#endif
