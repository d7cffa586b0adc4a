/* The fields of a collective as cells: what its members' kernels say together, and each alone. */
#ifndef TL_COMM_COLLECTIVE_H
#define TL_COMM_COLLECTIVE_H

#include "base/map.h"
#include "comm/sheets.h"

/* The fields of a kernel are those of the collective's lowest rank. */
enum {
    TL_FIELD_NAME_OR_UNKNOWN = TL_KERNEL_FIELD_COUNT,
    TL_FIELD_DTYPE_OR_UNKNOWN,
    TL_FIELD_ELEMENTS_OR_UNKNOWN,
    TL_FIELD_MEMBER_COUNT,
    TL_FIELD_SHORTEST,
    TL_FIELD_LONGEST,
    TL_FIELD_MEAN_DURATION,
    TL_FIELD_WALL_TIME,
    TL_FIELD_START_SKEW,
    TL_FIELD_END_SKEW,
    TL_FIELD_EARLIEST_RANK,
    TL_FIELD_MEAN_WAIT,
    TL_FIELD_ALGORITHM_GIB,
    TL_FIELD_BUS_GIB,
    TL_FIELD_ALGORITHM_GB,
    TL_FIELD_BUS_GB,
    TL_FIELD_TOTAL_MIB,
    TL_FIELD_TOTAL_ELEMENTS,
    TL_FIELD_THROUGHPUT_GIB,
    TL_FIELD_THROUGHPUT_GB,
    TL_FIELD_FASTEST_GIB,
    TL_FIELD_SLOWEST_GIB,
    TL_FIELD_IMBALANCE,
    /* With the fields of a kernel, these are for the columns of each rank. */
    TL_MEMBER_WAIT,
    TL_MEMBER_START_SKEW,
    TL_MEMBER_END_SKEW,
    TL_COLLECTIVE_FIELD_COUNT
};

/* What the members of one collective come to. */
typedef struct {
    tl_span members;
    int64_t first_start_ns, last_start_ns, first_end_ns, last_end_ns;
    int64_t shortest_ns, longest_ns;
    double total_duration_ns, total_wait_ns;
    uint32_t earliest; /* the kernel that starts first; of the highest rank on a tie */
    int64_t total_elements;
    double total_bytes, most_bytes;
    double fastest_gib, slowest_gib; /* a second */
} tl_collective;

/* Reads the collectives of one kind, which it calls items. The holder frees it. */
typedef struct {
    tl_kernel_reader kernels;
    const tl_groups *collectives;
    tl_indices items;
    tl_indices ranks;         /* that are in any of them, in order of first appearance */
    uint32_t *place_of_rank;  /* in `ranks`, or TL_NONE */
    uint32_t *kernel_of_rank; /* among `spread`, or TL_NONE */
    tl_span spread;
    tl_collective current;
    TL_VECTOR(tl_collective) large;
    tl_map place_of_large;
} tl_collective_reader;

tl_collective_reader tl_read_synchronising(const tl_comm_report *report);
tl_collective_reader tl_read_all_to_allv(const tl_comm_report *report);
void tl_collective_reader_free(tl_collective_reader *reader);

/* Valid until another item is read. */
const tl_collective *tl_collective_at(tl_collective_reader *reader, uint32_t item);

tl_fields tl_collective_fields(tl_collective_reader *reader);

/* The columns of a sheet with a row for each collective. Each list in `of_ranks` is repeated for
 * every rank, titled rank_R_TITLE. */
typedef struct {
    const tl_column *leading, *of_ranks[2], *trailing;
} tl_collective_columns;

/* As tl_write_rows(). The columns of ranks are left out, with a warning, if they would make the
 * sheet too large for anything to read. */
void tl_write_collectives(tl_comm_report *report, const char *name,
                          const tl_collective_columns *parts, tl_collective_reader *reader,
                          tl_groups rows);

#endif
