/* What the rules read: the steady steps of the GPU whose step is longest, or its whole window if it
 * has no steps. Times and counts are sums over all those steps. */
#ifndef TL_ADVISE_EVIDENCE_H
#define TL_ADVISE_EVIDENCE_H

#include "account/kernel_names.h"
#include "account/labels.h"
#include "report/report.h"

/* The calls of one op and shape. Without a model, those of one kernel. */
typedef struct {
    const tl_instance *instance; /* the first; NULL without a model */
    uint32_t event;              /* the longest, which gives the row its kind of work */
    int64_t time_ns, calls, kernels;
    tl_roofline roofline; /* of one call; its time is NaN if there is none */
} tl_call_row;

/* A stretch of idle time, and the event that ends it or TL_NONE. */
typedef struct {
    tl_interval time;
    uint32_t after;
} tl_idle_gap;

typedef TL_VECTOR(tl_idle_gap) tl_idle_gaps;

typedef struct {
    tl_report *report;
    const tl_trace *trace;
    tl_account *account;
    tl_labeller *labeller;
    const tl_gpu_account *gpu;
    tl_budget budget;         /* of one step */
    int64_t step_count;       /* 1 for a window */
    tl_indices events;        /* by start */
    tl_indices communication; /* those of that class */
    tl_indices names;         /* of all GPU events, each once */
    bool *feeds_gpu;          /* by thread: whether it or its autograd threads launch onto `gpu` */
    tl_indices host_examples; /* the first node of each name that tl_is_feeding_work() */
    uint32_t *row_of;         /* by event, for those */
    TL_VECTOR(tl_call_row) rows;
    double *wall_ns;             /* by kind of work */
    double *kind_ns, *kernel_ns; /* own times, by kind of work and by name */
    double *scratch_ns;          /* by name; all zeros between uses */
    size_t kind_count;
    uint16_t *traits; /* by name: two bits for each trait, whether it was asked for and holds */
    /* Idle time, by cause. A rule takes out of `host_gaps` what it explains. */
    tl_idle_gaps host_gaps;
    int64_t host_ns, latency_ns; /* the second is what launches take to arrive after those gaps */
    int64_t blocked_ns, queued_ns, lost_ns;
} tl_evidence;

tl_evidence tl_evidence_of(tl_report *report);
void tl_evidence_free(tl_evidence *seen);

/* The first of the GPUs whose step is longest; of those, the busiest. */
const tl_gpu_account *tl_slowest_gpu(const tl_account *account);

static inline int64_t tl_length_ns(tl_interval time) {
    return time.end_ns - time.start_ns;
}

static inline int64_t tl_own_ns(const tl_evidence *seen, uint32_t event) {
    return tl_length_ns(tl_own_time(seen->account, event));
}

static inline tl_text tl_event_name(const tl_evidence *seen, uint32_t event) {
    return tl_node_name(seen->trace, seen->trace->gpu.items[event]);
}

static inline tl_id tl_event_kind(const tl_evidence *seen, uint32_t event) {
    return seen->account->events[event].work;
}

static inline tl_text tl_kind_text(const tl_evidence *seen, tl_id kind) {
    return tl_string(&seen->account->labels, kind);
}

static inline tl_text tl_event_label(const tl_evidence *seen, tl_label label, uint32_t event) {
    tl_id id = tl_label_of(seen->labeller, label, event);
    return tl_string(&seen->account->labels, id);
}

static inline const tl_call_row *tl_event_row(const tl_evidence *seen, uint32_t event) {
    return &seen->rows.items[seen->row_of[event]];
}

/* In percent of the time of all the steps. */
static inline double tl_step_percent(const tl_evidence *seen, double time_ns) {
    return 100 * tl_ratio(time_ns, (double)seen->step_count * (double)seen->budget.total_ns);
}

/* In percent of its roofline; or NaN. */
static inline double tl_row_efficiency(const tl_call_row *row) {
    return tl_ratio(1e5 * row->roofline.time_us * (double)row->calls, (double)row->time_ns);
}

/* Whether an event is among `events`. */
static inline bool tl_is_judged(const tl_evidence *seen, uint32_t event) {
    const tl_step *step = tl_event_step(seen->account, event);
    return &seen->account->gpus.items[tl_event_gpu(seen->account, event)] == seen->gpu &&
           (!seen->gpu->steps.count || (step && step->steady));
}

/* Whether a node is the host's, on a thread that feeds the GPU. */
static inline bool tl_is_feeding_work(const tl_evidence *seen, const tl_node *node) {
    return (tl_kind_is_host(node->kind) || node->kind == TL_KIND_RANGE) &&
           seen->feeds_gpu[node->thread];
}

bool tl_kernel_name_is(const tl_evidence *seen, tl_id name, tl_kernel_trait trait);

static inline bool tl_event_is(const tl_evidence *seen, uint32_t event, tl_kernel_trait trait) {
    return tl_kernel_name_is(seen, tl_event_node(seen->account, event)->name, trait);
}

/* Whether any GPU event has a trait. It spares a rule its pass over the events. */
bool tl_any_kernel_is(const tl_evidence *seen, tl_kernel_trait trait);

/* The outermost of the ops just above a call that launch at most so many events; else the call. */
uint32_t tl_outer_op(const tl_trace *trace, uint32_t node, size_t most_events);

/* Whether an instant lies in the steps that are read. */
bool tl_is_steady_at(const tl_evidence *seen, int64_t time_ns);

/* The part of `host_gaps` that lies in an interval. */
int64_t tl_host_idle_in(const tl_evidence *seen, tl_interval time);

/* Takes those parts out, and returns their length. Leaves the union in `times`. */
int64_t tl_explain_idle(tl_evidence *seen, tl_intervals *times);

#endif
