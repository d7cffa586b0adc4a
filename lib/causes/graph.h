/* A graph of causes. A point is an instant, such as the start or the end of an event. Its time is
 * the greatest, over its causes, of the cause's time plus a delay. A change only scales delays.
 *
 * Add points and causes, settle the graph once, and then re-time it any number of times.
 * All zeros is an empty graph; the holder frees it. */
#ifndef TL_CAUSES_GRAPH_H
#define TL_CAUSES_GRAPH_H

#include <stdbool.h>

#include "base/memory.h"

typedef enum {
    /* The factor of the point scales these. */
    TL_CAUSE_WORK,        /* a GPU event's own time */
    TL_CAUSE_HOST,        /* the time since the neighbour on a chain of the host */
    TL_CAUSE_WAKING,      /* a thread wakes after a point of the main chain */
    TL_CAUSE_SLOW_LAUNCH, /* an event starts late because its launch is still running */
    TL_CAUSE_REMAINDER,   /* what a blocking call does once the GPU has caught up */
    /* These are fixed. */
    TL_CAUSE_LAUNCH,
    TL_CAUSE_STREAM,
    TL_CAUSE_JUNCTION, /* the point is only the later of others */
    TL_CAUSE_POSITION, /* the point keeps its place between two others, in proportion */
    /* Only these can close a circle, which clocks that disagree may cause. Settling drops one. */
    TL_CAUSE_STATED_WAIT,
    TL_CAUSE_INFERRED_WAIT,
    TL_CAUSE_BLOCKING,
    TL_CAUSE_PEER,
} tl_cause_kind;

typedef struct {
    int64_t delay_ns;
    uint32_t from;
    tl_cause_kind kind;
} tl_cause;

/* Most points follow the point before them by the recorded delay, and that cause takes no room: the
 * list of a point's causes ends with one of these in place of TL_NONE. */
#define TL_THEN_HOST (TL_NONE - 1)
#define TL_THEN_WORK (TL_NONE - 2)

/* Points in a row. Each but the first has no cause but the point before. */
typedef struct {
    uint32_t first, end;
} tl_point_run;

typedef struct {
    TL_VECTOR(int64_t) times_ns; /* by point, as recorded */
    tl_indices first_causes;     /* by point; TL_NONE for one that keeps its recorded time */
    /* Private. */
    TL_VECTOR(struct tl_listed_cause) causes;
    TL_VECTOR(uint8_t) kinds;      /* by cause */
    TL_VECTOR(tl_point_run) order; /* once settled: each point after its causes */
} tl_cause_graph;

void tl_cause_graph_free(tl_cause_graph *graph);

/* Makes room for so many more points and causes. */
void tl_cause_graph_reserve(tl_cause_graph *graph, size_t points, size_t causes);

/* Returns the first of some new points. The caller sets their `times_ns` and `first_causes`. */
uint32_t tl_add_points(tl_cause_graph *graph, size_t count);

uint32_t tl_add_point(tl_cause_graph *graph, int64_t time_ns);

/* The delay is the typical one. Settling cuts it to the recorded one, and gives the recorded one to
 * the cause that came last. So no change gives back every time exactly. */
void tl_add_cause(tl_cause_graph *graph, uint32_t point, uint32_t from, tl_cause_kind kind,
                  int64_t delay_ns);

/* Lowers the typical delay of a point's TL_CAUSE_HOST. */
void tl_limit_host_delay(tl_cause_graph *graph, uint32_t point, int64_t most_ns);

/* A new point with one cause, at its recorded delay. */
uint32_t tl_add_follower(tl_cause_graph *graph, int64_t time_ns, uint32_t from, tl_cause_kind kind);

/* A point for the later of two. Either may be TL_NONE. */
uint32_t tl_add_junction(tl_cause_graph *graph, uint32_t a, uint32_t b);

/* Makes GPU events, given by their ends, the members of one collective. The shortest is the
 * transfer, which begins when the last has arrived. Their clocks need not agree. */
void tl_add_collective(tl_cause_graph *graph, tl_span ends);

void tl_cause_graph_settle(tl_cause_graph *graph);

static inline int64_t tl_point_ns(const tl_cause_graph *graph, uint32_t point) {
    return graph->times_ns.items[point];
}

/* The cause that would let a point come latest in the trace, the newest on a tie. It is from
 * TL_NONE if there is none. */
tl_cause tl_last_cause(const tl_cause_graph *graph, uint32_t point);

/* The causes of a fixed kind that hold their points, in the trace or at the new times. */
int64_t tl_count_binding(const tl_cause_graph *graph, tl_cause_kind kind, const int64_t *times_ns);

/* Events that are written or drawn need a nanosecond between the host's points, to keep their
 * order, nesting and steps. A prediction has none, so that it does not depend on which nodes were
 * read. */
typedef enum { TL_FOR_PREDICTION, TL_FOR_EVENTS } tl_retiming_use;

/* The new time of each point, for events, given a factor for each; release it with tl_free(). A
 * time that would pass TL_TIME_LIMIT_NS stops there. A remainder whose factor has a minus sign
 * holds nothing up. */
int64_t *tl_retime(const tl_cause_graph *graph, const double *factors);

/* The same, but each time takes the place of its factor. They must lie in allocated memory. */
int64_t *tl_retime_in_place(const tl_cause_graph *graph, double *factors, tl_retiming_use use);

#endif
