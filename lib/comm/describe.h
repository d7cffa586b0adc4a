/* Spells what the account knows of a collective kernel as the args that PyTorch would give it. */
#ifndef TL_COMM_DESCRIBE_H
#define TL_COMM_DESCRIBE_H

#include "account/collectives.h"
#include "account/labels.h"

/* Set the first four members. Freeing it closes the labeller. */
typedef struct {
    tl_labeller *labeller;
    tl_collective_finder finder;
    bool own_args;      /* no name or size is taken from an op or a range */
    int64_t first_rank; /* of its replica, which is added to the ranks that it names */
    /* Private. */
    tl_strings group_names;
    TL_VECTOR(tl_text) group_ranks; /* by the id of the name */
    bool has_groups;
    tl_buffer tags;
    tl_arena arena;
} tl_call_describer;

typedef struct {
    tl_text tags; /* valid until the next call */
    int64_t sequence;
    bool is_loose; /* see tl_digest_kernel */
    bool is_own;   /* the same for any kernel of this name and these tags */
} tl_call_description;

tl_call_description tl_describe_call(tl_call_describer *self, uint32_t event);

void tl_call_describer_free(tl_call_describer *self);

#endif
