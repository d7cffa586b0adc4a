/* Numbers the collectives of one process group, so that kernels that belong together get one index.
 *
 * The kernels' own sequence numbers decide if all have one. Else the k-th kernels of all members
 * belong together, unless comm/align.h finds that the members recorded different ones. */
#ifndef TL_COMM_NUMBER_H
#define TL_COMM_NUMBER_H

#include "comm/align.h"
#include "comm/job.h"
#include "comm/offsets.h"

/* `kernels` are by rank and then by start, and none is a send or a recv. Calls with equal
 * `signatures` can belong together. What is learnt of the clocks is added to `clocks`. Returns the
 * number of collectives. */
uint32_t tl_number_group(tl_job *job, tl_span kernels, const uint32_t *signatures,
                         bool trusts_sequences, tl_offset_link *clocks);

/* Replaces the timings with those of some kernels, in order of their ends. */
void tl_make_timings(const tl_job *job, tl_span kernels, const uint32_t *signatures,
                     tl_timings *timings);

/* The kernels of the first rank in `rest`, which are taken from it. False if it is empty. */
bool tl_take_rank(const tl_job *job, tl_span *rest, tl_span *taken);

#endif
