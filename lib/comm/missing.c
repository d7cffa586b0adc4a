#include "comm/missing.h"

#include "base/map.h"
#include "comm/number.h"

enum { MOST_RANKS_NAMED = 8, MOST_MEMBERS_NAMED = 2 };

static const tl_warning_type missing_ranks = {
    "missing-ranks", "the traces of some ranks are missing", "rank",
    "waits are measured among the ranks given, so add the others to find a straggler among them"};

static const tl_warning_type unequal_counts = {
    "unequal-counts", "the members of a process group did not all record the same collectives",
    "missing kernel",
    "the rest were matched by sequence number or by time; capture the same steps on every rank"};

typedef struct {
    int64_t count;
    tl_buffer detail;
} absentees;

static void name_absentee(absentees *absent, int64_t rank) {
    if (absent->count < MOST_RANKS_NAMED)
        tl_put_format(&absent->detail, "%s%lld", absent->count ? ", " : "rank ", (long long)rank);
    absent->count++;
}

/* The world size comes from a file, so the work must not grow with it. */
static void find_absent_from_world(const tl_job *job, absentees *absent) {
    for (int64_t rank = 0; rank < job->world_size && absent->count < MOST_RANKS_NAMED; rank++)
        if (tl_job_find_rank(job, rank) == TL_NONE)
            name_absentee(absent, rank);
    absent->count = job->world_size;
    TL_EACH(rank, job->ranks)
        absent->count -= rank->number < job->world_size;
}

static void find_absent_from_groups(const tl_job *job, absentees *absent) {
    tl_map lists_seen = {0};
    tl_map ranks_seen = {0};
    tl_integers ranks = {0};
    TL_EACH(call, job->calls.calls) {
        if (tl_map_set(&lists_seen, call->args[TL_ARG_GROUP_RANKS], 0) != TL_NONE)
            continue;
        tl_call_list(&job->calls, call, TL_ARG_GROUP_RANKS, &ranks);
        TL_EACH(rank, ranks)
            if (*rank >= job->world_size && tl_job_find_rank(job, *rank) == TL_NONE &&
                tl_map_set(&ranks_seen, (uint64_t)*rank, 0) == TL_NONE)
                name_absentee(absent, *rank);
    }
    TL_RELEASE(ranks);
    tl_map_free(&ranks_seen);
    tl_map_free(&lists_seen);
}

void tl_warn_of_missing_ranks(tl_job *job) {
    absentees absent = {0};
    find_absent_from_world(job, &absent);
    find_absent_from_groups(job, &absent);
    if (absent.count > MOST_RANKS_NAMED)
        tl_put_string(&absent.detail, ", ...");
    if (absent.count && job->kernels.count)
        tl_job_warn(job, &missing_ranks, absent.count, tl_buffer_text(&absent.detail));
    tl_buffer_free(&absent.detail);
}

static void note_member(const tl_job *job, uint32_t rank, size_t kernel_count, tl_text group,
                        uint32_t collective_count, tl_shortfall *shortfall) {
    if (kernel_count == collective_count)
        return;
    shortfall->kernel_count += collective_count - (int64_t)kernel_count;
    tl_buffer *detail = &shortfall->detail;
    if (shortfall->member_count < MOST_MEMBERS_NAMED)
        tl_put_format(detail, "%srank %u has %zu of the %u in group %.*s", detail->size ? ", " : "",
                      job->ranks.items[rank].number, kernel_count, collective_count,
                      TL_BRIEF(group));
    else if (shortfall->member_count == MOST_MEMBERS_NAMED)
        tl_put_string(detail, ", ...");
    shortfall->member_count++;
}

/* The ranks that should have kernels in a group, as far as its first kernel tells. */
static void list_members(const tl_job *job, uint32_t kernel, tl_integers *ranks) {
    const tl_comm_call *call = tl_job_call(job, kernel);
    tl_call_list(&job->calls, call, TL_ARG_GROUP_RANKS, ranks);
    bool is_whole_job =
        (job->plain && !job->has_siblings) ||
        tl_call_integer(&job->calls, call, TL_ARG_GROUP_SIZE) == (int64_t)job->ranks.count;
    if (is_whole_job && (job->plain || ranks->count < job->ranks.count)) {
        ranks->count = 0;
        TL_EACH(rank, job->ranks)
            TL_PUSH(*ranks, rank->number);
    }
}

void tl_note_shortfall(const tl_job *job, tl_span kernels, uint32_t collective_count,
                       tl_shortfall *shortfall) {
    if (!kernels.count)
        return;
    tl_text group = tl_job_group_name(job, kernels.items[0]);
    tl_map seen = {0};
    for (tl_span rest = kernels, member; tl_take_rank(job, &rest, &member);) {
        uint32_t rank = tl_job_kernel(job, member.items[0])->rank;
        tl_map_set(&seen, rank, 0);
        note_member(job, rank, member.count, group, collective_count, shortfall);
    }
    tl_integers numbers = {0};
    list_members(job, kernels.items[0], &numbers);
    TL_EACH(number, numbers) {
        uint32_t rank = tl_job_find_rank(job, *number);
        if (rank != TL_NONE && tl_map_set(&seen, rank, 0) == TL_NONE)
            note_member(job, rank, 0, group, collective_count, shortfall);
    }
    TL_RELEASE(numbers);
    tl_map_free(&seen);
}

void tl_warn_of_shortfall(tl_job *job, tl_shortfall *shortfall) {
    if (shortfall->kernel_count)
        tl_job_warn(job, &unequal_counts, shortfall->kernel_count,
                    tl_buffer_text(&shortfall->detail));
    tl_buffer_free(&shortfall->detail);
}
