/* The sheets of synchronising collectives, where the shortest kernel is the transfer alone. */
#include "comm/collective.h"

enum { WITH_ALGORITHM_BANDWIDTH = TL_WITH_RANKS << 1, WITH_BUS_BANDWIDTH = TL_WITH_RANKS << 2 };

enum { IN_GIB = 1, OF_BUS = 2 };

static const tl_job *job_of(const tl_at *at) {
    return ((const tl_kernel_reader *)at->context)->job;
}

static tl_cell or_unknown(const tl_at *at) {
    tl_cell cell = tl_kernel_arg(at);
    return cell.kind == TL_CELL_EMPTY ? tl_string_cell("Unknown") : cell;
}

static tl_cell bandwidth(const tl_at *at) {
    const tl_job *job = job_of(at);
    const tl_comm_call *call = tl_job_call(job, TL_COLLECTIVE->members.items[0]);
    double rate = (at->argument & IN_GIB ? tl_gibibytes_per_second : tl_gigabytes_per_second)(
        tl_call_full_bytes(&job->calls, call), TL_COLLECTIVE->shortest_ns);
    return tl_number_cell(rate *
                          (at->argument & OF_BUS ? tl_call_bus_factor(&job->calls, call) : 1));
}

static tl_cell member_wait(const tl_at *at) {
    const tl_comm_kernel *member = tl_member_at(at);
    return member ? tl_time_cell(TL_COLLECTIVE->last_start_ns - member->start_ns) : TL_EMPTY;
}

TL_GETTER(latency, tl_time_cell(TL_COLLECTIVE->shortest_ns))
TL_GETTER(earliest_rank, tl_integer_cell(tl_job_rank(job_of(at), TL_COLLECTIVE->earliest)->number))
TL_GETTER(mean_wait, tl_number_cell(TL_COLLECTIVE->total_wait_ns /
                                    ((double)TL_COLLECTIVE->members.count * 1e3)))

#define LATENCY                                                                                    \
    TL_GET(latency), TL_IS_GPU_TIME, TL_US, "the shortest kernel, which is the transfer alone"
#define ALGORITHM_GIB                                                                              \
    TL_GET(bandwidth, IN_GIB), TL_NO_ROLE, TL_GIB_PER_S, "the full size over the latency"
#define BUS_GIB                                                                                    \
    TL_GET(bandwidth, IN_GIB + OF_BUS), TL_IS_BUS_RATE, TL_GIB_PER_S,                              \
        "algo bw times the bus factor of nccl-tests"
#define ALGORITHM_GB TL_GET(bandwidth), TL_NO_ROLE, TL_GB_PER_S, "algo bw in powers of ten"
#define BUS_GB TL_GET(bandwidth, OF_BUS), TL_NO_ROLE, TL_GB_PER_S, "bus bw in powers of ten"

/* clang-format off */
static const tl_field summary_fields[] = {
    {"Collective name", TL_KEY, TL_GET(or_unknown, TL_ARG_COLLECTIVE), TL_IS_NAME, TL_NO_UNIT, "the collective, as the trace names it"},
    {"dtype", TL_KEY, TL_GET(or_unknown, TL_ARG_DTYPE), TL_IS_TYPES, TL_NO_UNIT, "the element type"},
    {"In msg nelems", TL_KEY, TL_GET(or_unknown, TL_ARG_IN_ELEMENTS), TL_NO_ROLE, TL_NO_UNIT, "elements of one rank's input"},
    {"Process Group Name", TL_FIRST, TL_CALL_GROUP_NAME},
    {"Group size", TL_KEY, TL_CALL_GROUP_SIZE},
    {"Full msg size (MB)", TL_FIRST, TL_KERNEL_FULL_MIB},
    {"comm_latency", TL_STATS, LATENCY},
    {"skew in start time", TL_STATS, TL_FIELD_START_SKEW},
    {"skew in end time", TL_STATS, TL_FIELD_END_SKEW},
    {"algo bw (GB/s)", TL_STATS, ALGORITHM_GIB, WITH_ALGORITHM_BANDWIDTH},
    {"bus bw (GB/s)", TL_STATS, BUS_GIB, WITH_BUS_BANDWIDTH},
    {"count", TL_COUNT, {0}, TL_IS_COUNT, TL_NO_UNIT, "how many the row stands for"},
    {"Total comm latency (ms)", TL_SUM, TL_GET(latency), TL_IS_GPU_TIME, TL_MS, "the sum of the latencies"},
    {"algo bw (10^9 B/s)", TL_STATS, ALGORITHM_GB, WITH_ALGORITHM_BANDWIDTH},
    {"bus bw (10^9 B/s)", TL_STATS, BUS_GB, WITH_BUS_BANDWIDTH},
    {0},
};

static const tl_field time_fields[] = {
    {"rank_*_ts", TL_VALUE, TL_GET(tl_kernel_start, TL_OF_EACH_RANK), TL_IS_ID, TL_NO_UNIT, "the start of the rank's kernel"},
    {"rank_*_dur", TL_VALUE, TL_GET(tl_kernel_duration, TL_OF_EACH_RANK), TL_NO_ROLE, TL_US, "its duration"},
    {0},
};

static const tl_field wait_fields[] = {
    {"rank_*_wait_time", TL_VALUE, TL_GET(member_wait), TL_NO_ROLE, TL_US, "how long the rank waits for the last to start"},
    {0},
};

static const tl_field fields[] = {
    {"collective_id", TL_KEY, TL_KERNEL_COLLECTIVE_ID},
    {TL_INCLUDE(tl_group_fields)},
    {"In msg nelems", TL_KEY, TL_CALL_IN_ELEMENTS},
    {"Out msg nelems", TL_KEY, TL_CALL_OUT_ELEMENTS},
    {"In msg size (MB)", TL_KEY, TL_KERNEL_IN_MIB},
    {"Out msg size (MB)", TL_KEY, TL_KERNEL_OUT_MIB},
    {"Full msg size (MB)", TL_KEY, TL_KERNEL_FULL_MIB},
    {"comm_latency", TL_KEY, LATENCY},
    {"skew in start time", TL_KEY, TL_FIELD_START_SKEW},
    {"earliest arrival rank", TL_KEY, TL_GET(earliest_rank), TL_IS_ID, TL_NO_UNIT, "the rank that starts first"},
    {"avg_wait_time", TL_KEY, TL_GET(mean_wait), TL_NO_ROLE, TL_US, "the mean of the ranks' waits for the last to start"},
    {"skew in end time", TL_KEY, TL_FIELD_END_SKEW},
    {"algo bw (GB/s)", TL_KEY, ALGORITHM_GIB},
    {"bus bw (GB/s)", TL_KEY, BUS_GIB},
    {TL_INCLUDE(time_fields), .needs = TL_WITH_RANKS, .names = tl_rank_names},
    {TL_INCLUDE(wait_fields), .needs = TL_WITH_RANKS, .names = tl_rank_names},
    {"node_span", TL_KEY, TL_KERNEL_NODE_SPAN, TL_WITH_NODES},
    {"algo bw (10^9 B/s)", TL_KEY, ALGORITHM_GB},
    {"bus bw (10^9 B/s)", TL_KEY, BUS_GB},
    {"ranks_matched", TL_KEY, TL_FIELD_MEMBER_COUNT},
    {0},
};
/* clang-format on */

static tl_sheet *make_summary(const tl_sheet_def *def, void *report) {
    tl_collective_reader reader =
        def->argument ? tl_read_rooted(report) : tl_read_synchronising(report);
    tl_items items = tl_collective_items(&reader);
    TL_EACH(item, reader.items) {
        if (tl_cell_is_number(bandwidth(&(tl_at){&reader, .index = *item, .argument = IN_GIB})))
            items.features |= WITH_ALGORITHM_BANDWIDTH;
        if (tl_cell_is_number(
                bandwidth(&(tl_at){&reader, .index = *item, .argument = IN_GIB + OF_BUS})))
            items.features |= WITH_BUS_BANDWIDTH;
    }
    tl_write_summary(report, def, items, latency);
    tl_collective_reader_free(&reader);
    return NULL;
}

static tl_sheet *make_list(const tl_sheet_def *def, void *report) {
    tl_collective_reader reader = tl_read_synchronising(report);
    tl_write_collectives(report, def, &reader);
    tl_collective_reader_free(&reader);
    return NULL;
}

const tl_sheet_def tl_synchronising_summary_def = {"nccl_summary_implicit_sync",
                                                   "Synchronising collectives by kind and size.",
                                                   summary_fields,
                                                   make_summary,
                                                   .ranked = true,
                                                   .even_if_empty = true};
const tl_sheet_def tl_rooted_summary_def = {
    "nccl_summary_broadcast", "Broadcasts and reduces by size. Their root waits for nobody.",
    summary_fields,           make_summary,
    .ranked = true,           .argument = true};
const tl_sheet_def tl_synchronising_def = {
    "nccl_implicit_sync",
    "Every synchronising collective, with the times of each rank.",
    fields,
    make_list,
    .ranked = true,
    .even_if_empty = true,
    .needs = TL_WITH_DETAILS};
