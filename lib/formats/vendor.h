/* What vendors' names and args mean, for the analyses, which know no vendor's spelling. */
#ifndef TL_FORMATS_VENDOR_H
#define TL_FORMATS_VENDOR_H

#include "base/arena.h"

typedef enum {
    TL_HOST_TO_DEVICE,
    TL_DEVICE_TO_HOST,
    TL_DEVICE_TO_DEVICE, /* between peers too */
    TL_DIRECTION_OTHER
} tl_direction;

tl_direction tl_copy_direction(tl_text name, tl_text tags);

/* TL_MISSING if the trace does not say. */
int64_t tl_copy_bytes(tl_text tags);

bool tl_copy_is_pageable(tl_text name);

/* Ops: one of PyTorch's own, and one that multiplies a batch of matrices. */
bool tl_is_framework_op(tl_text name);
bool tl_is_batched_product(tl_text name);

/* Patterns for the host's ops and for its launches. */
#define TL_DISPATCH_PATTERNS TL_LIST("*::*", "*Launch*")

/* What the name of a range that fetches a batch says of the loader. */
typedef enum { TL_LOADER_UNKNOWN, TL_LOADER_IN_PROCESS, TL_LOADER_WITH_WORKERS } tl_loader_kind;

tl_loader_kind tl_loader_kind_of(tl_text name);

/* A runtime call's name without its version or its mark for per-thread streams. */
tl_text tl_without_call_variant(tl_text name);

bool tl_is_copy_call(tl_text name);
bool tl_is_asynchronous_call(tl_text name);

/* How many launches the runtime of this call queues before it holds the next; 0 for no limit. */
size_t tl_launch_queue_limit(tl_text name);

/* Whether XLA's profiler writes this format. It leaves out the host's waits for the GPU, since XLA
 * waits on a callback and not in a call of the runtime. */
bool tl_format_is_xla(tl_text format);

/* The args of a sync record: the stream of the event that it awaits, and the call that recorded it.
 */
#define TL_KEY_AWAITED_STREAM "wait_on_stream"
#define TL_KEY_AWAITED_CALL "wait_on_cuda_event_record_corr_id"

/* An allocation or, with negative bytes, a release. What the trace does not say is TL_MISSING. */
typedef struct {
    int64_t device; /* -1 for the host */
    int64_t bytes, address, allocated, reserved;
} tl_allocation;

tl_allocation tl_allocation_of(tl_text tags);

/* What a runtime call does with the GPU's memory, past any pool. */
typedef enum { TL_NO_MEMORY_CALL, TL_ALLOCATES, TL_FREES } tl_memory_call;

tl_memory_call tl_memory_call_of(tl_text name);

/* Whether an API call of this category, quoted or not, is the driver's rather than the runtime's.
 */
bool tl_is_driver_category(tl_text category);

/* The args of a collective's kernel, as PyTorch names them. */
#define TL_KEY_COLLECTIVE "Collective name"
#define TL_KEY_GROUP_NAME "Process Group Name"
#define TL_KEY_GROUP_RANKS "Process Group Ranks"

/* The arg as it is written, quotes included; or absent. */
tl_text tl_collective_name(tl_text tags);

/* Without quotes; or absent. It may be copied into `arena`. */
tl_text tl_process_group_name(tl_text tags, tl_arena *arena);

typedef enum {
    TL_COLLECTIVE_UNKNOWN,
    TL_COLLECTIVE_ALL_REDUCE,
    TL_COLLECTIVE_REDUCE_SCATTER,
    TL_COLLECTIVE_ALL_GATHER,
    TL_COLLECTIVE_ALL_TO_ALL,
    TL_COLLECTIVE_BROADCAST,
    TL_COLLECTIVE_SEND_RECV,
    TL_COLLECTIVE_BARRIER,
    TL_COLLECTIVE_REDUCE,
    TL_COLLECTIVE_KINDS
} tl_collective_kind;

typedef struct {
    const char *name;   /* in tl's columns */
    const char *label;  /* in a sentence */
    const char *opcode; /* XLA's, or NULL */
    /* How often the data goes round a ring. For n ranks, the bus factor of nccl-tests is
     * passes * (n - 1) / n. With passes, no rank ends before all have arrived. */
    int passes;
    const char *const *words; /* in lower case, without _ and - */
} tl_collective_facts;

extern const tl_collective_facts tl_collective_kinds[TL_COLLECTIVE_KINDS];

/* `name` is an arg's value, an op, a range, an HLO opcode or a kernel. It must be known to be
 * communication: any kernel with "reduce" in its name would pass for a reduce. */
tl_collective_kind tl_collective_kind_of(tl_text name);

static inline const char *tl_collective_kind_name(tl_collective_kind kind) {
    return tl_collective_kinds[kind].name;
}

/* How the kernels of a collective's ranks depend on each other. */
typedef enum {
    TL_SYNCHRONISING, /* none ends before all have arrived */
    TL_ALLTOALLV,     /* the same, with sizes that differ by rank */
    TL_SEND,
    TL_RECEIVE,
    TL_EXCHANGE,         /* sends and recvs in one kernel */
    TL_OTHER_COLLECTIVE, /* such as a broadcast */
    TL_UNNAMED_COLLECTIVE,
} tl_collective_type;

/* `name` is the value of TL_KEY_COLLECTIVE, without quotes. */
tl_collective_type tl_collective_type_of(tl_text name, tl_collective_kind kind);

/* What follows the library in the name of a range like "nccl:all_reduce"; else absent. */
tl_text tl_range_collective(tl_text name);

/* The value that TL_KEY_COLLECTIVE would have, for a kernel that never carries it; or absent. */
tl_text tl_implied_collective(tl_text kernel_name);

#endif
