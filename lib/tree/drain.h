/* Gives a forest's memory back while its records are read for the last time, in tree order. So
 * the forest and the node table that replaces it are never both whole. */
#ifndef TL_TREE_DRAIN_H
#define TL_TREE_DRAIN_H

#include "tree/forest.h"

typedef struct {
    tl_forest *forest;
    uint32_t *unread; /* by block of records */
    tl_indices open;  /* the places whose descendants may yet read their records */
    uint32_t next;    /* the first place that is neither open nor drained */
} tl_drain;

/* Frees the lists by time. */
tl_drain tl_drain_open(tl_forest *forest);
void tl_drain_close(tl_drain *drain);

/* Says that no subtree that ends before this place will be read again. */
void tl_drain_before(tl_drain *drain, uint32_t place);

#endif
