/* The pipeline that gives the same result as tl-report, for a user to take apart. */
#ifndef TL_PERF_PIPELINE_H
#define TL_PERF_PIPELINE_H

#include "perf/job.h"

/* Prints it as one line for a shell. The job must be settled. */
bool tl_print_pipeline(tl_report_job *job, tl_words traces, tl_error *error);

#endif
