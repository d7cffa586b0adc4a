#include "comm/clock.h"

#include "base/map.h"
#include "base/sort.h"
#include "base/statistics.h"
#include "comm/align.h"
#include "comm/offsets.h"

/* An offset from fewer collectives than this is believed only if it is very large. */
enum { FEWEST_COLLECTIVES = 3 };
#define SURE_OFFSET_NS 1e6

/* Values gathered under numbers, so that each number's median can be taken. */
typedef struct {
    tl_indices numbers;
    tl_doubles values;
} samples;

typedef struct {
    double median, spread;
    size_t count;
} estimate;

static void add_sample(samples *all, uint32_t number, double value) {
    TL_PUSH(all->numbers, number);
    TL_PUSH(all->values, value);
}

/* An estimate for each number below `count`; release with free(). Empties the samples. */
static estimate *estimate_each(samples *all, size_t count) {
    estimate *estimates = TL_NEW(estimate, count);
    tl_groups groups = tl_group_by_number(all->numbers.items, count, NULL, all->numbers.count);
    tl_doubles values = {0};
    for (size_t number = 0; number < count; number++) {
        tl_span members = tl_group_span(&groups, number);
        if (!members.count)
            continue;
        values.count = 0;
        TL_EACH(sample, members)
            TL_PUSH(values, all->values.items[*sample]);
        double median = tl_median(values.items, values.count);
        TL_EACH(value, values)
            *value = fabs(*value - median);
        estimates[number] = (estimate){median, tl_median(values.items, values.count), values.count};
    }
    TL_RELEASE(values);
    tl_groups_free(&groups);
    TL_RELEASE(all->numbers);
    TL_RELEASE(all->values);
    return estimates;
}

/* The members of a collective that says something about their clocks; else none. */
static tl_span telling_members(const tl_job *job, const tl_groups *collectives, size_t number) {
    tl_span members = tl_group_span(collectives, number);
    bool tells = members.count > 1 && tl_job_synchronises(job, members.items[0]);
    return (tl_span){members.items, tells ? members.count : 0};
}

static double end_after_first_ns(const tl_job *job, tl_span members, size_t member) {
    return (double)(tl_job_end_ns(job, members.items[member]) -
                    tl_job_end_ns(job, members.items[0]));
}

static int by_evidence(const void *context, uint32_t a, uint32_t b) {
    const estimate *estimates = context;
    return TL_COMPARE(estimates[b].count, estimates[a].count);
}

/* Links each rank to the first member of its collectives, pairs with most collectives first. */
static tl_offset_link *link_ranks(const tl_job *job, const tl_groups *collectives) {
    TL_VECTOR(uint64_t) pairs = {0};
    tl_map number_of_pair = {0};
    samples lags = {0};
    for (size_t number = 0; number < collectives->count; number++) {
        tl_span members = telling_members(job, collectives, number);
        for (size_t i = 1; i < members.count; i++) {
            uint64_t pair = tl_pair(tl_job_kernel(job, members.items[0])->rank,
                                    tl_job_kernel(job, members.items[i])->rank);
            if (tl_map_get(&number_of_pair, pair) == TL_NONE) {
                tl_map_set(&number_of_pair, pair, (uint32_t)pairs.count);
                TL_PUSH(pairs, pair);
            }
            add_sample(&lags, tl_map_get(&number_of_pair, pair),
                       end_after_first_ns(job, members, i));
        }
    }
    estimate *estimates = estimate_each(&lags, pairs.count);
    uint32_t *order = tl_identity(pairs.count);
    tl_sort(order, pairs.count, by_evidence, estimates);
    tl_offset_link *links = tl_offsets_new(job->ranks.count);
    for (size_t i = 0; i < pairs.count; i++)
        tl_offsets_learn(links, (uint32_t)(pairs.items[order[i]] >> 32),
                         (uint32_t)pairs.items[order[i]], estimates[order[i]].median);
    free(order);
    free(estimates);
    tl_map_free(&number_of_pair);
    TL_RELEASE(pairs);
    return links;
}

/* For each rank, how far its ends still lie from the middle one of each of its collectives. */
static estimate *estimate_residues(const tl_job *job, const tl_groups *collectives,
                                   const double *ahead_ns) {
    samples residues = {0};
    tl_doubles ends_ns = {0};
    for (size_t number = 0; number < collectives->count; number++) {
        tl_span members = telling_members(job, collectives, number);
        size_t first = residues.values.count;
        ends_ns.count = 0;
        for (size_t i = 0; i < members.count; i++) {
            uint32_t rank = tl_job_kernel(job, members.items[i])->rank;
            TL_PUSH(ends_ns, end_after_first_ns(job, members, i) - ahead_ns[rank]);
            add_sample(&residues, rank, TL_LAST(ends_ns));
        }
        double middle_ns = tl_median(ends_ns.items, ends_ns.count);
        for (size_t i = first; i < residues.values.count; i++)
            residues.values.items[i] -= middle_ns;
    }
    TL_RELEASE(ends_ns);
    return estimate_each(&residues, job->ranks.count);
}

/* Takes the reference from the majority, so that a single wrong clock is the one reported. */
static uint32_t choose_reference(tl_span ranks, const double *ahead_ns) {
    double *values = TL_NEW(double, ranks.count);
    for (size_t i = 0; i < ranks.count; i++)
        values[i] = ahead_ns[ranks.items[i]];
    double middle_ns = tl_median(values, ranks.count);
    free(values);
    double nearest_ns = INFINITY;
    TL_EACH(rank, ranks)
        nearest_ns = fmin(nearest_ns, fabs(ahead_ns[*rank] - middle_ns));
    TL_EACH(rank, ranks)
        if (fabs(ahead_ns[*rank] - middle_ns) <= nearest_ns + TL_CLOCK_SLACK_NS)
            return *rank;
    return ranks.items[0];
}

static int64_t whole_ns(double time_ns) {
    return llrint(fmax(-0x1p62, fmin(time_ns, 0x1p62)));
}

tl_clock *tl_estimate_clocks(const tl_job *job, const tl_groups *collectives) {
    size_t count = job->ranks.count;
    tl_offset_link *links = link_ranks(job, collectives);
    double *ahead_ns = TL_NEW(double, count);
    uint32_t *heads = TL_NEW(uint32_t, count);
    for (uint32_t rank = 0; rank < count; rank++)
        heads[rank] = tl_offsets_head(links, rank, &ahead_ns[rank]);
    estimate *residues = estimate_residues(job, collectives, ahead_ns);
    for (size_t rank = 0; rank < count; rank++)
        ahead_ns[rank] += residues[rank].median;
    tl_clock *clocks = TL_NEW(tl_clock, count);
    tl_groups sets = tl_group_by_number(heads, count, NULL, count);
    for (size_t set = 0; set < sets.count; set++) {
        tl_span ranks = tl_group_span(&sets, set);
        uint32_t reference = ranks.count ? choose_reference(ranks, ahead_ns) : TL_NONE;
        TL_EACH(rank, ranks)
            clocks[*rank] = (tl_clock){whole_ns(ahead_ns[*rank] - ahead_ns[reference]),
                                       residues[*rank].spread, reference, residues[*rank].count};
    }
    tl_groups_free(&sets);
    free(residues);
    free(heads);
    free(ahead_ns);
    free(links);
    return clocks;
}

bool tl_clock_is_off(const tl_clock *clock) {
    double least_ns =
        clock->collective_count < FEWEST_COLLECTIVES ? SURE_OFFSET_NS : TL_CLOCK_SLACK_NS;
    return fabs((double)clock->offset_ns) > least_ns + 4 * clock->spread_ns;
}

uint32_t tl_worst_clock(const tl_job *job, const tl_clock *clocks, int64_t *off_count) {
    uint32_t worst = TL_NONE;
    *off_count = 0;
    for (uint32_t rank = 0; rank < job->ranks.count; rank++) {
        if (!tl_clock_is_off(&clocks[rank]))
            continue;
        ++*off_count;
        if (worst == TL_NONE || llabs(clocks[rank].offset_ns) > llabs(clocks[worst].offset_ns))
            worst = rank;
    }
    return worst;
}

void tl_correct_clocks(tl_job *job, const tl_clock *clocks) {
    TL_EACH(kernel, job->kernels)
        kernel->start_ns = TL_MIN(tl_corrected_ns(&clocks[kernel->rank], kernel->start_ns),
                                  TL_TIME_LIMIT_NS - kernel->dur_ns);
}
