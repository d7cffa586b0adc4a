/* The collectives of JAX profiles, which are known by their HLO instruction.
 *
 * The n-th kernel of an instruction on every GPU is a slice, and each replica group of a slice
 * gives one measurement. The table owns everything; all zeros is an empty one. */
#ifndef TL_COMM_HLO_H
#define TL_COMM_HLO_H

#include "base/intern.h"
#include "base/map.h"
#include "formats/vendor.h"
#include "table/groups.h"
#include "tree/trace.h"

typedef struct {
    tl_text name, module, replica_string, replica_groups; /* the last is a Python literal */
    tl_collective_kind kind;
    double data_bytes; /* NaN if unknown */
    tl_indices members, group_ends;
} tl_hlo_call;

typedef struct {
    int64_t start_ns, dur_ns, correlation;
    uint32_t call, node, gpu_rank;
    uint32_t index; /* among the kernels of its call and GPU, once measured */
    tl_id pid, process_name;
} tl_hlo_kernel;

typedef struct {
    uint32_t slice, group;
    uint32_t fastest;          /* the kernel that waited least */
    uint32_t present, members; /* how many of the group have a kernel, and how many it has */
    double bytes, bandwidth, bus_factor;
} tl_hlo_measurement;

typedef struct {
    TL_VECTOR(tl_hlo_call) calls;
    TL_VECTOR(tl_hlo_kernel) kernels;
    tl_strings call_keys, texts;
    tl_buffer scratch;
    tl_arena arena;
    /* Set by tl_hlo_measure(). */
    tl_groups slices;                           /* of kernels, each by rank */
    TL_VECTOR(tl_hlo_measurement) measurements; /* by slice */
} tl_hlo_collectives;

void tl_hlo_collectives_free(tl_hlo_collectives *table);

/* `node` is the rank of the source, which holds all the GPUs of a host. */
void tl_hlo_add_kernel(tl_hlo_collectives *table, uint32_t node, const tl_trace *trace,
                       uint32_t kernel);

/* Does its work once, after the last kernel has been added. */
void tl_hlo_measure(tl_hlo_collectives *table);

tl_span tl_hlo_group_ranks(const tl_hlo_call *call, uint32_t group);

/* The kernel of a GPU in a slice, or TL_NONE. */
uint32_t tl_hlo_slice_kernel(const tl_hlo_collectives *table, uint32_t slice, uint32_t gpu_rank);

#endif
