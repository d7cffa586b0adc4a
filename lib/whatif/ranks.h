/* Ties the ranks of a job together at their collectives, sends and receives. */
#ifndef TL_WHATIF_RANKS_H
#define TL_WHATIF_RANKS_H

#include "comm/job.h"
#include "whatif/transcript.h"

/* `sources` are those of the job, in order. Prints warnings and appends them, unless `warnings` is
 * NULL. */
bool tl_link_ranks(tl_cause_graph *graph, tl_job *job, const tl_paced_source *sources,
                   tl_buffer *warnings, tl_error *error);

/* Ties the GPUs of a source that has a graph of its own by their collectives, and settles that
 * graph. Returns the causes. */
tl_causes *tl_settle_linked(tl_causes *causes);

#endif
