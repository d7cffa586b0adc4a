/* The sheets with a row for each rank: who waits for whom, and whose clock is off. */
#include "base/sort.h"
#include "comm/collective.h"

enum {
    RANK,
    NODE,
    TOTAL_WAIT,
    MEAN_WAIT,
    TIMES_LAST,
    TIMES_FIRST,
    SHARE_LAST,
    COLLECTIVES,
    TOTAL_DURATION,
    OFFSET,
    SPREAD,
    REFERENCE,
    EVIDENCE,
    IS_OFF,
    CORRECTED,
};

static const tl_column straggler_columns[] = {
    {"rank", TL_KEY, RANK},
    {"total_wait_time_us", TL_KEY, TOTAL_WAIT},
    {"mean_wait_time_us", TL_KEY, MEAN_WAIT},
    {"times_arrived_last", TL_KEY, TIMES_LAST},
    {"times_arrived_first", TL_KEY, TIMES_FIRST},
    {"pct_arrived_last", TL_KEY, SHARE_LAST},
    {"num_collectives", TL_KEY, COLLECTIVES},
    {"total_nccl_dur_us", TL_KEY, TOTAL_DURATION},
    {"node_id", TL_KEY, NODE, TL_WITH_NODES},
    {0},
};

static const tl_column clock_columns[] = {
    {"rank", TL_KEY, RANK},
    {"clock_offset_us", TL_KEY, OFFSET},
    {"spread_us", TL_KEY, SPREAD},
    {"reference_rank", TL_KEY, REFERENCE},
    {"num_collectives", TL_KEY, EVIDENCE},
    {"is_off", TL_KEY, IS_OFF},
    {"corrected", TL_KEY, CORRECTED},
    {"node_id", TL_KEY, NODE, TL_WITH_NODES},
    {0},
};

typedef struct {
    int64_t wait_ns, duration_ns;
    int64_t collectives, times_last, times_first;
} tally;

typedef struct {
    const tl_comm_report *report;
    tally *tallies;
} rank_reader;

static tl_cell tenths(double value) {
    return tl_number_cell(rint(10 * value) / 10);
}

static tl_cell tally_cell(const tally *of, int field) {
    double count = (double)of->collectives;
    switch (field) {
    case TOTAL_WAIT: return tenths(tl_microseconds(of->wait_ns));
    case MEAN_WAIT: return tenths(tl_microseconds(of->wait_ns) / count);
    case TIMES_LAST: return tl_integer_cell(of->times_last);
    case TIMES_FIRST: return tl_integer_cell(of->times_first);
    case SHARE_LAST: return tenths(100 * (double)of->times_last / count);
    case COLLECTIVES: return tl_integer_cell(of->collectives);
    default: return tenths(tl_microseconds(of->duration_ns));
    }
}

static tl_cell rank_cell(void *context, uint32_t rank, int field) {
    const rank_reader *reader = context;
    const tl_job *job = &reader->report->job;
    const tl_clock *clock = &reader->report->clocks[rank];
    switch (field) {
    case RANK: return tl_integer_cell(job->ranks.items[rank].number);
    case NODE: return tl_integer_cell(job->ranks.items[rank].number / job->gpus_per_node);
    case OFFSET: return tl_time_cell(clock->offset_ns);
    case SPREAD: return tl_number_cell(rint(clock->spread_ns) / 1e3);
    case REFERENCE: return tl_integer_cell(job->ranks.items[clock->reference].number);
    case EVIDENCE: return tl_integer_cell((int64_t)clock->collective_count);
    case IS_OFF: return tl_flag_cell(tl_clock_is_off(clock));
    case CORRECTED: return tl_flag_cell(reader->report->clocks_corrected);
    default: return tally_cell(&reader->tallies[rank], field);
    }
}

static void tally_collective(tl_collective_reader *reader, uint32_t item, tally *tallies) {
    const tl_job *job = reader->kernels.job;
    const tl_collective *all = tl_collective_at(reader, item);
    uint32_t last_place = TL_NONE;
    TL_EACH(kernel, all->members) {
        const tl_comm_kernel *at = tl_job_kernel(job, *kernel);
        tally *of = &tallies[at->rank];
        of->wait_ns = tl_add(of->wait_ns, all->last_start_ns - at->start_ns);
        of->collectives++;
        of->times_first += *kernel == all->earliest;
        if (at->start_ns == all->last_start_ns)
            last_place = TL_MIN(last_place, reader->place_of_rank[at->rank]);
    }
    tallies[reader->ranks.items[last_place]].times_last++;
}

static int by_wait(const void *context, uint32_t a, uint32_t b) {
    const tally *tallies = context;
    return TL_COMPARE(tallies[a].wait_ns, tallies[b].wait_ns);
}

void tl_write_stragglers(tl_comm_report *report, const char *name) {
    const tl_job *job = &report->job;
    tl_collective_reader collectives = tl_read_synchronising(report);
    rank_reader reader = {report, TL_NEW(tally, job->ranks.count)};
    TL_EACH(item, collectives.items)
        tally_collective(&collectives, *item, reader.tallies);
    TL_EACH(kernel, job->kernels) {
        tally *of = &reader.tallies[kernel->rank];
        of->duration_ns = tl_add(of->duration_ns, kernel->dur_ns);
    }
    if (collectives.ranks.count) {
        tl_groups rows = tl_row_for_each(collectives.ranks.items, collectives.ranks.count);
        tl_sort(rows.items, rows.count, by_wait, reader.tallies);
        tl_write_rows(report, name, straggler_columns,
                      (tl_fields){&reader, rank_cell, .features = tl_job_features(job)}, rows);
    }
    free(reader.tallies);
    tl_collective_reader_free(&collectives);
}

void tl_write_clocks(tl_comm_report *report, const char *name) {
    tl_indices ranks = {0};
    for (uint32_t rank = 0; rank < report->job.ranks.count; rank++)
        if (report->clocks[rank].collective_count)
            TL_PUSH(ranks, rank);
    rank_reader reader = {report};
    if (ranks.count)
        tl_write_rows(report, name, clock_columns,
                      (tl_fields){&reader, rank_cell, .features = tl_job_features(&report->job)},
                      tl_row_for_each(ranks.items, ranks.count));
    TL_RELEASE(ranks);
}
