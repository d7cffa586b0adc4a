/* Weighs what is known of a GPU event, to say what kind of work it is. */
#ifndef TL_ACCOUNT_EVIDENCE_H
#define TL_ACCOUNT_EVIDENCE_H

#include "account/kernel_names.h"
#include "account/op_names.h"
#include "stream/event.h"

/* What an event says of itself. */
typedef struct {
    tl_kind kind;
    bool is_host_copy;
    bool has_collective_args;
    tl_kernel_work name;
} tl_own_evidence;

tl_own_evidence tl_own_evidence_of(const tl_kernel_names *names, tl_kind kind, tl_text name,
                                   tl_text tags);

/* What the ops say of the launches of `inner`, given what those around it say. All zeros is not
 * "nothing": start from TL_NO_OP_WORK. */
#define TL_NO_OP_WORK ((tl_op_work){TL_WORK_OTHER})
tl_op_work tl_op_work_within(tl_op_work around, tl_op_work inner);

/* The rule is never NULL unless the work is TL_WORK_OTHER. */
tl_kernel_work tl_weigh(tl_own_evidence own, tl_op_work op);

#endif
