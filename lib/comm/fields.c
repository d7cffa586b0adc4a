#include "comm/fields.h"

#include "base/sort.h"

void tl_kernel_reader_free(tl_kernel_reader *reader) {
    tl_buffer_free(&reader->text);
    TL_RELEASE(reader->numbers);
}

static const char *node_span(tl_kernel_reader *reader, const tl_comm_call *call) {
    int64_t gpus_per_node = reader->job->gpus_per_node;
    tl_call_list(&reader->job->calls, call, TL_ARG_GROUP_RANKS, &reader->numbers);
    TL_EACH(rank, reader->numbers)
        if (*rank / gpus_per_node != reader->numbers.items[0] / gpus_per_node)
            return "inter_node";
    return reader->numbers.count ? "intra_node" : "unknown";
}

static tl_cell size_cell(double bytes) {
    return tl_number_cell(tl_mebibytes(bytes));
}

tl_cell tl_kernel_cell(void *reader, uint32_t kernel, int field) {
    tl_kernel_reader *self = reader;
    const tl_job *job = self->job;
    const tl_comm_call *call = tl_job_call(job, kernel);
    switch (field) {
    case TL_ARG_GROUP_NAME: return tl_text_cell(tl_job_group_name(job, kernel));
    case TL_KERNEL_COLLECTIVE_ID:
        if (job->plain)
            return tl_integer_cell(tl_job_kernel(job, kernel)->index);
        self->text.size = 0;
        tl_put_collective_id(&self->text, job, kernel);
        return tl_text_cell(tl_buffer_text(&self->text));
    case TL_KERNEL_INDEX: return tl_integer_cell(tl_job_kernel(job, kernel)->index);
    case TL_KERNEL_RANK: return tl_integer_cell(tl_job_rank(job, kernel)->number);
    case TL_KERNEL_START: return tl_time_cell(tl_job_kernel(job, kernel)->start_ns);
    case TL_KERNEL_DURATION: return tl_time_cell(tl_job_kernel(job, kernel)->dur_ns);
    case TL_KERNEL_IN_MIB: return size_cell(tl_call_bytes(&job->calls, call, TL_ARG_IN_ELEMENTS));
    case TL_KERNEL_OUT_MIB: return size_cell(tl_call_bytes(&job->calls, call, TL_ARG_OUT_ELEMENTS));
    case TL_KERNEL_FULL_MIB: return size_cell(tl_call_full_bytes(&job->calls, call));
    case TL_KERNEL_NODE:
        return tl_integer_cell(tl_job_rank(job, kernel)->number / job->gpus_per_node);
    case TL_KERNEL_NODE_SPAN: return tl_string_cell(node_span(self, call));
    default: return tl_call_value(&job->calls, call, (tl_call_arg)field);
    }
}

static int by_sum(const void *context, uint32_t a, uint32_t b) {
    const double *sums = context;
    return TL_COMPARE(sums[b], sums[a]);
}

void tl_groups_sort_by_sum(tl_groups *groups, const tl_fields *fields, int field) {
    double *sums = TL_NEW(double, groups->count);
    for (size_t group = 0; group < groups->count; group++) {
        tl_span members = tl_group_span(groups, group);
        TL_EACH(item, members) {
            tl_cell cell = fields->of_item(fields->context, *item, field);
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
    free(order);
    free(sums);
}
