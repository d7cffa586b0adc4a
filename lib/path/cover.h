/* Which of some nodes a thread is in at each instant: where they nest, the innermost.
 * All zeros is an empty cover; the holder frees it. */
#ifndef TL_PATH_COVER_H
#define TL_PATH_COVER_H

#include "tree/trace.h"

typedef struct {
    int64_t start_ns, end_ns;
    uint32_t thread, node;
} tl_stretch;

/* By thread, then by time. Those of one thread do not overlap, and none is empty. */
typedef TL_VECTOR(tl_stretch) tl_cover;

/* Replaces the cover's content. Reorders the nodes. */
void tl_cover_nodes(tl_cover *cover, const tl_trace *trace, uint32_t *nodes, size_t count);

/* The thread's first stretch that ends after this instant; or NULL. */
const tl_stretch *tl_cover_from(const tl_cover *cover, uint32_t thread, int64_t time_ns);

#endif
