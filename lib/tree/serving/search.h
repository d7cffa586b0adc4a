/* Finds the events of an ordered forest by name. A result is a list of rising places in tree order,
 * which the caller releases; so what lies below a node is a run of it. */
#ifndef TL_TREE_SERVING_SEARCH_H
#define TL_TREE_SERVING_SEARCH_H

#include "tree/forest.h"
#include "tree/trace.h"

enum {
    TL_FIND_OPS = 1 << TL_KIND_OP,
    TL_FIND_FRAMES = 1 << TL_KIND_FRAME,
    TL_FIND_CALLS = 1 << TL_KIND_API,
    TL_FIND_KERNELS = 1 << TL_KIND_KERNEL,
    TL_FIND_GPU_EVENTS = TL_FIND_KERNELS | 1 << TL_KIND_MEMCPY | 1 << TL_KIND_MEMSET,
};

/* All zeros finds nothing. The expressions are POSIX extended ones, and may be NULL. */
typedef struct {
    unsigned kinds;
    const char *word;   /* the name holds this */
    const char *form;   /* and matches this */
    const char *unless; /* but not this */
    bool any_case;      /* for `word` */
} tl_pattern;

/* The cost is one look at each distinct name, unless one of them fits. */
tl_indices tl_search(const tl_forest *forest, const tl_pattern *pattern);

bool tl_search_finds(const tl_forest *forest, const tl_pattern *pattern);

/* Those of `found` that lie below the node at `place`. */
tl_span tl_found_below(const tl_forest *forest, const tl_indices *found, uint32_t place);

/* For each of `places`, the nearest of `found` above it, or TL_NONE; release with tl_free(). */
uint32_t *tl_found_above(const tl_forest *forest, const tl_indices *found,
                         const tl_indices *places);

#endif
