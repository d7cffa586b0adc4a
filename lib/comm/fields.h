/* The fields of a collective kernel. */
#ifndef TL_COMM_FIELDS_H
#define TL_COMM_FIELDS_H

#include "comm/job.h"

/* The context of the getters below, or the first member of it. The holder frees it. */
typedef struct {
    const tl_job *job;
    uint32_t (*kernel_of)(const tl_at *at); /* NULL if the items are kernels; may give TL_NONE */
    tl_buffer text;
    tl_integers numbers;
} tl_kernel_reader;

void tl_kernel_reader_free(tl_kernel_reader *reader);

/* The argument of the first two is a tl_call_arg. Bits from TL_OWN_ARGUMENT on are for kernel_of.
 */
tl_getter tl_kernel_arg, tl_kernel_size, tl_kernel_full_size, tl_kernel_group,
    tl_kernel_collective_id, tl_kernel_rank, tl_kernel_start, tl_kernel_duration, tl_kernel_node,
    tl_kernel_node_span;

enum { TL_OWN_ARGUMENT = 1 << 8 };

/* Each is the read, role, unit and help of a field that several sheets have. */
/* clang-format off */
#define TL_CALL_GROUP_NAME TL_GET(tl_kernel_group), TL_IS_GROUP, TL_NO_UNIT, "the process group"
#define TL_CALL_GROUP_RANKS TL_GET(tl_kernel_arg, TL_ARG_GROUP_RANKS), TL_NO_ROLE, TL_NO_UNIT, "the group's ranks"
#define TL_CALL_COLLECTIVE TL_GET(tl_kernel_arg, TL_ARG_COLLECTIVE), TL_IS_NAME, TL_NO_UNIT, "the collective, as the trace names it"
#define TL_CALL_GROUP_SIZE TL_GET(tl_kernel_arg, TL_ARG_GROUP_SIZE), TL_IS_GROUP_SIZE, TL_NO_UNIT, "ranks in the group"
#define TL_CALL_DTYPE TL_GET(tl_kernel_arg, TL_ARG_DTYPE), TL_IS_TYPES, TL_NO_UNIT, "the element type"
#define TL_CALL_IN_ELEMENTS TL_GET(tl_kernel_arg, TL_ARG_IN_ELEMENTS), TL_NO_ROLE, TL_NO_UNIT, "elements of one rank's input"
#define TL_CALL_OUT_ELEMENTS TL_GET(tl_kernel_arg, TL_ARG_OUT_ELEMENTS), TL_NO_ROLE, TL_NO_UNIT, "elements of one rank's output"
#define TL_CALL_IN_SPLITS TL_GET(tl_kernel_arg, TL_ARG_IN_SPLITS), TL_NO_ROLE, TL_NO_UNIT, "how the input is divided among ranks"
#define TL_CALL_OUT_SPLITS TL_GET(tl_kernel_arg, TL_ARG_OUT_SPLITS), TL_NO_ROLE, TL_NO_UNIT, "how the output is divided among ranks"
#define TL_CALL_STREAM TL_GET(tl_kernel_arg, TL_ARG_STREAM), TL_IS_STREAM, TL_NO_UNIT, "the kernel's stream"
#define TL_KERNEL_COLLECTIVE_ID TL_GET(tl_kernel_collective_id), TL_IS_ID, TL_NO_UNIT, "the same for the kernels of one collective"
#define TL_KERNEL_RANK TL_GET(tl_kernel_rank), TL_IS_RANK, TL_NO_UNIT, "the kernel's rank"
#define TL_KERNEL_START TL_GET(tl_kernel_start), TL_IS_ID, TL_NO_UNIT, "the kernel's start"
#define TL_KERNEL_DURATION TL_GET(tl_kernel_duration), TL_IS_GPU_TIME, TL_US, "the kernel's duration"
#define TL_KERNEL_IN_MIB TL_GET(tl_kernel_size, TL_ARG_IN_ELEMENTS), TL_IS_INPUT_BYTES, TL_MIB, "one rank's input"
#define TL_KERNEL_OUT_MIB TL_GET(tl_kernel_size, TL_ARG_OUT_ELEMENTS), TL_NO_ROLE, TL_MIB, "one rank's output"
#define TL_KERNEL_FULL_MIB TL_GET(tl_kernel_full_size), TL_IS_BYTES, TL_MIB, "the size that bandwidths are worked out from"
#define TL_KERNEL_NODE TL_GET(tl_kernel_node), TL_IS_ID, TL_NO_UNIT, "the rank's machine"
#define TL_KERNEL_NODE_SPAN TL_GET(tl_kernel_node_span), TL_NO_ROLE, TL_NO_UNIT, "intra_node, inter_node or unknown"
/* clang-format on */

/* The keys that say which collective of which group a row is about. */
extern const tl_field tl_group_fields[];

/* The feature that the node columns need. */
enum { TL_WITH_NODES = 1 << 0 };

static inline unsigned tl_job_features(const tl_job *job) {
    return job->gpus_per_node || job->has_hosts ? TL_WITH_NODES : 0;
}

static inline double tl_mebibytes(double bytes) {
    return bytes / 0x1p20;
}

/* Bandwidths in 2^30 and in 10^9 bytes a second; NaN if the time is 0. */
static inline double tl_gibibytes_per_second(double bytes, int64_t time_ns) {
    return tl_ratio(bytes / 0x1p30, (double)time_ns / 1e9);
}

static inline double tl_gigabytes_per_second(double bytes, int64_t time_ns) {
    return tl_ratio(bytes, (double)time_ns);
}

/* Reorders groups by the sum of a field over their items, greatest first. */
void tl_groups_sort_by_sum(tl_groups *groups, void *context, tl_getter *get);

#endif
