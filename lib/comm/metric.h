/* The statistics that the user can ask of the summaries of collectives. */
#ifndef TL_COMM_METRIC_H
#define TL_COMM_METRIC_H

#include "table/field.h"

typedef TL_VECTOR(tl_statistic) tl_metrics;

/* Appends those of a list such as "mean,max". The caller releases them either way. */
bool tl_metrics_add(tl_metrics *metrics, const char *list, tl_error *error);

#endif
