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
} tl_comm_kernel;

typedef struct {
    uint32_t number;
    tl_text file;
    int64_t device_count;
    tl_text devices; /* #device lines, as facts of the report */
} tl_comm_rank;

typedef struct {
    tl_calls calls;
    TL_VECTOR(tl_comm_kernel) kernels; /* once settled: by rank, then in file order */
    TL_VECTOR(tl_comm_rank) ranks;     /* once settled: by number */
    bool plain;             /* no kernel names its group, and each rank uses one stream */
    int64_t gpus_per_node;  /* 0 if unknown */
    int64_t world_size;     /* the number of ranks that the job had; 0 if unknown */
    tl_buffer warnings;     /* #warning lines */
    tl_hlo_collectives hlo; /* the kernels of JAX profiles again, by instruction */
    tl_arena arena;
} tl_job;

/* Puts the ranks and the kernels in order, once all have been added. */
void tl_job_settle(tl_job *job);

void tl_job_free(tl_job *job);

/* The index of a rank of a settled job; TL_NONE if there is no trace of it. */
uint32_t tl_job_find_rank(const tl_job *job, int64_t number);

/* Prints a warning about the job as a whole, and keeps it for the report. */
void tl_job_warn(tl_job *job, const tl_warning_type *type, int64_t count, tl_text detail);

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
    return call->type == TL_SYNCHRONISING || (job->plain && call->type >= TL_OTHER_COLLECTIVE);
}

/* The name of a kernel's process group, which is made up if the kernel gives none. */
tl_text tl_job_group_name(const tl_job *job, uint32_t kernel);

/* Appends a matched kernel's collective_id. */
void tl_put_collective_id(tl_buffer *buffer, const tl_job *job, uint32_t kernel);

#endif
