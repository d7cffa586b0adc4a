/* The sheets of paired sends and recvs. */
#include "comm/sheets.h"

/* The fields of a kernel are the send's. */
enum {
    DESTINATION = TL_KERNEL_FIELD_COUNT,
    ELEMENTS,
    SIZE_MIB,
    RECEIVE_START,
    RECEIVE_DURATION,
    SEND_WAIT,
    RECEIVE_WAIT,
    LATENCY,
    BANDWIDTH_GIB,
    BANDWIDTH_GB,
    PAIRED_BY,
};

#define TRANSFER_COLUMNS                                                                           \
    {"Process Group Name", TL_KEY, TL_ARG_GROUP_NAME}, {"src_rank", TL_KEY, TL_KERNEL_RANK},       \
        {"dst_rank", TL_KEY, DESTINATION}, {"dtype", TL_KEY, TL_ARG_DTYPE},                        \
        {"msg nelems", TL_KEY, ELEMENTS}, {                                                        \
        "msg size (MB)", TL_FIRST, SIZE_MIB                                                        \
    }

static const tl_column summary_columns[] = {
    TRANSFER_COLUMNS,
    {"count", TL_COUNT},
    {"Total comm latency (ms)", TL_SUM, LATENCY, .divisor = 1e3},
    {"comm_latency", TL_STATS, LATENCY},
    {"send_wait_time", TL_STATS, SEND_WAIT},
    {"recv_wait_time", TL_STATS, RECEIVE_WAIT},
    {"algo bw (GB/s)", TL_STATS, BANDWIDTH_GIB},
    {"algo bw (10^9 B/s)", TL_STATS, BANDWIDTH_GB},
    {0},
};

static const tl_column pair_columns[] = {
    TRANSFER_COLUMNS,
    {"send_ts", TL_KEY, TL_KERNEL_START},
    {"send_dur", TL_KEY, TL_KERNEL_DURATION},
    {"recv_ts", TL_KEY, RECEIVE_START},
    {"recv_dur", TL_KEY, RECEIVE_DURATION},
    {"send_wait_time", TL_KEY, SEND_WAIT},
    {"recv_wait_time", TL_KEY, RECEIVE_WAIT},
    {"comm_latency", TL_KEY, LATENCY},
    {"algo bw (GB/s)", TL_KEY, BANDWIDTH_GIB},
    {"algo bw (10^9 B/s)", TL_KEY, BANDWIDTH_GB},
    {"paired_by", TL_KEY, PAIRED_BY},
    {0},
};

typedef struct {
    tl_kernel_reader kernels;
    const tl_transfer *pairs;
} transfer_reader;

static tl_cell transfer_cell(void *context, uint32_t item, int field) {
    transfer_reader *reader = context;
    const tl_job *job = reader->kernels.job;
    const tl_transfer *pair = &reader->pairs[item];
    const tl_comm_kernel *send = tl_job_kernel(job, pair->send);
    const tl_comm_kernel *receive = tl_job_kernel(job, pair->receive);
    tl_call_arg elements = tl_transfer_elements(job, pair->send);
    double bytes = tl_call_bytes(&job->calls, tl_job_call(job, pair->send), elements);
    int64_t latency_ns = TL_MIN(send->dur_ns, receive->dur_ns);
    switch (field) {
    case DESTINATION: return tl_integer_cell(tl_job_rank(job, pair->receive)->number);
    case ELEMENTS: return tl_kernel_cell(&reader->kernels, pair->send, (int)elements);
    case SIZE_MIB: return tl_number_cell(tl_mebibytes(bytes));
    case RECEIVE_START: return tl_time_cell(receive->start_ns);
    case RECEIVE_DURATION: return tl_time_cell(receive->dur_ns);
    case SEND_WAIT:
        return tl_time_cell(TL_MIN(TL_MAX(receive->start_ns - send->start_ns, 0), send->dur_ns));
    case RECEIVE_WAIT:
        return tl_time_cell(TL_MIN(TL_MAX(send->start_ns - receive->start_ns, 0), receive->dur_ns));
    case LATENCY: return tl_time_cell(latency_ns);
    case BANDWIDTH_GIB: return tl_number_cell(tl_gibibytes_per_second(bytes, latency_ns));
    case BANDWIDTH_GB: return tl_number_cell(tl_gigabytes_per_second(bytes, latency_ns));
    case PAIRED_BY: return tl_string_cell(pair->by_time ? "time" : "order");
    default: return tl_kernel_cell(&reader->kernels, pair->send, field);
    }
}

void tl_write_transfer_summary(tl_comm_report *report, const char *name) {
    if (!report->transfers.count)
        return;
    transfer_reader reader = {{&report->job}, report->transfers.items};
    tl_write_summary(report, name, summary_columns, (tl_fields){&reader, transfer_cell}, NULL,
                     report->transfers.count, LATENCY);
    tl_kernel_reader_free(&reader.kernels);
}

void tl_write_transfers(tl_comm_report *report, const char *name) {
    if (!report->transfers.count)
        return;
    transfer_reader reader = {{&report->job}, report->transfers.items};
    tl_write_rows(report, name, pair_columns, (tl_fields){&reader, transfer_cell},
                  tl_row_for_each(NULL, report->transfers.count));
    tl_kernel_reader_free(&reader.kernels);
}
