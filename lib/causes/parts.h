/* What the files that find causes share. */
#ifndef TL_CAUSES_PARTS_H
#define TL_CAUSES_PARTS_H

#include "base/map.h"
#include "causes/causes.h"

/* The clocks of the host and the GPU may disagree by this much. */
enum { TL_SKEW_NS = 50000 };

/* Points in order of time: those of a chain of the host, or of a stream. */
typedef struct {
    uint32_t first, count;
    uint32_t *points; /* NULL for a chain, whose points are in a row from `first` */
} tl_lane;

typedef struct tl_lanes {
    uint32_t *chain_of_thread; /* a chain has the number of its leading thread */
    uint32_t *main_of_thread;  /* the main chain of its process */
    uint32_t main;             /* that of the source; TL_NONE if it has no host */
    tl_lane *chains;           /* by chain */
    tl_groups events;          /* by the account's stream, and then by start */
    tl_lane *streams;          /* by that stream, once asked for */
    /* The account's streams come first, and then those that only sync records name. */
    tl_strings stream_keys, processes;
    tl_buffer key;
    tl_arena arena;
    tl_map calls; /* by process and correlation id; only those that sync records name */
} tl_lanes;

static inline bool tl_is_host_work(const tl_node *node) {
    return (tl_kind_is_host(node->kind) || node->kind == TL_KIND_RANGE) &&
           !(node->flags & TL_NODE_UNTIMED);
}

/* Of a GPU event or of host work. It is quicker than a look at the node. */
static inline tl_interval tl_time_of(const tl_causes *causes, uint32_t node) {
    return (tl_interval){tl_point_ns(causes->graph, causes->points[node].start),
                         tl_point_ns(causes->graph, causes->points[node].end)};
}

/* chains.c. Gives points to the GPU events and the host's work, and links those of the host. */
void tl_add_node_points(tl_causes *causes);

/* lanes.c */
void tl_name_streams(tl_causes *causes);
void tl_lanes_free(tl_causes *causes);

/* The stream of a node's GPU that has this name. */
uint32_t tl_stream_beside(tl_causes *causes, uint32_t node, tl_text name);

/* The correlation id of the call that recorded the event that a sync record awaits; or TL_MISSING.
 */
int64_t tl_awaited_call(const tl_trace *trace, uint32_t record);

/* The call of a sync record's process that has this correlation id; or TL_NONE. */
uint32_t tl_call_beside(tl_causes *causes, uint32_t record, int64_t id);

const tl_lane *tl_stream_lane(tl_causes *causes, uint32_t stream);

/* How many points of a lane come at this time or before. */
uint32_t tl_count_points_until(const tl_cause_graph *graph, const tl_lane *lane, int64_t time_ns);

/* A point for an instant on a lane, which may be NULL. */
uint32_t tl_point_on(tl_cause_graph *graph, const tl_lane *lane, int64_t time_ns, bool is_end);

/* What the name of a call says. */
typedef struct {
    bool is_known;
    bool launches_graph, makes_stream_wait, may_block;
    uint32_t queue_limit;
} tl_call_name;

/* starts.c. The GPU events in three orders, and what is typical of their starts. */
typedef struct {
    tl_causes *causes;
    int64_t *launched_ns; /* by event; it never falls along a stream */
    uint32_t *by_start, *by_launch, *by_end;
    int64_t *ends_ns; /* of the events of `by_end` */
    int64_t launch_delay_ns, gap_ns;
    bool *is_in_graph;        /* by event */
    tl_call_name *call_names; /* by name */
    size_t last_found;        /* in `by_end`; the next search is likely to end near it */
} tl_queues;

tl_queues tl_queues_open(tl_causes *causes);
void tl_queues_close(tl_queues *queues);

const tl_call_name *tl_call_name_of(tl_queues *queues, uint32_t call);

/* Gives each event its launch and the events before it on its stream as causes. */
void tl_link_streams(tl_queues *queues);

/* Gives an event the causes of a wait, made at this time, of which the trace has no record. */
void tl_infer_wait(tl_queues *queues, uint32_t event, int64_t called_ns);

/* Finds causes for the events that start later than theirs allow, and counts those that remain. */
void tl_explain_late_starts(tl_queues *queues);

/* The event on `gpu`, or on any if that is TL_NONE, that ended last in (start, end] and was
 * launched before `launched_ns`; or TL_NONE. */
uint32_t tl_last_to_end(tl_queues *queues, uint32_t gpu, tl_interval time, int64_t launched_ns);

static inline int64_t tl_event_end_ns(const tl_causes *causes, uint32_t event) {
    return tl_point_ns(causes->graph, tl_event_points(&causes->pace, event).end);
}

/* The call or op that launched an event; or TL_NONE. */
static inline uint32_t tl_host_launch(const tl_causes *causes, uint32_t event) {
    return causes->account->events[event].launch;
}

/* syncs.c. Some GPU work: a point at which all of it has ended, and its last event. */
typedef struct {
    uint32_t point, event;
} tl_awaited;

/* A call, and what it would wait for. The kind of one that only a queue could hold is none. */
typedef struct {
    uint32_t call;
    tl_wait_kind kind;
    tl_awaited awaited; /* TL_NONE for nothing */
    bool at_full_queue;
} tl_possible_wait;

/* Both lists are by start. */
typedef struct {
    tl_indices all;
    TL_VECTOR(tl_possible_wait) may_wait; /* those that block, or come at a full queue */
} tl_followed_calls;

/* Follows the calls in order of time. Adds the waits between streams, and lists the calls. */
tl_followed_calls tl_follow_calls(tl_queues *queues);

/* blocking.c */
void tl_link_blocking_calls(tl_causes *causes, const tl_followed_calls *calls);

/* Finds the host's waits for the GPU in a trace whose profiler does not record them. */
void tl_infer_blocking(const tl_queues *queues);

/* pace.c */
void tl_link_steps(tl_causes *causes);

#endif
