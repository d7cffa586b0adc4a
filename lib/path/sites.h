/* Sites: the place in the user's code that a thread is in at an instant. That is its innermost
 * frame outside PyTorch, else its innermost annotation, else its outermost op or runtime call.
 * Set the trace; the rest starts as zeros, and the holder frees it. */
#ifndef TL_PATH_SITES_H
#define TL_PATH_SITES_H

#include "path/cover.h"

typedef enum { TL_SITE_FRAME, TL_SITE_RANGE, TL_SITE_ROOT, TL_SITE_LAYERS } tl_site_layer;

typedef struct {
    const tl_trace *trace;
    /* Private. */
    tl_cover layers[TL_SITE_LAYERS];
    bool built;
} tl_sites;

void tl_sites_free(tl_sites *sites);

typedef struct {
    uint32_t node; /* TL_NONE where nothing was traced */
    int64_t until_ns;
} tl_site;

/* Looks in the layers from `first` on. */
tl_site tl_site_at(tl_sites *sites, tl_site_layer first, uint32_t thread, int64_t time_ns);

/* The same at the start of a node, on its thread. */
uint32_t tl_site_of(tl_sites *sites, tl_site_layer first, uint32_t node);

/* "(untraced)" for TL_NONE. */
tl_text tl_site_name(const tl_trace *trace, uint32_t node);

#endif
