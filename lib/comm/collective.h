/* The fields of a collective as cells: what its members' kernels say together, and each alone. */
#ifndef TL_COMM_COLLECTIVE_H
#define TL_COMM_COLLECTIVE_H

#include "base/map.h"
#include "comm/sheets.h"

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
tl_collective_reader tl_read_rooted(const tl_comm_report *report);
tl_collective_reader tl_read_all_to_allv(const tl_comm_report *report);
void tl_collective_reader_free(tl_collective_reader *reader);

/* Valid until another item is read. */
const tl_collective *tl_collective_at(tl_collective_reader *reader, uint32_t item);

/* The fields of a kernel are those of a collective's lowest rank; or, with this bit in their
 * argument and within a list that tl_rank_names repeats, those of each rank. */
enum { TL_OF_EACH_RANK = TL_OWN_ARGUMENT };

/* The feature that the columns of each rank need. */
enum { TL_WITH_RANKS = TL_WITH_NODES << 1 };

tl_getter tl_rank_names, tl_collective_members, tl_collective_start_skew, tl_collective_end_skew;

/* clang-format off */
#define TL_FIELD_MEMBER_COUNT TL_GET(tl_collective_members), TL_NO_ROLE, TL_NO_UNIT, "ranks whose kernel was found"
#define TL_FIELD_START_SKEW TL_GET(tl_collective_start_skew), TL_IS_SKEW, TL_US, "from the first start to the last"
#define TL_FIELD_END_SKEW TL_GET(tl_collective_end_skew), TL_NO_ROLE, TL_US, "from the first end to the last"
/* clang-format on */

/* For getters: the item's collective; and the kernel of the column's rank, or NULL. */
#define TL_COLLECTIVE tl_collective_at(at->context, at->index)
const tl_comm_kernel *tl_member_at(const tl_at *at);

tl_items tl_collective_items(tl_collective_reader *reader);

/* A row for each collective. The columns of ranks are left out, with a warning, if they would make
 * the sheet too large for anything to read. */
void tl_write_collectives(tl_comm_report *report, const tl_sheet_def *def,
                          tl_collective_reader *reader);

#endif
