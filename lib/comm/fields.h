/* The fields of a kernel as cells, for the lists of columns that the sheets are made from. */
#ifndef TL_COMM_FIELDS_H
#define TL_COMM_FIELDS_H

#include "comm/job.h"

/* The args of comm/call.h are fields too, and a sheet's own follow these. */
enum {
    TL_KERNEL_COLLECTIVE_ID = TL_ARG_COUNT,
    TL_KERNEL_INDEX,
    TL_KERNEL_RANK,
    TL_KERNEL_START,
    TL_KERNEL_DURATION,
    TL_KERNEL_IN_MIB,
    TL_KERNEL_OUT_MIB,
    TL_KERNEL_FULL_MIB,
    TL_KERNEL_NODE,
    TL_KERNEL_NODE_SPAN,
    TL_KERNEL_FIELD_COUNT
};

/* The feature that the node columns need. */
enum { TL_WITH_NODES = 1 << 0 };

/* The columns that say which collective of which group a row is about. */
#define TL_GROUP_COLUMNS                                                                           \
    {"Process Group Name", TL_KEY, TL_ARG_GROUP_NAME},                                             \
        {"Process Group Ranks", TL_KEY, TL_ARG_GROUP_RANKS},                                       \
        {"Collective name", TL_KEY, TL_ARG_COLLECTIVE}, {"Group size", TL_KEY, TL_ARG_GROUP_SIZE}, \
    {                                                                                              \
        "dtype", TL_KEY, TL_ARG_DTYPE                                                              \
    }

/* Borrows a job. The holder frees it. */
typedef struct {
    const tl_job *job;
    tl_buffer text;
    tl_integers numbers;
} tl_kernel_reader;

void tl_kernel_reader_free(tl_kernel_reader *reader);

/* An of_item function, whose context is a tl_kernel_reader. */
tl_cell tl_kernel_cell(void *reader, uint32_t kernel, int field);

static inline unsigned tl_job_features(const tl_job *job) {
    return job->gpus_per_node ? TL_WITH_NODES : 0;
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
void tl_groups_sort_by_sum(tl_groups *groups, const tl_fields *fields, int field);

#endif
