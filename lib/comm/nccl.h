/* The whole job of tl-nccl: read the traces of many ranks, match them, and write the sheets. */
#ifndef TL_COMM_NCCL_H
#define TL_COMM_NCCL_H

#include "account/load.h"
#include "comm/job.h"

/* In the order of a workbook. */
extern const tl_sheet_def *const tl_comm_sheets[];

#define TL_USUAL_METRICS "mean,median,min,max"

typedef struct {
    tl_filter_settings filter;
    tl_words sheets;  /* by name; none for the usual ones */
    tl_words metrics; /* names, or lists of them with commas; none for the usual ones */
    bool summary, no_answer, heatmap, align_clocks, recorded_clocks, by_place, own_args;
    int64_t top;           /* negative for all rows */
    int64_t gpus_per_node; /* negative to take it from the traces */
    int64_t world_size;    /* 0 to take it from the traces */
    tl_account_settings account;
} tl_nccl_settings;

/* `files` may hold folders and patterns. */
bool tl_nccl(tl_words files, const tl_nccl_settings *settings, tl_error *error);

/* Matches a job, which it frees, and writes the answer and the summaries as one source. Of the
 * facts it writes only the job's own warnings. `straggler` gets a rank's number, if there is one.
 */
bool tl_write_job_summaries(tl_job *job, tl_output *output, uint32_t *straggler, tl_error *error);

#endif
