/* How much of attention's matrix of scores a mask leaves. */
#ifndef TL_MODEL_ATTENTION_H
#define TL_MODEL_ATTENTION_H

#include <stdbool.h>

/* A band along the diagonal. A causal mask has `ahead` 0, and so half of the square. */
typedef struct {
    double behind;      /* the keys that a query sees up to its own; may be infinite */
    double ahead;       /* and after it */
    bool from_top_left; /* else the last query lines up with the last key */
} tl_mask;

double tl_unmasked_pairs(tl_mask mask, double queries, double keys);

#endif
