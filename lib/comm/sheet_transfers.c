/* The sheets of paired sends and recvs. */
#include "comm/sheets.h"

/* The fields of a kernel are the send's. */
typedef struct {
    tl_kernel_reader kernels;
    const tl_transfer *pairs;
} transfer_reader;

#define JOB (((const transfer_reader *)at->context)->kernels.job)
#define PAIR (((const transfer_reader *)at->context)->pairs + at->index)
#define SEND tl_job_kernel(JOB, PAIR->send)
#define RECEIVE tl_job_kernel(JOB, PAIR->receive)
#define SENT &JOB->calls, tl_job_call(JOB, PAIR->send), tl_transfer_elements(JOB, PAIR->send)

static uint32_t send_of(const tl_at *at) {
    return PAIR->send;
}

static tl_cell wait_of(const tl_comm_kernel *kernel, const tl_comm_kernel *partner) {
    return tl_time_cell(TL_MIN(TL_MAX(partner->start_ns - kernel->start_ns, 0), kernel->dur_ns));
}

TL_GETTER(destination, tl_integer_cell(tl_job_rank(JOB, PAIR->receive)->number))
TL_GETTER(elements, tl_call_value(SENT))
TL_GETTER(size, tl_number_cell(tl_mebibytes(tl_call_bytes(SENT))))
TL_GETTER(receive_start, tl_time_cell(RECEIVE->start_ns))
TL_GETTER(receive_duration, tl_time_cell(RECEIVE->dur_ns))
TL_GETTER(send_wait, wait_of(SEND, RECEIVE))
TL_GETTER(receive_wait, wait_of(RECEIVE, SEND))
TL_GETTER(latency, tl_time_cell(TL_MIN(SEND->dur_ns, RECEIVE->dur_ns)))
TL_GETTER(bandwidth_gib,
          tl_number_cell(tl_gibibytes_per_second(tl_call_bytes(SENT), latency(at).integer)))
TL_GETTER(bandwidth_gb,
          tl_number_cell(tl_gigabytes_per_second(tl_call_bytes(SENT), latency(at).integer)))
TL_GETTER(paired_by, tl_string_cell(PAIR->by_time ? "time" : "order"))

#define SEND_WAIT                                                                                  \
    TL_GET(send_wait), TL_NO_ROLE, TL_US, "how long the send waits for the recv to start"
#define RECEIVE_WAIT                                                                               \
    TL_GET(receive_wait), TL_NO_ROLE, TL_US, "how long the recv waits for the send to start"
#define LATENCY TL_GET(latency), TL_IS_GPU_TIME, TL_US, "the shorter of the two kernels"
#define BANDWIDTH_GIB TL_GET(bandwidth_gib), TL_NO_ROLE, TL_GIB_PER_S, "the size over the latency"
#define BANDWIDTH_GB TL_GET(bandwidth_gb), TL_NO_ROLE, TL_GB_PER_S, "algo bw in powers of ten"

static const tl_field transfer_fields[] = {
    {TL_KEY_GROUP_NAME, TL_KEY, TL_CALL_GROUP_NAME},
    {"src_rank", TL_KEY, TL_GET(tl_kernel_rank), TL_IS_SENDER, TL_NO_UNIT, "the rank that sends"},
    {"dst_rank", TL_KEY, TL_GET(destination), TL_IS_RECEIVER, TL_NO_UNIT, "the rank that receives"},
    {"dtype", TL_KEY, TL_CALL_DTYPE},
    {"msg nelems", TL_KEY, TL_GET(elements), TL_NO_ROLE, TL_NO_UNIT, "elements sent"},
    {"msg size (MB)", TL_FIRST, TL_GET(size), TL_IS_BYTES, TL_MIB, "the size sent"},
    {0},
};

/* clang-format off */
static const tl_field summary_fields[] = {
    {TL_INCLUDE(transfer_fields)},
    {"count", TL_COUNT, {0}, TL_IS_COUNT, TL_NO_UNIT, "how many the row stands for"},
    {"Total comm latency (ms)", TL_SUM, TL_GET(latency), TL_IS_GPU_TIME, TL_MS, "the sum of the latencies"},
    {"comm_latency", TL_STATS, LATENCY},
    {"send_wait_time", TL_STATS, SEND_WAIT},
    {"recv_wait_time", TL_STATS, RECEIVE_WAIT},
    {"algo bw (GB/s)", TL_STATS, BANDWIDTH_GIB},
    {"algo bw (10^9 B/s)", TL_STATS, BANDWIDTH_GB},
    {0},
};

static const tl_field pair_fields[] = {
    {TL_INCLUDE(transfer_fields)},
    {"send_ts", TL_KEY, TL_KERNEL_START},
    {"send_dur", TL_KEY, TL_KERNEL_DURATION},
    {"recv_ts", TL_KEY, TL_GET(receive_start), TL_IS_ID, TL_NO_UNIT, "the recv's start"},
    {"recv_dur", TL_KEY, TL_GET(receive_duration), TL_NO_ROLE, TL_US, "the recv's duration"},
    {"send_wait_time", TL_KEY, SEND_WAIT},
    {"recv_wait_time", TL_KEY, RECEIVE_WAIT},
    {"comm_latency", TL_KEY, LATENCY},
    {"algo bw (GB/s)", TL_KEY, BANDWIDTH_GIB},
    {"algo bw (10^9 B/s)", TL_KEY, BANDWIDTH_GB},
    {"paired_by", TL_KEY, TL_GET(paired_by), TL_NO_ROLE, TL_NO_UNIT, "order, or time where the trace names no peer"},
    {0},
};
/* clang-format on */

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    tl_comm_report *report = context;
    transfer_reader reader = {{&report->job, send_of}, report->matching.transfers.items};
    tl_items pairs = {&reader, .count = report->matching.transfers.count};
    if (def->fields == summary_fields)
        tl_write_summary(report, def, pairs, latency);
    else
        tl_write_items(report, def, pairs);
    tl_kernel_reader_free(&reader.kernels);
    return NULL;
}

const tl_sheet_def tl_transfer_summary_def = {"nccl_summary_send_recv",
                                              "Sends and recvs by their ranks and size.",
                                              summary_fields, make, .ranked = true};
const tl_sheet_def tl_transfers_def = {"nccl_send_recv", "Every send with its recv.",
                                       pair_fields,      make,
                                       .ranked = true,   .needs = TL_WITH_DETAILS};
