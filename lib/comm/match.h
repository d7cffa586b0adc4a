/* Finds which kernels of a job's ranks are one collective. */
#ifndef TL_COMM_MATCH_H
#define TL_COMM_MATCH_H

#include "comm/job.h"

typedef struct {
    tl_groups process_groups; /* all kernels: sends and recvs last, then by rank and start */
    tl_groups collectives;    /* in order of first appearance; the kernels of each are by rank */
} tl_matching;

/* Gives every kernel of a settled job its index. Fails if the members of a collective disagree, and
 * warns of ranks and kernels that are missing. The caller frees the matching either way. */
bool tl_match(tl_job *job, tl_matching *matching, tl_error *error);

void tl_matching_free(tl_matching *matching);

/* The sends and recvs among the kernels of a process group. */
tl_span tl_transfers_of(const tl_job *job, tl_span group);

#endif
