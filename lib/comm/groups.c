#include "comm/groups.h"

#include "base/sort.h"
#include "base/statistics.h"
#include "comm/number.h"

/* A rank is tried against so many of the latest groups, which keeps the work linear. */
enum { MOST_TRIES = 16, FEWEST_PAIRS = 3 };
#define STEADY_LAG_NS 10e3

static int transfers_last_by_rank_and_start(const void *job, uint32_t a, uint32_t b) {
    const tl_comm_kernel *left = tl_job_kernel(job, a);
    const tl_comm_kernel *right = tl_job_kernel(job, b);
    int order = tl_call_is_transfer(tl_job_call(job, a)) - tl_call_is_transfer(tl_job_call(job, b));
    order = order ? order : TL_COMPARE(left->rank, right->rank);
    return order ? order : TL_COMPARE(left->start_ns, right->start_ns);
}

tl_span tl_transfers_of(const tl_job *job, tl_span group) {
    size_t first = group.count;
    while (first && tl_call_is_transfer(tl_job_call(job, group.items[first - 1])))
        first--;
    return (tl_span){group.items + first, group.count - first};
}

static tl_groups sorted_groups(const tl_job *job, const uint32_t *numbers, size_t count) {
    tl_groups groups = tl_group_by_number(numbers, count, NULL, job->kernels.count);
    for (size_t group = 0; group < groups.count; group++)
        tl_sort(groups.items + groups.starts[group], tl_group_span(&groups, group).count,
                transfers_last_by_rank_and_start, job);
    return groups;
}

/* Unnamed kernels on several streams may start in any order, but those of one kind do not. */
static size_t number_by_args(const tl_job *job, uint32_t *numbers) {
    tl_strings keys = {0};
    for (uint32_t kernel = 0; kernel < job->kernels.count; kernel++) {
        const tl_comm_call *call = tl_job_call(job, kernel);
        bool by_kind = call->args[TL_ARG_GROUP_NAME] == TL_NONE && !job->plain && !job->own_args;
        uint32_t key[] = {tl_job_rank(job, kernel)->replica, call->args[TL_ARG_GROUP_NAME],
                          call->args[TL_ARG_GROUP_RANKS], by_kind ? call->kind : 0};
        numbers[kernel] = tl_intern(&keys, TL_BYTES_OF(key));
    }
    size_t count = tl_strings_count(&keys);
    tl_strings_free(&keys);
    return count;
}

/* Their ends are together, or apart by a lag as steady as only an offset of clocks is. */
static bool end_together(const tl_timings *leader, const tl_timings *member) {
    tl_alignment alignment = tl_align(leader, member, 0);
    tl_doubles lags = {0};
    tl_doubles changes = {0};
    tl_doubles lengths = {0};
    for (size_t i = 0; i < member->count; i++) {
        if (alignment.partners.items[i] == TL_NONE || !member->items[i].meets)
            continue;
        const tl_timing *own = &member->items[i];
        const tl_timing *partner = &leader->items[alignment.partners.items[i]];
        double lag_ns = (double)(own->end_ns - partner->end_ns);
        if (lags.count)
            TL_PUSH(changes, fabs(lag_ns - TL_LAST(lags)));
        TL_PUSH(lags, lag_ns);
        TL_PUSH(lengths,
                (double)TL_MIN(own->end_ns - own->start_ns, partner->end_ns - partner->start_ns));
    }
    bool together = member->count < FEWEST_PAIRS;
    if (lags.count >= FEWEST_PAIRS) {
        double length_ns = tl_median(lengths.items, lengths.count);
        TL_EACH(lag, lags)
            *lag = fabs(*lag);
        together = tl_median(lags.items, lags.count) <= fmax(STEADY_LAG_NS, length_ns / 4) ||
                   tl_median(changes.items, changes.count) <= fmax(STEADY_LAG_NS, length_ns / 20);
    }
    TL_RELEASE(lags);
    TL_RELEASE(changes);
    TL_RELEASE(lengths);
    TL_RELEASE(alignment.partners);
    return together;
}

typedef struct {
    tl_timings leader;
    int64_t size;
} cluster;

/* Gives the ranks of a group whose members are not listed new numbers from `next`, if their times
 * show several groups of one size. Returns the number after those. */
static size_t split_by_time(const tl_job *job, tl_span kernels, const uint32_t *signatures,
                            uint32_t *numbers, size_t next) {
    int64_t size =
        tl_call_integer(&job->calls, tl_job_call(job, kernels.items[0]), TL_ARG_GROUP_SIZE);
    TL_VECTOR(cluster) clusters = {0};
    tl_indices cluster_of_member = {0};
    tl_timings timings = {0};
    for (tl_span rest = kernels, member; tl_take_rank(job, &rest, &member);) {
        tl_make_timings(job, member, signatures, &timings);
        size_t found = clusters.count;
        for (size_t tries = 1;
             tries <= TL_MIN(clusters.count, MOST_TRIES) && found == clusters.count; tries++) {
            const cluster *tried = &clusters.items[clusters.count - tries];
            if (tried->size != size && end_together(&tried->leader, &timings))
                found = clusters.count - tries;
        }
        if (found == clusters.count) {
            TL_PUSH(clusters, (cluster){timings});
            timings = (tl_timings){0};
        }
        clusters.items[found].size++;
        TL_PUSH(cluster_of_member, (uint32_t)found);
    }
    bool splits = clusters.count > 1;
    TL_EACH(each, clusters) {
        splits &= size > 0 ? (int64_t)cluster_of_member.count > size
                           : each->size > 1 && each->size == clusters.items->size;
        TL_RELEASE(each->leader);
    }
    const uint32_t *place = cluster_of_member.items;
    for (tl_span rest = kernels, member; splits && tl_take_rank(job, &rest, &member); place++)
        TL_EACH(kernel, member)
            numbers[*kernel] = *place ? (uint32_t)next + *place - 1 : numbers[*kernel];
    next += splits ? clusters.count - 1 : 0;
    TL_RELEASE(timings);
    TL_RELEASE(cluster_of_member);
    TL_RELEASE(clusters);
    return next;
}

static void number_siblings(tl_job *job, const tl_groups *groups) {
    tl_map count_of_name = {0};
    for (size_t group = 0; group < groups->count; group++) {
        tl_span kernels = tl_group_span(groups, group);
        tl_id name = tl_job_call(job, kernels.items[0])->args[TL_ARG_GROUP_NAME];
        uint32_t sibling = tl_map_get(&count_of_name, name) + 1;
        tl_map_set(&count_of_name, name, sibling);
        job->has_siblings |= sibling > 0;
        TL_EACH(kernel, kernels)
            job->kernels.items[*kernel].sibling = sibling;
    }
    tl_map_free(&count_of_name);
}

tl_groups tl_find_process_groups(tl_job *job, const uint32_t *signatures) {
    uint32_t *numbers = TL_NEW(uint32_t, job->kernels.count);
    size_t count = number_by_args(job, numbers);
    tl_groups groups = sorted_groups(job, numbers, count);
    tl_integers listed = {0};
    for (size_t group = 0; group < groups.count; group++) {
        tl_span kernels = tl_group_span(&groups, group);
        tl_call_list(&job->calls, tl_job_call(job, kernels.items[0]), TL_ARG_GROUP_RANKS, &listed);
        kernels.count -= tl_transfers_of(job, kernels).count;
        if (!listed.count && kernels.count && !job->own_args)
            count = split_by_time(job, kernels, signatures, numbers, count);
    }
    if (count > groups.count) {
        tl_groups_free(&groups);
        groups = sorted_groups(job, numbers, count);
    }
    number_siblings(job, &groups);
    TL_RELEASE(listed);
    tl_free(numbers);
    return groups;
}
