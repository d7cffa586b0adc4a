/* The ranks that send and receive, as the stages of pipelines. */
#ifndef TL_COMM_STAGES_H
#define TL_COMM_STAGES_H

#include "comm/offsets.h"
#include "comm/transfer.h"

/* The holder frees it. */
typedef struct {
    tl_indices ranks;
    tl_offset_link *links;       /* the ranks that transfers join are one set */
    double wait_ns, duration_ns; /* of the paired kernels */
} tl_stages;

tl_stages tl_stages_of(const tl_job *job, const tl_transfers *transfers);
void tl_stages_free(tl_stages *stages);

/* A number that the stages of one pipeline share. */
static inline uint32_t tl_pipeline_of(const tl_stages *stages, uint32_t rank) {
    return tl_offsets_head(stages->links, rank, &(double){0});
}

/* Whether another member of a collective is in the pipeline of its first. */
bool tl_spans_stages(const tl_job *job, const tl_stages *stages, tl_span members);

/* The fraction of a step in which a rank does not compute; NaN if the trace cannot tell. */
static inline double tl_bubble_of(const tl_comm_rank *rank) {
    return 1 - tl_ratio(rank->compute_ns, rank->step_ns);
}

#endif
