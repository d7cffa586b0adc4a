/* Fills a job, one source at a time. Several sources of one rank are its profiling cycles, and may
 * not overlap in time. The job keeps no pointer into what it is given. */
#ifndef TL_COMM_LOAD_H
#define TL_COMM_LOAD_H

#include "account/load.h"
#include "comm/job.h"
#include "table/book.h"

bool tl_job_add(tl_job *job, tl_account *account, tl_error *error);

/* The same from the sheets of one source. Sheets that hold no digest are an error. */
bool tl_job_add_sheets(tl_job *job, const tl_book *source, tl_error *error);

/* Adds each source of the files, which may be traces, streams or digests. */
bool tl_load_job(tl_job *job, tl_words files, tl_load_settings load,
                 const tl_account_settings *account, tl_error *error);

#endif
