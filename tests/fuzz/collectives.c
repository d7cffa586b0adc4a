/* Every five bytes are a collective kernel. However they are matched, no rank is in a collective
 * twice, and no send or recv is in two pairs. */
#include "comm/match.h"
#include "fuzz.h"

enum { RANK_COUNT = 4 };

typedef struct {
    uint8_t rank, call, gap, length, scale;
} recipe;

static const char *const calls[] = {
    "",
    "Collective name=allreduce\tProcess Group Name=a",
    "Collective name=broadcast\tProcess Group Name=a",
    "Collective name=allreduce\tProcess Group Name=b\tProcess Group Ranks=[1,2,9]",
    "Collective name=send\tProcess Group Name=a",
    "Collective name=recv\tProcess Group Name=a",
    "Collective name=send\tProcess Group Name=b\tDst Rank=1",
    "Collective name=recv\tProcess Group Name=b\tSrc Rank=0",
    "Collective name=coalesced\tProcess Group Name=a",
};

static void fill(tl_job *job, const recipe *recipes, size_t count) {
    int64_t now_ns[RANK_COUNT] = {[RANK_COUNT - 1] = 1 - TL_TIME_LIMIT_NS};
    for (uint32_t rank = 0; rank < RANK_COUNT; rank++)
        TL_PUSH(job->ranks, (tl_comm_rank){rank, TL_TEXT("trace")});
    for (uint32_t uid = 0; uid < count; uid++) {
        const recipe *next = &recipes[uid];
        uint32_t rank = next->rank % RANK_COUNT;
        int64_t start_ns = now_ns[rank] + ((int64_t)next->gap << next->scale % 55);
        int64_t dur_ns = (int64_t)next->length << next->scale % 13;
        if (start_ns >= TL_TIME_LIMIT_NS - dur_ns)
            continue;
        now_ns[rank] = start_ns;
        uint32_t call = tl_calls_add(&job->calls, TL_TEXT("nccl"),
                                     tl_text_of(calls[next->call % TL_COUNT_OF(calls)]));
        int64_t sequence = next->rank < 128 ? TL_MISSING : next->length;
        TL_PUSH(job->kernels, (tl_comm_kernel){start_ns, dur_ns, sequence, rank, call, .uid = uid});
    }
}

static void check(tl_job *job, const tl_matching *matching) {
    for (size_t number = 0; number < matching->collectives.count; number++) {
        tl_span members = tl_group_span(&matching->collectives, number);
        for (size_t i = 1; i < members.count; i++)
            if (tl_job_rank(job, members.items[i - 1]) >= tl_job_rank(job, members.items[i]))
                abort();
    }
    uint8_t *uses = TL_NEW(uint8_t, job->kernels.count);
    TL_EACH(pair, matching->transfers)
        if ((uses[pair->send]++ && tl_job_call(job, pair->send)->type != TL_EXCHANGE) ||
            (uses[pair->receive]++ && tl_job_call(job, pair->receive)->type != TL_EXCHANGE))
            abort();
    tl_free(uses);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tl_job job = {0};
    tl_matching matching = {0};
    tl_error error = {0};
    fill(&job, (const recipe *)data, size / sizeof(recipe));
    if (tl_match(&job, &matching, &error))
        check(&job, &matching);
    tl_matching_free(&matching);
    tl_job_free(&job);
    return 0;
}
