/* What an op's name says of the GPU work below it. This outranks a kernel's name, so it knows only
 * the ops whose compute kernels are all of one kind, and the collectives. */
#ifndef TL_ACCOUNT_OP_NAMES_H
#define TL_ACCOUNT_OP_NAMES_H

#include "account/words.h"
#include "account/work.h"

/* The table, ready for lookups. The holder frees it. */
typedef struct {
    tl_matcher matcher;
} tl_op_names;

typedef struct {
    tl_work work;       /* TL_WORK_OTHER if the name says nothing */
    bool covers_nested; /* also what the ops inside it launch, and not only its own launches */
    const char *rule;   /* the pattern that matched, or NULL */
} tl_op_work;

tl_op_names tl_op_names_new(void);
void tl_op_names_free(tl_op_names *names);

tl_op_work tl_work_of_op(const tl_op_names *names, tl_text name);

#endif
