#include "comm/job.h"

#include "base/sort.h"

static int by_rank_number(const void *a, const void *b) {
    return TL_COMPARE(((const tl_comm_rank *)a)->number, ((const tl_comm_rank *)b)->number);
}

static int by_rank_and_uid(const void *context, uint32_t a, uint32_t b) {
    const tl_comm_kernel *left = tl_job_kernel(context, a);
    const tl_comm_kernel *right = tl_job_kernel(context, b);
    return left->rank != right->rank
               ? TL_COMPARE(left->rank, right->rank)
               : TL_COMPARE(tl_pair(left->source, left->uid), tl_pair(right->source, right->uid));
}

static void sort_ranks(tl_job *job) {
    TL_EACH(kernel, job->kernels)
        kernel->rank = job->ranks.items[kernel->rank].number;
    if (job->ranks.count)
        qsort(job->ranks.items, job->ranks.count, sizeof(tl_comm_rank), by_rank_number);
    TL_EACH(kernel, job->kernels)
        kernel->rank = tl_job_find_rank(job, kernel->rank);
}

/* Follows the cycles of the permutation, since a copy would double the program's memory. */
static void sort_kernels(tl_job *job) {
    tl_comm_kernel *kernels = job->kernels.items;
    uint32_t *from = tl_identity(job->kernels.count);
    tl_sort(from, job->kernels.count, by_rank_and_uid, job);
    for (uint32_t first = 0; first < job->kernels.count; first++) {
        tl_comm_kernel held = kernels[first];
        for (uint32_t at = first, next; from[at] != TL_NONE; at = next) {
            next = from[at];
            kernels[at] = next == first ? held : kernels[next];
            from[at] = TL_NONE;
        }
    }
    tl_free(from);
}

static bool is_plain(const tl_job *job) {
    uint32_t rank = TL_NONE;
    tl_id stream = TL_NONE;
    TL_EACH(kernel, job->kernels) {
        const tl_id *args = job->calls.calls.items[kernel->call].args;
        if (kernel->rank != rank || stream == TL_NONE)
            stream = args[TL_ARG_STREAM];
        rank = kernel->rank;
        if (args[TL_ARG_GROUP_NAME] != TL_NONE ||
            (args[TL_ARG_STREAM] != TL_NONE && args[TL_ARG_STREAM] != stream))
            return false;
    }
    return true;
}

static void apply_base_times(tl_job *job) {
    int64_t earliest_ns = INT64_MAX;
    TL_EACH(source, job->sources)
        earliest_ns = TL_MIN(earliest_ns, source->base_ns);
    job->base_ns = earliest_ns;
    for (size_t i = 0; i < job->kernels.count && job->sources.count; i++) {
        tl_comm_kernel *kernel = &job->kernels.items[i];
        kernel->start_ns =
            TL_MIN(kernel->start_ns + job->sources.items[kernel->source].base_ns - earliest_ns,
                   TL_TIME_LIMIT_NS - kernel->dur_ns);
    }
}

static void find_nodes(tl_job *job) {
    if (job->gpus_per_node || !job->sources.count || !job->ranks.count)
        return;
    tl_map node_of_host = {0};
    job->has_hosts = true;
    TL_EACH(rank, job->ranks) {
        int64_t host = job->sources.items[rank->source].host;
        if (tl_map_get(&node_of_host, (uint64_t)host) == TL_NONE)
            tl_map_set(&node_of_host, (uint64_t)host, (uint32_t)node_of_host.count);
        rank->node = tl_map_get(&node_of_host, (uint64_t)host);
        job->has_hosts &= host != TL_MISSING;
    }
    job->node_count = node_of_host.count;
    tl_map_free(&node_of_host);
    if (!job->has_hosts)
        job->gpus_per_node = job->sources.items[job->ranks.items[0].source].device_count;
}

int64_t tl_job_node(const tl_job *job, int64_t rank_number) {
    if (job->gpus_per_node)
        return rank_number / job->gpus_per_node;
    uint32_t rank = job->has_hosts ? tl_job_find_rank(job, rank_number) : TL_NONE;
    return rank == TL_NONE ? TL_MISSING : job->ranks.items[rank].node;
}

static bool is_bare_exchange(const tl_job *job, const tl_comm_call *call) {
    tl_id name = call->args[TL_ARG_COLLECTIVE];
    return call->type == TL_EXCHANGE && call->args[TL_ARG_GROUP_NAME] == TL_NONE &&
           (name == TL_NONE || tl_text_is(tl_cell_text(job->calls.values.items[name]),
                                          tl_collective_kind_name(TL_COLLECTIVE_SEND_RECV)));
}

/* A SendRecv kernel that nothing else describes is an all-to-all if every rank runs equally many.
 * The inner stages of a pipeline run more than its ends. */
static void judge_bare_exchanges(tl_job *job) {
    size_t *counts = TL_NEW(size_t, job->ranks.count);
    TL_EACH(kernel, job->kernels)
        counts[kernel->rank] += is_bare_exchange(job, &job->calls.calls.items[kernel->call]);
    bool are_equal = true;
    for (size_t rank = 1; rank < job->ranks.count; rank++)
        are_equal &= counts[rank] == counts[0];
    TL_EACH(call, job->calls.calls)
        if (are_equal && is_bare_exchange(job, call))
            call->type = TL_UNNAMED_COLLECTIVE;
    tl_free(counts);
}

void tl_job_settle(tl_job *job) {
    sort_ranks(job);
    sort_kernels(job);
    apply_base_times(job);
    find_nodes(job);
    judge_bare_exchanges(job);
    job->plain = is_plain(job);
}

void tl_job_free(tl_job *job) {
    TL_EACH(rank, job->ranks) {
        TL_RELEASE(rank->cycles);
        TL_RELEASE(rank->parts);
    }
    TL_RELEASE(job->sources);
    tl_buffer_free(&job->source_warnings);
    tl_map_free(&job->rank_of_number);
    tl_strings_free(&job->texts);
    tl_calls_free(&job->calls);
    tl_hlo_collectives_free(&job->hlo);
    TL_RELEASE(job->kernels);
    TL_RELEASE(job->ranks);
    tl_buffer_free(&job->warnings);
    tl_arena_free(&job->arena);
}

uint32_t tl_job_find_rank(const tl_job *job, int64_t number) {
    if (number < 0 || number >= TL_NONE || !job->ranks.count)
        return TL_NONE;
    tl_comm_rank wanted = {.number = (uint32_t)number};
    const tl_comm_rank *found =
        bsearch(&wanted, job->ranks.items, job->ranks.count, sizeof wanted, by_rank_number);
    return found ? (uint32_t)(found - job->ranks.items) : TL_NONE;
}

void tl_job_warn(tl_job *job, const tl_warning_type *type, int64_t count, tl_text detail) {
    tl_warning warning = {type, count, .detail = detail};
    if (job->is_quiet)
        tl_put_warning(&job->warnings, 0, &warning);
    else
        tl_warn_of_job(&job->warnings, &warning);
}

void tl_warn_of_job(tl_buffer *lines, const tl_warning *warning) {
    tl_warn(lines, 0, TL_ABSENT, warning);
    lines->size--;
    tl_put_tag(lines, "scope", TL_TEXT("job"));
    tl_put_char(lines, '\n');
}

tl_text tl_job_group_name(const tl_job *job, uint32_t kernel) {
    tl_text name =
        tl_cell_text(tl_call_value(&job->calls, tl_job_call(job, kernel), TL_ARG_GROUP_NAME));
    return name.data ? name : job->plain ? TL_TEXT("all") : TL_TEXT("Unknown_Group");
}

void tl_put_collective_id(tl_buffer *buffer, const tl_job *job, uint32_t kernel) {
    if (!job->plain || job->has_siblings) {
        tl_put(buffer, tl_job_group_name(job, kernel));
        if (tl_job_kernel(job, kernel)->sibling)
            tl_put_format(buffer, ".%u", tl_job_kernel(job, kernel)->sibling);
        tl_put_char(buffer, '_');
    }
    tl_put_integer(buffer, tl_job_kernel(job, kernel)->index);
}
