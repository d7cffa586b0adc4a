/* The causes of one source: why each event started and ended when it did. They are found once, from
 * the recorded times. docs/whatif.md gives the rules. */
#ifndef TL_CAUSES_CAUSES_H
#define TL_CAUSES_CAUSES_H

#include "account/account.h"
#include "account/blocking.h"
#include "causes/graph.h"
#include "tree/builder.h"

/* What to load a trace with, so that a change can name any node of the host. */
#define TL_CAUSES_CONTENT ((tl_trace_content){.frames = true, .idle = true})

/* The remedy for waits between streams that had to be inferred. */
#define TL_RECORD_WAITS                                                                            \
    "record them: in PyTorch with enable_cuda_sync_events, in Nsight with --cuda-event-trace=true"

/* A call that waited for the GPU, or that a full queue held. */
typedef struct {
    uint32_t call;  /* a node */
    uint32_t event; /* the last of those that it waited for */
    tl_wait_kind kind;
    int64_t waited_ns; /* from the call's start until that event ended */
} tl_wait;

/* The points of a start and an end. */
typedef struct {
    uint32_t start, end;
} tl_points;

/* The points of the times of a #step line; TL_NONE for a time that is missing. */
typedef struct {
    uint32_t from, to, begin, range_end, backlog_end;
} tl_step_points;

/* Where a step begins on one GPU, if that is where the step before it ends. */
typedef struct {
    uint32_t host_step, gpu, point;
} tl_gpu_begin;

/* The points that a source's step time is read from. They outlive its account. */
typedef struct {
    TL_VECTOR(tl_points) steady; /* the periods of the steady steps, GPU after GPU */
    tl_indices gpu_ends;         /* for each GPU that has any, where its periods end */
    uint32_t first_point;        /* the GPU events' starts and ends come first, in pairs */
    uint32_t event_count;
} tl_pace;

typedef struct {
    uint32_t call; /* TL_NONE for a wait that is in no call */
    uint32_t point;
} tl_remainder;

typedef struct {
    tl_account *account;
    tl_cause_graph *graph;
    tl_pace pace;
    tl_points *points;           /* by node; TL_NONE unless it is a GPU event or timed host work */
    tl_step_points *step_points; /* by host step */
    TL_VECTOR(tl_gpu_begin) gpu_begins; /* by GPU */
    TL_VECTOR(tl_wait) waits;           /* by start */
    tl_indices
        blocking_calls;     /* by start: all that can wait for the GPU, whether they did or not */
    int64_t unexplained_ns; /* by which GPU events start later than any cause explains */
    size_t late_count;      /* the number of those events */
    size_t inferred;        /* the events that a wait held which the trace does not state */
    /* The points of the host follow those of the GPU: chain after chain, each in order of time. */
    uint32_t first_host_point, host_point_count;
    tl_indices slow_launches; /* the events that started late because their launch was running */
    TL_VECTOR(tl_remainder) remainders;
    /* Private. */
    struct tl_lanes *lanes;
    tl_cause_graph own_graph;
} tl_causes;

/* With a settled graph of its own. It borrows the account. */
tl_causes *tl_causes_open(tl_account *account);

/* Adds a source to the graph of a job, which the caller settles. With NULL it has its own.
 * Once the account has its tl_host_of(), this only reads the account. */
tl_causes *tl_causes_add(tl_cause_graph *graph, tl_account *account);

void tl_causes_close(tl_causes *causes);

void tl_pace_free(tl_pace *pace);

static inline tl_points tl_event_points(const tl_pace *pace, uint32_t event) {
    return (tl_points){pace->first_point + 2 * event, pace->first_point + 2 * event + 1};
}

/* Points for something that causes nothing, such as an annotation on a stream. It moves with the
 * events around it. `node` may be TL_NONE. The graph must not yet be settled. */
tl_points tl_place(tl_causes *causes, uint32_t node, tl_interval time);

#endif
