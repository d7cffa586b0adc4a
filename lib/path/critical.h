/* The critical path: the chain of waits that ends a window of the trace, found by walking back from
 * its last end. Each instant is charged once, so the classes add up to the window's span.
 *
 * The trace must have been read with `idle` and `marks`. A walker borrows `waits`. */
#ifndef TL_PATH_CRITICAL_H
#define TL_PATH_CRITICAL_H

#include "path/waits.h"

/* The first three are those of tl_gpu_class. */
typedef enum {
    TL_ON_COMPUTE,
    TL_ON_COMM,
    TL_ON_MEMCPY,
    TL_ON_KERNEL_GAP,
    TL_ON_STREAM_WAIT,
    TL_ON_LAUNCH,
    TL_ON_HOST,
    TL_ON_SYNC,
    TL_ON_UNTRACED,
    TL_PATH_CLASSES
} tl_path_class;

/* The time on the path of one class and one name. */
typedef struct {
    tl_path_class class;
    uint32_t example; /* a node of that name; TL_NONE for untraced time */
    int64_t time_ns;
} tl_charge;

typedef struct {
    int64_t span_ns;
    bool inferred; /* it follows a wait between streams that the trace does not state */
    TL_VECTOR(tl_charge) charges;
} tl_critical_path;

typedef struct tl_walker tl_walker;

tl_walker *tl_walker_open(tl_waits *waits);
void tl_walker_close(tl_walker *walker);

/* The ops and calls that start in a window, by start. */
tl_span tl_window_nodes(const tl_walker *walker, tl_interval window);

/* The caller releases the charges. */
tl_critical_path tl_walk(tl_walker *walker, tl_interval window);

#endif
