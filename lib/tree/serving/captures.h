/* A folder of capture traces, one for each batch size and mode. It is only ever read, and each
 * trace only once a step asks for it. */
#ifndef TL_TREE_SERVING_CAPTURES_H
#define TL_TREE_SERVING_CAPTURES_H

#include "tree/serving/graphs.h"
#include "tree/serving/mismatches.h"
#include "tree/step_label.h"

typedef enum { TL_MODE_FULL, TL_MODE_PIECEWISE, TL_MODE_OTHER } tl_capture_mode;

typedef struct {
    const char *path;
    int64_t batch_size; /* TL_MISSING if it has none */
    tl_capture_mode mode;
    enum { TL_CAPTURE_UNREAD, TL_CAPTURE_READ, TL_CAPTURE_LOST } state;
    tl_graphs graphs;     /* once read */
    bool counts_requests; /* its size is in requests, which in a speculative step have several
                             tokens */
} tl_capture;

typedef struct {
    int64_t memory_limit;
    uint32_t rank; /* of the trace in hand, whose own captures are preferred */
    /* Private. */
    TL_VECTOR(tl_capture) entries; /* once classified: the usable ones, by size */
    bool has_index, classified;
    tl_arena arena;
} tl_captures;

/* Reads the folder's execution_details.json, or else lists its traces. Free it even on failure. */
bool tl_captures_open(tl_captures *captures, const char *folder, tl_error *error);
void tl_captures_free(tl_captures *captures);

/* The capture that a step of this label and number of graph launches replays, with its graphs.
 * NULL, and a trouble, if there is none. */
const tl_capture *tl_captures_choose(tl_captures *captures, const tl_step_label *label,
                                     size_t launch_count, tl_capture_mismatches *mismatches);

/* classify.c. Finds a trace's size and mode from its name or content. False if it cannot be read.
 */
bool tl_capture_classify(tl_capture *capture);

tl_capture_mode tl_capture_mode_named(tl_text name);

#endif
