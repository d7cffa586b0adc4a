/* Sorts a job's kernels into process groups.
 *
 * Groups that share a name differ in their ranks. Where the trace lists no ranks, those whose
 * kernels keep ending together are one group. */
#ifndef TL_COMM_GROUPS_H
#define TL_COMM_GROUPS_H

#include "comm/job.h"

/* The kernels of each group: sends and recvs last, then by rank and start. It sets each kernel's
 * `sibling`. `signatures` are as for tl_number_group(). */
tl_groups tl_find_process_groups(tl_job *job, const uint32_t *signatures);

/* The sends and recvs among the kernels of a process group. */
tl_span tl_transfers_of(const tl_job *job, tl_span group);

#endif
