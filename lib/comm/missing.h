/* Warnings about what a job's traces lack: whole ranks, or some of a rank's collectives. */
#ifndef TL_COMM_MISSING_H
#define TL_COMM_MISSING_H

#include "comm/job.h"

/* Warns of ranks that the world size or a process group calls for, and that have no trace. */
void tl_warn_of_missing_ranks(tl_job *job);

/* The kernels that members of process groups lack. All zeros is none. */
typedef struct {
    int64_t kernel_count;
    size_t member_count;
    tl_buffer detail;
} tl_shortfall;

/* Adds the members of one group that have fewer kernels than it has collectives. `kernels` are
 * the group's, by rank. */
void tl_note_shortfall(const tl_job *job, tl_span kernels, uint32_t collective_count,
                       tl_shortfall *shortfall);

/* Warns if there is a shortfall, and frees it. */
void tl_warn_of_shortfall(tl_job *job, tl_shortfall *shortfall);

#endif
