#include "comm/fields.h"

#include "base/sort.h"

void tl_kernel_reader_free(tl_kernel_reader *reader) {
    tl_buffer_free(&reader->text);
    TL_RELEASE(reader->numbers);
}

static const char *node_span(tl_kernel_reader *reader, const tl_comm_call *call) {
    const tl_job *job = reader->job;
    tl_call_list(&job->calls, call, TL_ARG_GROUP_RANKS, &reader->numbers);
    int64_t first = TL_MISSING;
    bool all_known = reader->numbers.count > 0;
    TL_EACH(rank, reader->numbers) {
        int64_t node = tl_job_node(job, *rank);
        if (node != TL_MISSING && first != TL_MISSING && node != first)
            return "inter_node";
        first = first == TL_MISSING ? node : first;
        all_known &= node != TL_MISSING;
    }
    if (!reader->numbers.count && job->has_hosts && (int64_t)job->ranks.count >= job->world_size)
        all_known = job->node_count == 1;
    return all_known ? "intra_node" : "unknown";
}

static tl_cell collective_id(tl_kernel_reader *reader, uint32_t kernel) {
    if (reader->job->plain && !reader->job->has_siblings)
        return tl_integer_cell(tl_job_kernel(reader->job, kernel)->index);
    reader->text.size = 0;
    tl_put_collective_id(&reader->text, reader->job, kernel);
    return tl_text_cell(tl_buffer_text(&reader->text));
}

/* A getter that is an expression of `reader` and `kernel`. */
#define KERNEL_GETTER(name, cell)                                                                  \
    tl_cell name(const tl_at *at) {                                                                \
        tl_kernel_reader *reader = at->context;                                                    \
        uint32_t kernel = reader->kernel_of ? reader->kernel_of(at) : at->index;                   \
        return kernel == TL_NONE ? TL_EMPTY : (cell);                                              \
    }
#define JOB (reader->job)
#define CALL tl_job_call(JOB, kernel)
#define ARG ((tl_call_arg)(at->argument % TL_OWN_ARGUMENT))

/* clang-format off */
KERNEL_GETTER(tl_kernel_arg, tl_call_value(&JOB->calls, CALL, ARG))
KERNEL_GETTER(tl_kernel_size, tl_number_cell(tl_mebibytes(tl_call_bytes(&JOB->calls, CALL, ARG))))
KERNEL_GETTER(tl_kernel_full_size, tl_number_cell(tl_mebibytes(tl_call_full_bytes(&JOB->calls, CALL))))
KERNEL_GETTER(tl_kernel_group, tl_text_cell(tl_job_group_name(JOB, kernel)))
KERNEL_GETTER(tl_kernel_collective_id, collective_id(reader, kernel))
KERNEL_GETTER(tl_kernel_rank, tl_integer_cell(tl_job_rank(JOB, kernel)->number))
KERNEL_GETTER(tl_kernel_start, tl_time_cell(tl_job_kernel(JOB, kernel)->start_ns))
KERNEL_GETTER(tl_kernel_duration, tl_time_cell(tl_job_kernel(JOB, kernel)->dur_ns))
KERNEL_GETTER(tl_kernel_node, tl_integer_cell(tl_job_node(JOB, tl_job_rank(JOB, kernel)->number)))
KERNEL_GETTER(tl_kernel_node_span, tl_string_cell(node_span(reader, CALL)))
/* clang-format on */

const tl_field tl_group_fields[] = {
    {TL_KEY_GROUP_NAME, TL_KEY, TL_CALL_GROUP_NAME},
    {TL_KEY_GROUP_RANKS, TL_KEY, TL_CALL_GROUP_RANKS},
    {TL_KEY_COLLECTIVE, TL_KEY, TL_CALL_COLLECTIVE},
    {"Group size", TL_KEY, TL_CALL_GROUP_SIZE},
    {"dtype", TL_KEY, TL_CALL_DTYPE},
    {0},
};

static int by_sum(const void *context, uint32_t a, uint32_t b) {
    const double *sums = context;
    return TL_COMPARE(sums[b], sums[a]);
}

void tl_groups_sort_by_sum(tl_groups *groups, void *context, tl_getter *get) {
    double *sums = TL_NEW(double, groups->count);
    for (size_t group = 0; group < groups->count; group++) {
        tl_span members = tl_group_span(groups, group);
        TL_EACH(item, members) {
            tl_cell cell = get(&(tl_at){context, .index = *item});
            if (tl_cell_is_number(cell))
                sums[group] += cell.kind == TL_CELL_NUMBER ? cell.number : (double)cell.integer;
        }
    }
    uint32_t *order = tl_identity(groups->count);
    tl_sort(order, groups->count, by_sum, sums);
    tl_groups sorted = {TL_NEW(uint32_t, groups->starts[groups->count]),
                        TL_NEW(uint32_t, groups->count + 1), groups->count};
    for (size_t group = 0; group < groups->count; group++) {
        tl_span members = tl_group_span(groups, order[group]);
        memcpy(sorted.items + sorted.starts[group], members.items,
               members.count * sizeof(uint32_t));
        sorted.starts[group + 1] = sorted.starts[group] + (uint32_t)members.count;
    }
    tl_groups_free(groups);
    *groups = sorted;
    tl_free(order);
    tl_free(sums);
}
