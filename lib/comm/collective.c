#include "comm/collective.h"

/* With small groups in a large job, most cells of the ranks' columns are empty, and their number
 * grows with the square of the ranks. So the columns are left out of a job with more ranks than
 * this, once most would be empty. TraceLens's sheets keep them up to a number of cells. */
enum { FEW_RANKS = 32, MOST_CELLS_PER_KERNEL = 4 };
#define MOST_RANK_CELLS 2e7

/* A summary reads each collective once for each column. With this many members, whose kernels lie
 * far apart in memory, keeping its figures costs less than working them out again. */
enum { LARGE_COLLECTIVE = 16 };

static const tl_warning_type too_wide = {"too-wide",
                                         "a sheet is too large to have columns for each rank", NULL,
                                         "nccl_long has each rank's times, or give fewer ranks"};

static bool is_all_to_allv(const tl_job *job, uint32_t kernel) {
    return tl_job_call(job, kernel)->type == TL_ALLTOALLV;
}

/* The item's kernel on the column's rank, or TL_NONE. */
static uint32_t member_of(const tl_at *at) {
    tl_collective_reader *reader = at->context;
    const tl_job *job = reader->kernels.job;
    tl_span members = tl_group_span(reader->collectives, at->index);
    if (reader->spread.items != members.items) {
        TL_EACH(kernel, reader->spread)
            reader->kernel_of_rank[tl_job_kernel(job, *kernel)->rank] = TL_NONE;
        reader->spread = members;
        TL_EACH(kernel, members)
            reader->kernel_of_rank[tl_job_kernel(job, *kernel)->rank] = *kernel;
    }
    return reader->kernel_of_rank[reader->ranks.items[at->repeat]];
}

static uint32_t kernel_of(const tl_at *at) {
    const tl_collective_reader *reader = at->context;
    return at->argument & TL_OF_EACH_RANK ? member_of(at)
                                          : tl_group_span(reader->collectives, at->index).items[0];
}

static tl_collective_reader read_kind(const tl_comm_report *report,
                                      bool (*is_of_kind)(const tl_job *, uint32_t)) {
    const tl_job *job = &report->job;
    tl_collective_reader reader = {{job, kernel_of}, &report->matching.collectives};
    reader.place_of_rank = TL_NEW(uint32_t, job->ranks.count);
    reader.kernel_of_rank = TL_NEW(uint32_t, job->ranks.count);
    for (size_t rank = 0; rank < job->ranks.count; rank++)
        reader.place_of_rank[rank] = reader.kernel_of_rank[rank] = TL_NONE;
    for (uint32_t item = 0; item < reader.collectives->count; item++) {
        tl_span members = tl_group_span(reader.collectives, item);
        if (!is_of_kind(job, members.items[0]))
            continue;
        TL_PUSH(reader.items, item);
        TL_EACH(kernel, members) {
            uint32_t rank = tl_job_kernel(job, *kernel)->rank;
            if (reader.place_of_rank[rank] == TL_NONE) {
                reader.place_of_rank[rank] = (uint32_t)reader.ranks.count;
                TL_PUSH(reader.ranks, rank);
            }
        }
    }
    return reader;
}

static bool is_even(const tl_job *job, uint32_t kernel) {
    return tl_job_synchronises(job, kernel) && !is_all_to_allv(job, kernel);
}

static bool is_rooted(const tl_job *job, uint32_t kernel) {
    return tl_call_is_rooted(tl_job_call(job, kernel));
}

tl_collective_reader tl_read_synchronising(const tl_comm_report *report) {
    return read_kind(report, is_even);
}

tl_collective_reader tl_read_rooted(const tl_comm_report *report) {
    return read_kind(report, is_rooted);
}

tl_collective_reader tl_read_all_to_allv(const tl_comm_report *report) {
    return read_kind(report, is_all_to_allv);
}

void tl_collective_reader_free(tl_collective_reader *reader) {
    tl_kernel_reader_free(&reader->kernels);
    TL_RELEASE(reader->items);
    TL_RELEASE(reader->ranks);
    tl_free(reader->place_of_rank);
    tl_free(reader->kernel_of_rank);
    TL_RELEASE(reader->large);
    tl_map_free(&reader->place_of_large);
}

static void add_times(tl_collective *all, const tl_comm_kernel *at, uint32_t kernel) {
    int64_t end_ns = at->start_ns + at->dur_ns;
    if (at->start_ns <= all->first_start_ns) {
        all->first_start_ns = at->start_ns;
        all->earliest = kernel;
    }
    all->last_start_ns = TL_MAX(all->last_start_ns, at->start_ns);
    all->first_end_ns = TL_MIN(all->first_end_ns, end_ns);
    all->last_end_ns = TL_MAX(all->last_end_ns, end_ns);
    all->shortest_ns = TL_MIN(all->shortest_ns, at->dur_ns);
    all->longest_ns = TL_MAX(all->longest_ns, at->dur_ns);
    all->total_duration_ns += (double)at->dur_ns;
}

static void add_sizes(tl_collective *all, const tl_job *job, uint32_t kernel) {
    const tl_comm_call *call = tl_job_call(job, kernel);
    int64_t elements = tl_call_integer(&job->calls, call, TL_ARG_IN_ELEMENTS);
    bool known = elements != TL_MISSING && all->total_elements != TL_MISSING;
    all->total_elements = known ? tl_add(all->total_elements, elements) : TL_MISSING;
    double bytes = tl_call_bytes(&job->calls, call, TL_ARG_IN_ELEMENTS);
    all->total_bytes += bytes;
    all->most_bytes = fmax(all->most_bytes, bytes);
    if (bytes > 0) {
        double rate = tl_gibibytes_per_second(bytes, tl_job_kernel(job, kernel)->dur_ns);
        all->fastest_gib = fmax(all->fastest_gib, rate);
        all->slowest_gib = fmin(all->slowest_gib, rate);
    }
}

static tl_collective sum_up(const tl_job *job, tl_span members) {
    tl_collective all = {members,
                         .first_start_ns = INT64_MAX,
                         .last_start_ns = INT64_MIN,
                         .first_end_ns = INT64_MAX,
                         .last_end_ns = INT64_MIN,
                         .shortest_ns = INT64_MAX,
                         .fastest_gib = NAN,
                         .slowest_gib = NAN};
    bool has_sizes = is_all_to_allv(job, members.items[0]);
    TL_EACH(kernel, members) {
        add_times(&all, tl_job_kernel(job, *kernel), *kernel);
        if (has_sizes)
            add_sizes(&all, job, *kernel);
    }
    TL_EACH(kernel, members)
        all.total_wait_ns += (double)(all.last_start_ns - tl_job_kernel(job, *kernel)->start_ns);
    return all;
}

const tl_collective *tl_collective_at(tl_collective_reader *reader, uint32_t item) {
    tl_span members = tl_group_span(reader->collectives, item);
    if (reader->current.members.items == members.items)
        return &reader->current;
    uint32_t known = tl_map_get(&reader->place_of_large, item);
    reader->current =
        known == TL_NONE ? sum_up(reader->kernels.job, members) : reader->large.items[known];
    if (known == TL_NONE && members.count >= LARGE_COLLECTIVE) {
        tl_map_set(&reader->place_of_large, item, (uint32_t)reader->large.count);
        TL_PUSH(reader->large, reader->current);
    }
    return &reader->current;
}

tl_cell tl_rank_names(const tl_at *at) {
    const tl_collective_reader *reader = at->context;
    return at->repeat < reader->ranks.count
               ? tl_integer_cell(
                     reader->kernels.job->ranks.items[reader->ranks.items[at->repeat]].number)
               : TL_EMPTY;
}

tl_cell tl_collective_members(const tl_at *at) {
    return tl_integer_cell((int64_t)TL_COLLECTIVE->members.count);
}

tl_cell tl_collective_start_skew(const tl_at *at) {
    return tl_time_cell(TL_COLLECTIVE->last_start_ns - TL_COLLECTIVE->first_start_ns);
}

tl_cell tl_collective_end_skew(const tl_at *at) {
    return tl_time_cell(TL_COLLECTIVE->last_end_ns - TL_COLLECTIVE->first_end_ns);
}

const tl_comm_kernel *tl_member_at(const tl_at *at) {
    uint32_t kernel = member_of(at);
    return kernel == TL_NONE ? NULL
                             : tl_job_kernel(((const tl_kernel_reader *)at->context)->job, kernel);
}

tl_items tl_collective_items(tl_collective_reader *reader) {
    return (tl_items){reader, .count = reader->items.count, reader->items.items};
}

void tl_write_collectives(tl_comm_report *report, const tl_sheet_def *def,
                          tl_collective_reader *reader) {
    tl_items items = tl_collective_items(reader);
    double cells = (double)reader->items.count * (double)reader->ranks.count;
    double kernels = 0;
    TL_EACH(item, reader->items)
        kernels += (double)tl_group_span(reader->collectives, *item).count;
    bool is_sparse = reader->ranks.count > FEW_RANKS && cells > MOST_CELLS_PER_KERNEL * kernels;
    if (cells > MOST_RANK_CELLS || (is_sparse && !report->job.own_args))
        tl_job_warn(&report->job, &too_wide, 0, tl_text_of(def->name));
    else
        items.features = TL_WITH_RANKS;
    tl_write_items(report, def, items);
}
