#include "comm/stages.h"

tl_stages tl_stages_of(const tl_job *job, const tl_transfers *transfers) {
    tl_stages stages = {.links = tl_offsets_new(job->ranks.count)};
    TL_EACH(kernel, job->kernels)
        if (tl_call_is_transfer(&job->calls.calls.items[kernel->call]) &&
            (!stages.ranks.count || TL_LAST(stages.ranks) != kernel->rank))
            TL_PUSH(stages.ranks, kernel->rank);
    TL_EACH(pair, *transfers) {
        const tl_comm_kernel *send = tl_job_kernel(job, pair->send);
        const tl_comm_kernel *receive = tl_job_kernel(job, pair->receive);
        const tl_comm_kernel *first = send->start_ns < receive->start_ns ? send : receive;
        tl_offsets_learn(stages.links, send->rank, receive->rank, 0);
        stages.wait_ns += (double)TL_MIN(llabs(send->start_ns - receive->start_ns), first->dur_ns);
        stages.duration_ns += (double)send->dur_ns + (double)receive->dur_ns;
    }
    return stages;
}

bool tl_spans_stages(const tl_job *job, const tl_stages *stages, tl_span members) {
    uint32_t first = tl_pipeline_of(stages, tl_job_kernel(job, members.items[0])->rank);
    for (size_t i = 1; i < members.count; i++)
        if (tl_pipeline_of(stages, tl_job_kernel(job, members.items[i])->rank) == first)
            return true;
    return false;
}

void tl_stages_free(tl_stages *stages) {
    TL_RELEASE(stages->ranks);
    tl_free(stages->links);
}
