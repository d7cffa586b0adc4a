/* The tables of op names. Each is in byte order of name, which a unit test checks. */
#ifndef TL_MODEL_OPS_H
#define TL_MODEL_OPS_H

#include "base/text.h"

typedef struct {
    const char *name;
    const char *value;
} tl_op_row;

typedef struct {
    const tl_op_row *rows;
    size_t count;
} tl_op_table;

/* The model of each op that TraceLens models too. */
extern const tl_op_table tl_shared_ops;
/* The category of each op that TraceLens knows and does not model. */
extern const tl_op_table tl_categorised_ops;

/* The model of each op that only tl models. */
extern const tl_op_table tl_further_ops;
/* Ops whose work shows in a trace under another op, which they call. These have a model only for
 * the calculator and for model= tags. */
extern const tl_op_table tl_composite_ops;

/* The row that begins with a pointer to `name`, among rows in byte order; or NULL. */
const void *tl_find_row(tl_text name, const void *rows, size_t count, size_t row_size);

#endif
