/* The sheets of all_to_allv, whose members move different amounts and so have no one latency. */
#include "comm/collective.h"

static const tl_column summary_columns[] = {
    {"Process Group Name", TL_KEY, TL_ARG_GROUP_NAME},
    {"dtype", TL_KEY, TL_ARG_DTYPE},
    {"total data communicated (MB)", TL_STATS, TL_FIELD_TOTAL_MIB},
    {"wall_time (us)", TL_STATS, TL_FIELD_WALL_TIME},
    {"Total wall_time (us)", TL_SUM, TL_FIELD_WALL_TIME},
    {"throughput (GB/s)", TL_STATS, TL_FIELD_THROUGHPUT_GIB},
    {"size_imbalance_mean", TL_MEAN, TL_FIELD_IMBALANCE},
    {"size_imbalance_max", TL_GREATEST, TL_FIELD_IMBALANCE},
    {"max_rank_dur (us)_mean", TL_MEAN, TL_FIELD_LONGEST},
    {"max_rank_dur (us)_max", TL_GREATEST, TL_FIELD_LONGEST},
    {"skew in start time_mean", TL_MEAN, TL_FIELD_START_SKEW},
    {"skew in start time_max", TL_GREATEST, TL_FIELD_START_SKEW},
    {"skew in end time_mean", TL_MEAN, TL_FIELD_END_SKEW},
    {"skew in end time_max", TL_GREATEST, TL_FIELD_END_SKEW},
    {"count", TL_COUNT},
    {"Process Group Ranks", TL_FIRST, TL_ARG_GROUP_RANKS},
    {"Collective name", TL_FIRST, TL_ARG_COLLECTIVE},
    {"Group size", TL_FIRST, TL_ARG_GROUP_SIZE},
    {"Total wall_time (ms)", TL_SUM, TL_FIELD_WALL_TIME, .divisor = 1e3},
    {"node_span", TL_FIRST, TL_KERNEL_NODE_SPAN, TL_WITH_NODES},
    {"throughput (10^9 B/s)", TL_STATS, TL_FIELD_THROUGHPUT_GB},
    {0},
};

static const tl_column leading_columns[] = {
    {"collective_id", TL_KEY, TL_KERNEL_COLLECTIVE_ID},
    TL_GROUP_COLUMNS,
    {"stream", TL_KEY, TL_ARG_STREAM},
    {"total data communicated (MB)", TL_KEY, TL_FIELD_TOTAL_MIB},
    {"total nelems communicated", TL_KEY, TL_FIELD_TOTAL_ELEMENTS},
    {"wall_time (us)", TL_KEY, TL_FIELD_WALL_TIME},
    {"max_rank_dur (us)", TL_KEY, TL_FIELD_LONGEST},
    {"min_rank_dur (us)", TL_KEY, TL_FIELD_SHORTEST},
    {"avg_rank_dur (us)", TL_KEY, TL_FIELD_MEAN_DURATION},
    {"throughput (GB/s)", TL_KEY, TL_FIELD_THROUGHPUT_GIB},
    {"max_rank_throughput (GB/s)", TL_KEY, TL_FIELD_FASTEST_GIB},
    {"min_rank_throughput (GB/s)", TL_KEY, TL_FIELD_SLOWEST_GIB},
    {"size_imbalance", TL_KEY, TL_FIELD_IMBALANCE},
    {"skew in start time", TL_KEY, TL_FIELD_START_SKEW},
    {"skew in end time", TL_KEY, TL_FIELD_END_SKEW},
    {0},
};

static const tl_column kernel_columns[] = {
    {"ts", TL_KEY, TL_KERNEL_START},
    {"dur", TL_KEY, TL_KERNEL_DURATION},
    {"In msg nelems", TL_KEY, TL_ARG_IN_ELEMENTS},
    {"Out msg nelems", TL_KEY, TL_ARG_OUT_ELEMENTS},
    {"In msg size (MB)", TL_KEY, TL_KERNEL_IN_MIB},
    {"Out msg size (MB)", TL_KEY, TL_KERNEL_OUT_MIB},
    {"In split size", TL_KEY, TL_ARG_IN_SPLITS},
    {"Out split size", TL_KEY, TL_ARG_OUT_SPLITS},
    {0},
};

static const tl_column skew_columns[] = {
    {"skew in start time", TL_KEY, TL_MEMBER_START_SKEW},
    {"skew in end time", TL_KEY, TL_MEMBER_END_SKEW},
    {0},
};

static const tl_column trailing_columns[] = {
    {"node_span", TL_KEY, TL_KERNEL_NODE_SPAN, TL_WITH_NODES},
    {"throughput (10^9 B/s)", TL_KEY, TL_FIELD_THROUGHPUT_GB},
    {"max_rank_throughput (10^9 B/s)", TL_MEAN, TL_FIELD_FASTEST_GIB, .divisor = 1e9 / 0x1p30},
    {"min_rank_throughput (10^9 B/s)", TL_MEAN, TL_FIELD_SLOWEST_GIB, .divisor = 1e9 / 0x1p30},
    {"ranks_matched", TL_KEY, TL_FIELD_MEMBER_COUNT},
    {0},
};

static const tl_collective_columns columns = {
    leading_columns, {kernel_columns, skew_columns}, trailing_columns};

void tl_write_all_to_allv_summary(tl_comm_report *report, const char *name) {
    tl_collective_reader reader = tl_read_all_to_allv(report);
    if (reader.items.count)
        tl_write_summary(report, name, summary_columns, tl_collective_fields(&reader),
                         reader.items.items, reader.items.count, TL_FIELD_WALL_TIME);
    tl_collective_reader_free(&reader);
}

void tl_write_all_to_allv(tl_comm_report *report, const char *name) {
    tl_collective_reader reader = tl_read_all_to_allv(report);
    if (reader.items.count) {
        tl_fields fields = tl_collective_fields(&reader);
        tl_groups rows = tl_row_for_each(reader.items.items, reader.items.count);
        tl_groups_sort_by_sum(&rows, &fields, TL_FIELD_TOTAL_MIB);
        tl_write_collectives(report, name, &columns, &reader, rows);
    }
    tl_collective_reader_free(&reader);
}
