/* tl-report's job: every stage from a trace to a report and its summary, in one process. */
#ifndef TL_PERF_REPORT_H
#define TL_PERF_REPORT_H

#include "perf/job.h"

/* Fills in the defaults that depend on the traces: the output, the captures and the layouts. */
bool tl_report_job_settle(tl_report_job *job, tl_words traces, tl_error *error);

bool tl_report_job_run(tl_report_job *job, tl_words traces, tl_error *error);
void tl_report_job_free(tl_report_job *job);

#endif
