/* The sheets of all_to_allv, whose members move different amounts and so have no one latency. */
#include "base/sort.h"
#include "comm/collective.h"

#define ALL TL_COLLECTIVE
#define WALL_NS (ALL->last_end_ns - ALL->first_start_ns)

TL_GETTER(total_size, tl_number_cell(tl_mebibytes(ALL->total_bytes)))
TL_GETTER(total_elements, tl_integer_cell(ALL->total_elements))
TL_GETTER(wall_time, tl_time_cell(WALL_NS))
TL_GETTER(throughput_gib, tl_number_cell(tl_gibibytes_per_second(ALL->total_bytes, WALL_NS)))
TL_GETTER(throughput_gb, tl_number_cell(tl_gigabytes_per_second(ALL->total_bytes, WALL_NS)))
TL_GETTER(imbalance,
          tl_number_cell(tl_ratio(ALL->most_bytes, ALL->total_bytes / (double)ALL->members.count)))
TL_GETTER(longest, tl_time_cell(ALL->longest_ns))
TL_GETTER(shortest, tl_time_cell(ALL->shortest_ns))
TL_GETTER(mean_duration,
          tl_number_cell(ALL->total_duration_ns / ((double)ALL->members.count * 1e3)))
/* With an argument, in powers of ten. */
TL_GETTER(fastest, tl_number_cell(ALL->fastest_gib / (at->argument ? 1e9 / 0x1p30 : 1)))
TL_GETTER(slowest, tl_number_cell(ALL->slowest_gib / (at->argument ? 1e9 / 0x1p30 : 1)))

/* With an argument, of the ends. */
static tl_cell member_skew(const tl_at *at) {
    const tl_comm_kernel *member = tl_member_at(at);
    if (!member)
        return TL_EMPTY;
    return tl_time_cell(at->argument ? ALL->last_end_ns - (member->start_ns + member->dur_ns)
                                     : member->start_ns - ALL->first_start_ns);
}

#define TOTAL_MIB TL_GET(total_size), TL_IS_BYTES, TL_MIB, "the inputs of all ranks"
#define WALL_TIME TL_GET(wall_time), TL_IS_TIME, TL_US, "from the first start to the last end"
#define THROUGHPUT_GIB                                                                             \
    TL_GET(throughput_gib), TL_IS_BYTE_RATE, TL_GIB_PER_S, "all data over the wall time"
#define THROUGHPUT_GB TL_GET(throughput_gb), TL_NO_ROLE, TL_GB_PER_S, "throughput in powers of ten"
#define IMBALANCE                                                                                  \
    TL_GET(imbalance), TL_IS_IMBALANCE, TL_NO_UNIT, "the largest input over the mean one"
#define LONGEST TL_GET(longest), TL_NO_ROLE, TL_US, "the longest kernel"

/* clang-format off */
static const tl_field summary_fields[] = {
    {"Process Group Name", TL_KEY, TL_CALL_GROUP_NAME},
    {"dtype", TL_KEY, TL_CALL_DTYPE},
    {"total data communicated (MB)", TL_STATS, TOTAL_MIB},
    {"wall_time (us)", TL_STATS, WALL_TIME},
    {"Total wall_time (us)", TL_SUM, TL_GET(wall_time), TL_NO_ROLE, TL_US, "the sum of the wall times"},
    {"throughput (GB/s)", TL_STATS, THROUGHPUT_GIB},
    {"size_imbalance_mean", TL_MEAN, IMBALANCE},
    {"size_imbalance_max", TL_GREATEST, IMBALANCE},
    {"max_rank_dur (us)_mean", TL_MEAN, LONGEST},
    {"max_rank_dur (us)_max", TL_GREATEST, LONGEST},
    {"skew in start time_mean", TL_MEAN, TL_FIELD_START_SKEW},
    {"skew in start time_max", TL_GREATEST, TL_FIELD_START_SKEW},
    {"skew in end time_mean", TL_MEAN, TL_FIELD_END_SKEW},
    {"skew in end time_max", TL_GREATEST, TL_FIELD_END_SKEW},
    {"count", TL_COUNT, {0}, TL_IS_COUNT, TL_NO_UNIT, "how many the row stands for"},
    {"Process Group Ranks", TL_FIRST, TL_CALL_GROUP_RANKS},
    {"Collective name", TL_FIRST, TL_CALL_COLLECTIVE},
    {"Group size", TL_FIRST, TL_CALL_GROUP_SIZE},
    {"Total wall_time (ms)", TL_SUM, TL_GET(wall_time), TL_IS_TIME, TL_MS, "the sum of the wall times"},
    {"node_span", TL_FIRST, TL_KERNEL_NODE_SPAN, TL_WITH_NODES},
    {"throughput (10^9 B/s)", TL_STATS, THROUGHPUT_GB},
    {0},
};

static const tl_field kernel_fields[] = {
    {"rank_*_ts", TL_VALUE, TL_GET(tl_kernel_start, TL_OF_EACH_RANK), TL_IS_ID, TL_NO_UNIT, "the start of the rank's kernel"},
    {"rank_*_dur", TL_VALUE, TL_GET(tl_kernel_duration, TL_OF_EACH_RANK), TL_NO_ROLE, TL_US, "its duration"},
    {"rank_*_In msg nelems", TL_VALUE, TL_GET(tl_kernel_arg, TL_OF_EACH_RANK + TL_ARG_IN_ELEMENTS), TL_NO_ROLE, TL_NO_UNIT, "elements of its input"},
    {"rank_*_Out msg nelems", TL_VALUE, TL_GET(tl_kernel_arg, TL_OF_EACH_RANK + TL_ARG_OUT_ELEMENTS), TL_NO_ROLE, TL_NO_UNIT, "elements of its output"},
    {"rank_*_In msg size (MB)", TL_VALUE, TL_GET(tl_kernel_size, TL_OF_EACH_RANK + TL_ARG_IN_ELEMENTS), TL_NO_ROLE, TL_MIB, "its input"},
    {"rank_*_Out msg size (MB)", TL_VALUE, TL_GET(tl_kernel_size, TL_OF_EACH_RANK + TL_ARG_OUT_ELEMENTS), TL_NO_ROLE, TL_MIB, "its output"},
    {"rank_*_In split size", TL_VALUE, TL_GET(tl_kernel_arg, TL_OF_EACH_RANK + TL_ARG_IN_SPLITS), TL_NO_ROLE, TL_NO_UNIT, "how its input is divided"},
    {"rank_*_Out split size", TL_VALUE, TL_GET(tl_kernel_arg, TL_OF_EACH_RANK + TL_ARG_OUT_SPLITS), TL_NO_ROLE, TL_NO_UNIT, "how its output is divided"},
    {0},
};

static const tl_field skew_fields[] = {
    {"rank_*_skew in start time", TL_VALUE, TL_GET(member_skew), TL_NO_ROLE, TL_US, "from the first start to the rank's"},
    {"rank_*_skew in end time", TL_VALUE, TL_GET(member_skew, true), TL_NO_ROLE, TL_US, "from the rank's end to the last"},
    {0},
};

static const tl_field fields[] = {
    {"collective_id", TL_KEY, TL_KERNEL_COLLECTIVE_ID},
    {TL_INCLUDE(tl_group_fields)},
    {"stream", TL_KEY, TL_CALL_STREAM},
    {"total data communicated (MB)", TL_KEY, TOTAL_MIB},
    {"total nelems communicated", TL_KEY, TL_GET(total_elements), TL_NO_ROLE, TL_NO_UNIT, "elements of all inputs"},
    {"wall_time (us)", TL_KEY, WALL_TIME},
    {"max_rank_dur (us)", TL_KEY, LONGEST},
    {"min_rank_dur (us)", TL_KEY, TL_GET(shortest), TL_NO_ROLE, TL_US, "the shortest kernel"},
    {"avg_rank_dur (us)", TL_KEY, TL_GET(mean_duration), TL_NO_ROLE, TL_US, "the mean of the kernels' durations"},
    {"throughput (GB/s)", TL_KEY, THROUGHPUT_GIB},
    {"max_rank_throughput (GB/s)", TL_KEY, TL_GET(fastest), TL_NO_ROLE, TL_GIB_PER_S, "the most that a rank sends over its kernel's duration"},
    {"min_rank_throughput (GB/s)", TL_KEY, TL_GET(slowest), TL_NO_ROLE, TL_GIB_PER_S, "the least"},
    {"size_imbalance", TL_KEY, IMBALANCE},
    {"skew in start time", TL_KEY, TL_FIELD_START_SKEW},
    {"skew in end time", TL_KEY, TL_FIELD_END_SKEW},
    {TL_INCLUDE(kernel_fields), .needs = TL_WITH_RANKS, .names = tl_rank_names},
    {TL_INCLUDE(skew_fields), .needs = TL_WITH_RANKS, .names = tl_rank_names},
    {"node_span", TL_KEY, TL_KERNEL_NODE_SPAN, TL_WITH_NODES},
    {"throughput (10^9 B/s)", TL_KEY, THROUGHPUT_GB},
    {"max_rank_throughput (10^9 B/s)", TL_KEY, TL_GET(fastest, true), TL_NO_ROLE, TL_GB_PER_S, "max_rank_throughput in powers of ten"},
    {"min_rank_throughput (10^9 B/s)", TL_KEY, TL_GET(slowest, true), TL_NO_ROLE, TL_GB_PER_S, "min_rank_throughput in powers of ten"},
    {"ranks_matched", TL_KEY, TL_FIELD_MEMBER_COUNT},
    {0},
};
/* clang-format on */

static int largest_first(const void *context, uint32_t a, uint32_t b) {
    tl_collective_reader *reader = (tl_collective_reader *)context;
    double a_bytes = fmax(tl_collective_at(reader, a)->total_bytes, 0);
    double b_bytes = fmax(tl_collective_at(reader, b)->total_bytes, 0);
    return TL_COMPARE(b_bytes, a_bytes);
}

static tl_sheet *make(const tl_sheet_def *def, void *report) {
    tl_collective_reader reader = tl_read_all_to_allv(report);
    if (def->fields == summary_fields) {
        tl_write_summary(report, def, tl_collective_items(&reader), wall_time);
    } else {
        tl_sort(reader.items.items, reader.items.count, largest_first, &reader);
        tl_write_collectives(report, def, &reader);
    }
    tl_collective_reader_free(&reader);
    return NULL;
}

const tl_sheet_def tl_all_to_allv_summary_def = {"nccl_summary_all2allv",
                                                 "all_to_allv by group and element type.",
                                                 summary_fields, make, .ranked = true};
const tl_sheet_def tl_all_to_allv_def = {
    "nccl_all2allv", "Every all_to_allv, with the sizes and times of each rank.",
    fields,          make,
    .ranked = true,  .needs = TL_WITH_DETAILS};
