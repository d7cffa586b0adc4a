/* The sheets of synchronising collectives, where the shortest kernel is the transfer alone. */
#include "comm/collective.h"

enum { WITH_ALGORITHM_BANDWIDTH = TL_WITH_NODES << 1, WITH_BUS_BANDWIDTH = TL_WITH_NODES << 2 };

static const tl_column summary_columns[] = {
    {"Collective name", TL_KEY, TL_FIELD_NAME_OR_UNKNOWN},
    {"dtype", TL_KEY, TL_FIELD_DTYPE_OR_UNKNOWN},
    {"In msg nelems", TL_KEY, TL_FIELD_ELEMENTS_OR_UNKNOWN},
    {"Process Group Name", TL_FIRST, TL_ARG_GROUP_NAME},
    {"Group size", TL_KEY, TL_ARG_GROUP_SIZE},
    {"Full msg size (MB)", TL_FIRST, TL_KERNEL_FULL_MIB},
    {"comm_latency", TL_STATS, TL_FIELD_SHORTEST},
    {"skew in start time", TL_STATS, TL_FIELD_START_SKEW},
    {"skew in end time", TL_STATS, TL_FIELD_END_SKEW},
    {"algo bw (GB/s)", TL_STATS, TL_FIELD_ALGORITHM_GIB, WITH_ALGORITHM_BANDWIDTH},
    {"bus bw (GB/s)", TL_STATS, TL_FIELD_BUS_GIB, WITH_BUS_BANDWIDTH},
    {"count", TL_COUNT},
    {"Total comm latency (ms)", TL_SUM, TL_FIELD_SHORTEST, .divisor = 1e3},
    {"algo bw (10^9 B/s)", TL_STATS, TL_FIELD_ALGORITHM_GB, WITH_ALGORITHM_BANDWIDTH},
    {"bus bw (10^9 B/s)", TL_STATS, TL_FIELD_BUS_GB, WITH_BUS_BANDWIDTH},
    {0},
};

static const tl_column leading_columns[] = {
    {"collective_id", TL_KEY, TL_KERNEL_COLLECTIVE_ID},
    TL_GROUP_COLUMNS,
    {"In msg nelems", TL_KEY, TL_ARG_IN_ELEMENTS},
    {"Out msg nelems", TL_KEY, TL_ARG_OUT_ELEMENTS},
    {"In msg size (MB)", TL_KEY, TL_KERNEL_IN_MIB},
    {"Out msg size (MB)", TL_KEY, TL_KERNEL_OUT_MIB},
    {"Full msg size (MB)", TL_KEY, TL_KERNEL_FULL_MIB},
    {"comm_latency", TL_KEY, TL_FIELD_SHORTEST},
    {"skew in start time", TL_KEY, TL_FIELD_START_SKEW},
    {"earliest arrival rank", TL_KEY, TL_FIELD_EARLIEST_RANK},
    {"avg_wait_time", TL_KEY, TL_FIELD_MEAN_WAIT},
    {"skew in end time", TL_KEY, TL_FIELD_END_SKEW},
    {"algo bw (GB/s)", TL_KEY, TL_FIELD_ALGORITHM_GIB},
    {"bus bw (GB/s)", TL_KEY, TL_FIELD_BUS_GIB},
    {0},
};

static const tl_column time_columns[] = {
    {"ts", TL_KEY, TL_KERNEL_START}, {"dur", TL_KEY, TL_KERNEL_DURATION}, {0}};

static const tl_column wait_columns[] = {{"wait_time", TL_KEY, TL_MEMBER_WAIT}, {0}};

static const tl_column trailing_columns[] = {
    {"node_span", TL_KEY, TL_KERNEL_NODE_SPAN, TL_WITH_NODES},
    {"algo bw (10^9 B/s)", TL_KEY, TL_FIELD_ALGORITHM_GB},
    {"bus bw (10^9 B/s)", TL_KEY, TL_FIELD_BUS_GB},
    {"ranks_matched", TL_KEY, TL_FIELD_MEMBER_COUNT},
    {0},
};

static const tl_collective_columns columns = {
    leading_columns, {time_columns, wait_columns}, trailing_columns};

void tl_write_synchronising_summary(tl_comm_report *report, const char *name) {
    tl_collective_reader reader = tl_read_synchronising(report);
    tl_fields fields = tl_collective_fields(&reader);
    TL_EACH(item, reader.items) {
        if (tl_cell_is_number(fields.of_item(&reader, *item, TL_FIELD_ALGORITHM_GIB)))
            fields.features |= WITH_ALGORITHM_BANDWIDTH;
        if (tl_cell_is_number(fields.of_item(&reader, *item, TL_FIELD_BUS_GIB)))
            fields.features |= WITH_BUS_BANDWIDTH;
    }
    tl_write_summary(report, name, summary_columns, fields, reader.items.items, reader.items.count,
                     TL_FIELD_SHORTEST);
    tl_collective_reader_free(&reader);
}

void tl_write_synchronising(tl_comm_report *report, const char *name) {
    tl_collective_reader reader = tl_read_synchronising(report);
    tl_write_collectives(report, name, &columns, &reader,
                         tl_row_for_each(reader.items.items, reader.items.count));
    tl_collective_reader_free(&reader);
}
