#include "comm/collective.h"

/* With small groups in a large job, most cells of the ranks' columns are empty, and their number
 * grows with the square of the ranks. Up to this many pairs of a collective and a rank are written.
 */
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

static tl_collective_reader read_kind(const tl_comm_report *report,
                                      bool (*is_of_kind)(const tl_job *, uint32_t)) {
    const tl_job *job = &report->job;
    tl_collective_reader reader = {{job}, &report->matching.collectives};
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

tl_collective_reader tl_read_synchronising(const tl_comm_report *report) {
    return read_kind(report, tl_job_synchronises);
}

tl_collective_reader tl_read_all_to_allv(const tl_comm_report *report) {
    return read_kind(report, is_all_to_allv);
}

void tl_collective_reader_free(tl_collective_reader *reader) {
    tl_kernel_reader_free(&reader->kernels);
    TL_RELEASE(reader->items);
    TL_RELEASE(reader->ranks);
    free(reader->place_of_rank);
    free(reader->kernel_of_rank);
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

/* The kernel of a rank in the current collective, or TL_NONE. */
static uint32_t kernel_of(tl_collective_reader *reader, uint32_t rank) {
    const tl_job *job = reader->kernels.job;
    if (reader->spread.items != reader->current.members.items) {
        TL_EACH(kernel, reader->spread)
            reader->kernel_of_rank[tl_job_kernel(job, *kernel)->rank] = TL_NONE;
        reader->spread = reader->current.members;
        TL_EACH(kernel, reader->spread)
            reader->kernel_of_rank[tl_job_kernel(job, *kernel)->rank] = *kernel;
    }
    return reader->kernel_of_rank[rank];
}

static tl_cell or_unknown(tl_collective_reader *reader, uint32_t kernel, tl_call_arg arg) {
    tl_cell cell = tl_kernel_cell(&reader->kernels, kernel, (int)arg);
    return cell.kind == TL_CELL_EMPTY ? tl_string_cell("Unknown") : cell;
}

static double measure(const tl_job *job, const tl_collective *all, int field) {
    const tl_comm_call *call = tl_job_call(job, all->members.items[0]);
    double bytes = tl_call_full_bytes(&job->calls, call);
    double factor = tl_call_bus_factor(&job->calls, call);
    double count = (double)all->members.count;
    int64_t wall_ns = all->last_end_ns - all->first_start_ns;
    switch (field) {
    case TL_FIELD_MEAN_DURATION: return all->total_duration_ns / (count * 1e3);
    case TL_FIELD_MEAN_WAIT: return all->total_wait_ns / (count * 1e3);
    case TL_FIELD_ALGORITHM_GIB: return tl_gibibytes_per_second(bytes, all->shortest_ns);
    case TL_FIELD_BUS_GIB: return tl_gibibytes_per_second(bytes, all->shortest_ns) * factor;
    case TL_FIELD_ALGORITHM_GB: return tl_gigabytes_per_second(bytes, all->shortest_ns);
    case TL_FIELD_BUS_GB: return tl_gigabytes_per_second(bytes, all->shortest_ns) * factor;
    case TL_FIELD_TOTAL_MIB: return tl_mebibytes(all->total_bytes);
    case TL_FIELD_THROUGHPUT_GIB: return tl_gibibytes_per_second(all->total_bytes, wall_ns);
    case TL_FIELD_THROUGHPUT_GB: return tl_gigabytes_per_second(all->total_bytes, wall_ns);
    case TL_FIELD_FASTEST_GIB: return all->fastest_gib;
    case TL_FIELD_SLOWEST_GIB: return all->slowest_gib;
    default: return tl_ratio(all->most_bytes, all->total_bytes / count);
    }
}

static tl_cell member_cell(tl_collective_reader *reader, uint32_t kernel, int field) {
    const tl_job *job = reader->kernels.job;
    const tl_collective *all = &reader->current;
    int64_t start_ns = tl_job_kernel(job, kernel)->start_ns;
    switch (field) {
    case TL_MEMBER_WAIT: return tl_time_cell(all->last_start_ns - start_ns);
    case TL_MEMBER_START_SKEW: return tl_time_cell(start_ns - all->first_start_ns);
    case TL_MEMBER_END_SKEW: return tl_time_cell(all->last_end_ns - tl_job_end_ns(job, kernel));
    default: return tl_kernel_cell(&reader->kernels, kernel, field);
    }
}

static tl_cell joint_cell(tl_collective_reader *reader, uint32_t item, int field) {
    const tl_job *job = reader->kernels.job;
    const tl_collective *all = tl_collective_at(reader, item);
    if (field >= TL_COLLECTIVE_FIELD_COUNT) {
        uint32_t kernel = kernel_of(reader, (uint32_t)field / TL_COLLECTIVE_FIELD_COUNT - 1);
        return kernel == TL_NONE ? TL_EMPTY
                                 : member_cell(reader, kernel, field % TL_COLLECTIVE_FIELD_COUNT);
    }
    switch (field) {
    case TL_FIELD_MEMBER_COUNT: return tl_integer_cell((int64_t)all->members.count);
    case TL_FIELD_SHORTEST: return tl_time_cell(all->shortest_ns);
    case TL_FIELD_LONGEST: return tl_time_cell(all->longest_ns);
    case TL_FIELD_WALL_TIME: return tl_time_cell(all->last_end_ns - all->first_start_ns);
    case TL_FIELD_START_SKEW: return tl_time_cell(all->last_start_ns - all->first_start_ns);
    case TL_FIELD_END_SKEW: return tl_time_cell(all->last_end_ns - all->first_end_ns);
    case TL_FIELD_EARLIEST_RANK: return tl_integer_cell(tl_job_rank(job, all->earliest)->number);
    case TL_FIELD_TOTAL_ELEMENTS: return tl_integer_cell(all->total_elements);
    default: return tl_number_cell(measure(job, all, field));
    }
}

static tl_cell collective_cell(void *context, uint32_t item, int field) {
    tl_collective_reader *reader = context;
    uint32_t first = tl_group_span(reader->collectives, item).items[0];
    switch (field) {
    case TL_FIELD_NAME_OR_UNKNOWN: return or_unknown(reader, first, TL_ARG_COLLECTIVE);
    case TL_FIELD_DTYPE_OR_UNKNOWN: return or_unknown(reader, first, TL_ARG_DTYPE);
    case TL_FIELD_ELEMENTS_OR_UNKNOWN: return or_unknown(reader, first, TL_ARG_IN_ELEMENTS);
    default:
        return field < TL_KERNEL_FIELD_COUNT ? tl_kernel_cell(&reader->kernels, first, field)
                                             : joint_cell(reader, item, field);
    }
}

tl_fields tl_collective_fields(tl_collective_reader *reader) {
    return (tl_fields){reader, collective_cell, .features = tl_job_features(reader->kernels.job)};
}

static void add_columns(tl_columns *columns, const tl_column *more) {
    for (; more->title; more++)
        TL_PUSH(*columns, *more);
}

/* The field of such a column also holds its rank, which joint_cell() takes out again. */
static void add_rank_columns(tl_columns *columns, const tl_column *each,
                             const tl_collective_reader *reader, tl_arena *titles) {
    TL_EACH(rank, reader->ranks)
        for (const tl_column *column = each; column->title; column++) {
            tl_text title =
                tl_arena_format(titles, "rank_%u_%s",
                                reader->kernels.job->ranks.items[*rank].number, column->title);
            int field = ((int)*rank + 1) * TL_COLLECTIVE_FIELD_COUNT + column->field;
            TL_PUSH(*columns, (tl_column){title.data, TL_KEY, field});
        }
}

void tl_write_collectives(tl_comm_report *report, const char *name,
                          const tl_collective_columns *parts, tl_collective_reader *reader,
                          tl_groups rows) {
    tl_columns columns = {0};
    tl_arena titles = {0};
    add_columns(&columns, parts->leading);
    if ((double)reader->items.count * (double)reader->ranks.count > MOST_RANK_CELLS)
        tl_job_warn(&report->job, &too_wide, 0, tl_text_of(name));
    else
        for (size_t i = 0; i < TL_COUNT_OF(parts->of_ranks); i++)
            add_rank_columns(&columns, parts->of_ranks[i], reader, &titles);
    add_columns(&columns, parts->trailing);
    TL_PUSH(columns, (tl_column){0});
    tl_write_rows(report, name, columns.items, tl_collective_fields(reader), rows);
    TL_RELEASE(columns);
    tl_arena_free(&titles);
}
