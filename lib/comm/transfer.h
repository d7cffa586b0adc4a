/* Pairs each send with its recv.
 *
 * Where the trace tells both ends of a transfer, the k-th send from one rank to another belongs to
 * the k-th recv, as in NCCL. Elsewhere a send pairs with a recv of its size that runs with it.
 * A kernel of coalesced sends and recvs pairs with those that end with it, and the one that starts
 * later counts as the send. Only such a kernel can be in several pairs. */
#ifndef TL_COMM_TRANSFER_H
#define TL_COMM_TRANSFER_H

#include "comm/job.h"

typedef struct {
    uint32_t send, receive; /* kernels */
    bool by_time;
} tl_transfer;

typedef TL_VECTOR(tl_transfer) tl_transfers;

/* The pairs, in the order of their sends; the caller releases them. Warns of kernels left over. */
tl_transfers tl_pair_transfers(tl_job *job, const tl_groups *process_groups);

/* The arg that counts the elements which a send or a recv moves. */
tl_call_arg tl_transfer_elements(const tl_job *job, uint32_t kernel);

#endif
