/* A job: the collective kernels of all its ranks. It owns everything; all zeros is an empty one.
 *
 * It is filled by comm/load.h, and then comm/match.h finds which kernels belong together. */
#ifndef TL_COMM_JOB_H
#define TL_COMM_JOB_H

#include "comm/call.h"
#include "comm/hlo.h"
#include "stream/warning.h"
#include "table/field.h"

typedef struct {
    int64_t start_ns, dur_ns;
    int64_t sequence; /* the Seq arg, or TL_MISSING */
    uint32_t rank;    /* an index into `ranks` */
    uint32_t call;
    uint32_t index; /* in its process group, once matched */
    uint32_t uid;
    uint32_t source;  /* in the order in which they were added */
    uint32_t event;   /* its place in that source's trace->gpu; TL_NONE if it came as sheets */
    uint32_t sibling; /* once matched: which of the groups of its name it is in */
    bool is_loose;    /* it may end before the other members start */
} tl_comm_kernel;

typedef struct {
    tl_text file;
    uint32_t rank; /* its own, which those of its GPUs may differ from */
    int64_t base_ns;
    int64_t host; /* TL_MISSING if the trace does not say */
    int64_t device_count;
    tl_text devices; /* #device lines, as facts of the report */
} tl_comm_source;

/* Time that is no communication. The ids are in the job's `texts`. */
typedef struct {
    tl_id work, range;
    double time_ns;
} tl_comm_part;

typedef struct {
    uint32_t number;
    tl_text file;
    uint32_t source; /* its first */
    uint32_t replica;
    int64_t node;
    tl_intervals cycles;
    /* Totals over its steady steps. A cycle without steps counts as one. */
    bool has_steps, has_launches;
    double steps, step_ns, compute_ns;
    TL_VECTOR(tl_comm_part) parts;
    double last_weight; /* the steps of its latest cycle */
} tl_comm_rank;

/* The file, the rank and the other file. */
#define TL_SAME_RANK                                                                               \
    "%s: this is rank %u, and so is %s, at the same time; give the folder of one job, or number "  \
    "the traces in the order given with --by-place"

/* The first five members are settings. */
typedef struct {
    bool by_place;         /* a source's rank is its place among the sources, whatever it says */
    bool own_args;         /* no name or size is taken from an op or a range */
    bool recorded_clocks;  /* offsets are found, but not corrected */
    int64_t gpus_per_node; /* 0 to go by the hosts, or else by the first rank's devices */
    int64_t world_size;    /* the number of ranks that the job had; 0 if unknown */
    tl_calls calls;
    TL_VECTOR(tl_comm_kernel) kernels; /* once settled: by rank, then in file order */
    TL_VECTOR(tl_comm_rank) ranks;     /* once settled: by number */
    TL_VECTOR(tl_comm_source) sources;
    bool plain;        /* no kernel names its group, and each rank uses one stream */
    bool has_siblings; /* some groups share a name */
    int64_t base_ns;   /* once settled: what its times count from */
    size_t node_count;
    bool has_hosts; /* every rank says which machine it is on */
    tl_buffer warnings,
        source_warnings;    /* #warning lines: the job's own, and those of its traces */
    bool is_quiet;          /* its own are not printed */
    bool only_matches;      /* nobody will ask why a rank is late */
    tl_hlo_collectives hlo; /* the kernels of JAX profiles again, by instruction */
    tl_map rank_of_number;  /* until it is settled */
    tl_strings texts;
    tl_arena arena;
} tl_job;

/* Puts the ranks and the kernels in order, and all times on the earliest base time. */
void tl_job_settle(tl_job *job);

void tl_job_free(tl_job *job);

/* The index of a rank of a settled job; TL_NONE if there is no trace of it. */
uint32_t tl_job_find_rank(const tl_job *job, int64_t number);

/* Prints a warning about the job as a whole, and keeps it for the report. */
void tl_job_warn(tl_job *job, const tl_warning_type *type, int64_t count, tl_text detail);

/* The same into other lines. */
void tl_warn_of_job(tl_buffer *lines, const tl_warning *warning);

static inline const tl_comm_kernel *tl_job_kernel(const tl_job *job, uint32_t kernel) {
    return &job->kernels.items[kernel];
}

static inline const tl_comm_call *tl_job_call(const tl_job *job, uint32_t kernel) {
    return &job->calls.calls.items[tl_job_kernel(job, kernel)->call];
}

static inline const tl_comm_rank *tl_job_rank(const tl_job *job, uint32_t kernel) {
    return &job->ranks.items[tl_job_kernel(job, kernel)->rank];
}

static inline int64_t tl_job_end_ns(const tl_job *job, uint32_t kernel) {
    return tl_job_kernel(job, kernel)->start_ns + tl_job_kernel(job, kernel)->dur_ns;
}

/* Whether a kernel cannot end before every member of its group has started. */
static inline bool tl_job_synchronises(const tl_job *job, uint32_t kernel) {
    const tl_comm_call *call = tl_job_call(job, kernel);
    return call->type == TL_SYNCHRONISING || call->type == TL_ALLTOALLV ||
           (call->type == TL_UNNAMED_COLLECTIVE && (job->plain || !job->own_args));
}

/* The machine of a rank, which need not have a trace; TL_MISSING if that is not known. */
int64_t tl_job_node(const tl_job *job, int64_t rank_number);

/* The name of a kernel's process group, which is made up if the kernel gives none. */
tl_text tl_job_group_name(const tl_job *job, uint32_t kernel);

/* Appends a matched kernel's collective_id. */
void tl_put_collective_id(tl_buffer *buffer, const tl_job *job, uint32_t kernel);

#endif
