/* The critical path: the chain of causes that ends a window of the trace, found by walking back
 * from its last end, always to the cause that came last. Each instant is charged once, so the
 * classes add up to the window's span. The trace must have been read with `idle`. */
#ifndef TL_PATH_CRITICAL_H
#define TL_PATH_CRITICAL_H

#include "causes/causes.h"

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

extern const char *const tl_path_class_names[TL_PATH_CLASSES];

/* The time on the path of one class and one name. */
typedef struct {
    tl_path_class class;
    uint32_t example; /* a node of that name; TL_NONE for untraced time */
    int64_t time_ns;
} tl_charge;

typedef struct {
    int64_t span_ns;
    int64_t end_ns; /* TL_MISSING for an empty window */
    bool inferred;  /* it follows a wait between streams that the trace does not state */
    uint64_t cost;  /* the nodes and points that it took to find */
    TL_VECTOR(tl_charge) charges;
} tl_critical_path;

/* One stretch of a path. */
typedef struct {
    tl_interval time;
    tl_path_class class;
    uint32_t node; /* TL_NONE for untraced time */
} tl_path_leg;

typedef TL_VECTOR(tl_path_leg) tl_path_legs;

typedef struct tl_walker tl_walker;

/* It borrows the causes, whose graph must be their own. */
tl_walker *tl_walker_open(const tl_causes *causes);
void tl_walker_close(tl_walker *walker);

/* The path of the ops and calls that start in a window, and of what they launch. It goes back to
 * the first of them, but not past `floor_ns`. The caller releases the charges. Unless `legs` is
 * NULL, the path is also appended to it, from its end back. */
tl_critical_path tl_walk(const tl_walker *walker, tl_interval window, int64_t floor_ns,
                         tl_path_legs *legs);

#endif
