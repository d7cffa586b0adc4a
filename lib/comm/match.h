/* Finds which kernels of a job's ranks are one collective. */
#ifndef TL_COMM_MATCH_H
#define TL_COMM_MATCH_H

#include "comm/clock.h"
#include "comm/transfer.h"

typedef struct {
    tl_groups collectives; /* in order of first appearance; the kernels of each are by rank */
    tl_transfers transfers;
    tl_clock *clocks; /* by rank */
} tl_matching;

/* Settles the job, gives every kernel its index and corrects the clocks. Fails if the members of a
 * collective disagree, and warns of ranks and kernels that are missing. The caller frees the
 * matching either way. */
bool tl_match(tl_job *job, tl_matching *matching, tl_error *error);

void tl_matching_free(tl_matching *matching);

#endif
