/* The account of one trace: what each GPU event is, which GPU and step it belongs to, and where
 * every instant of each GPU went. Every analysis takes these facts from here.
 *
 * A GPU event is known by its place in `trace->gpu`. What only some analyses need is worked out
 * when first asked for. */
#ifndef TL_ACCOUNT_ACCOUNT_H
#define TL_ACCOUNT_ACCOUNT_H

#include "account/kernel_rules.h"
#include "account/work.h"
#include "table/groups.h"
#include "tree/step.h"
#include "tree/trace.h"

/* Where some time of one GPU went. Compute, the two exposed times and idle add up to the total. */
typedef struct {
    int64_t compute_ns, exposed_comm_ns, exposed_copy_ns;
    int64_t busy_ns, idle_ns, total_ns;
    int64_t comm_ns, copy_ns; /* hidden or not */
} tl_budget;

/* A step as one GPU saw it. */
typedef struct {
    int64_t number;
    tl_interval period;
    const tl_host_step *host;
    tl_budget budget;
    int64_t event_count;
    bool steady;
} tl_step;

typedef struct {
    tl_text id;        /* absent for the one entry of a trace that has no GPU event */
    tl_text name;      /* absent if the trace does not say */
    tl_indices events; /* by the start of their own time */
    TL_VECTOR(tl_step) steps;
    size_t steady_count;
} tl_gpu_account;

typedef struct {
    tl_text name;
    uint32_t gpu;
} tl_stream;

typedef struct {
    int64_t own_start_ns; /* once the earlier events of its stream have ended; at most its end */
    int64_t end_ns;
    int64_t launched_ns; /* the end of its launch; INT64_MIN without one */
    uint32_t stream;
    uint32_t launch; /* the nearest node above it that has times: its call, or an op; or TL_NONE */
    uint32_t step;   /* a place in its GPU's steps, or TL_NONE */
    /* Nodes, as in tree/lineage.h; or TL_NONE. A collective has no launcher. */
    uint32_t op, launcher;
    tl_id work, rule;  /* in `labels`. A work below TL_WORK_COUNT is that tl_work */
    uint8_t gpu_class; /* its node's, so that a pass over time need not read that */
    bool starts_early; /* before its own time */
} tl_account_event;

typedef struct tl_account {
    const tl_trace *trace;
    tl_account_event *events;
    TL_VECTOR(tl_gpu_account) gpus; /* by id; at least one */
    TL_VECTOR(tl_stream) streams;
    TL_VECTOR(tl_host_step) host_steps;
    tl_step_source step_source;
    tl_interval window; /* from the first GPU event or step to the last, on any GPU */
    /* False for a graph capture, and for a selection by anything but time. In those the gaps
     * between events say nothing. */
    bool has_idle;
    bool is_capture;
    struct tl_derived *derived; /* private */
    tl_strings labels; /* it grows; the members before it do not change, and views share them */
    /* Private. */
    bool is_view;
    struct tl_host *host;
    tl_arena arena;
} tl_account;

/* Also sets `gpu_class` and `work` in the trace's nodes. `rules` may be NULL. The trace must
 * outlive the account. `beside` allows a second thread. */
void tl_account_open(tl_account *account, tl_trace *trace, const tl_kernel_rules *rules,
                     bool beside);
void tl_account_close(tl_account *account);

/* An account with the same facts, for another thread: its labels and its host are its own. It must
 * be closed before the original. */
tl_account tl_account_view(const tl_account *account);

static inline const tl_node *tl_event_node(const tl_account *account, uint32_t event) {
    return tl_node_at(account->trace, account->trace->gpu.items[event]);
}

static inline tl_interval tl_own_time(const tl_account *account, uint32_t event) {
    return (tl_interval){account->events[event].own_start_ns, account->events[event].end_ns};
}

static inline int64_t tl_event_dur_ns(const tl_account *account, uint32_t event) {
    const tl_account_event *its = &account->events[event];
    return its->starts_early ? tl_event_node(account, event)->dur_ns
                             : its->end_ns - its->own_start_ns;
}

static inline uint32_t tl_event_gpu(const tl_account *account, uint32_t event) {
    return account->streams.items[account->events[event].stream].gpu;
}

/* NULL if it is in none. */
static inline const tl_step *tl_event_step(const tl_account *account, uint32_t event) {
    uint32_t step = account->events[event].step;
    return step == TL_NONE ? NULL
                           : &account->gpus.items[tl_event_gpu(account, event)].steps.items[step];
}

/* The place of the step whose period holds an instant; or TL_NONE. */
uint32_t tl_step_at(const tl_gpu_account *gpu, int64_t time_ns);

/* The place of the first step that ends after an instant; the count of steps if there is none. */
size_t tl_first_step_after(const tl_gpu_account *gpu, int64_t time_ns);

/* A group of events for each step of a GPU, then one of those in no step. The caller frees it. */
tl_groups tl_events_by_step(const tl_account *account, const tl_gpu_account *gpu);

/* The most steps that any GPU has. */
size_t tl_account_step_count(const tl_account *account);

#endif
