#include "comm/job.h"

#include "base/sort.h"

static int by_rank_number(const void *a, const void *b) {
    return TL_COMPARE(((const tl_comm_rank *)a)->number, ((const tl_comm_rank *)b)->number);
}

static int by_rank_and_uid(const void *context, uint32_t a, uint32_t b) {
    const tl_comm_kernel *left = tl_job_kernel(context, a);
    const tl_comm_kernel *right = tl_job_kernel(context, b);
    return TL_COMPARE(tl_pair(left->rank, left->uid), tl_pair(right->rank, right->uid));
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
    free(from);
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

void tl_job_settle(tl_job *job) {
    sort_ranks(job);
    sort_kernels(job);
    job->plain = is_plain(job);
}

void tl_job_free(tl_job *job) {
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
    tl_warn(&job->warnings, 0, TL_ABSENT, &(tl_warning){type, count, .detail = detail});
}

tl_text tl_job_group_name(const tl_job *job, uint32_t kernel) {
    tl_text name =
        tl_cell_text(tl_call_value(&job->calls, tl_job_call(job, kernel), TL_ARG_GROUP_NAME));
    return name.data ? name : job->plain ? TL_TEXT("all") : TL_TEXT("Unknown_Group");
}

void tl_put_collective_id(tl_buffer *buffer, const tl_job *job, uint32_t kernel) {
    if (!job->plain) {
        tl_put(buffer, tl_job_group_name(job, kernel));
        tl_put_char(buffer, '_');
    }
    tl_put_integer(buffer, tl_job_kernel(job, kernel)->index);
}
