#include "comm/clock.h"

#include "base/map.h"
#include "base/sort.h"
#include "base/statistics.h"
#include "comm/offsets.h"

/* An offset from fewer collectives than this is believed only if it is very large. */
enum { FEWEST_COLLECTIVES = 3 };
#define SURE_OFFSET_NS 1e6
/* Timestamps of two GPUs are no truer than this. */
#define TOLERANCE_NS 5e3
/* The ends of a long collective may lie far apart, so those that take so many times as long as the
 * shortest of their group tell nothing, unless they are short anyway. */
enum { LONG_RATIO = 8, FEWEST_FOR_DRIFT = 4 };
#define SHORT_NS 1e6
/* Drifts that differ by less are the same. */
#define SAME_DRIFT 1e-8

typedef struct {
    const tl_job *job;
    const tl_groups *collectives;
    tl_indices telling; /* of those */
    tl_clock *clocks;
} estimator;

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

/* An estimate for each number below `count`; release with tl_free(). Empties the samples. */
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

/* The members of a collective that must run together; else none. */
static tl_span meeting_members(const estimator *self, size_t number) {
    tl_span members = tl_group_span(self->collectives, number);
    bool meet = members.count > 1 && tl_job_synchronises(self->job, members.items[0]) &&
                !tl_job_kernel(self->job, members.items[0])->is_loose;
    return (tl_span){members.items, meet ? members.count : 0};
}

static double shortest_ns(const tl_job *job, tl_span members) {
    int64_t least_ns = INT64_MAX;
    TL_EACH(kernel, members)
        least_ns = TL_MIN(least_ns, tl_job_kernel(job, *kernel)->dur_ns);
    return (double)least_ns;
}

/* A group is known here by its first and last rank. */
static void choose_telling(estimator *self) {
    tl_map place_of_group = {0};
    tl_doubles least_ns = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t number = 0; number < self->collectives->count; number++) {
            tl_span members = meeting_members(self, number);
            if (!members.count)
                continue;
            uint64_t group = tl_pair(tl_job_kernel(self->job, members.items[0])->rank,
                                     tl_job_kernel(self->job, TL_LAST(members))->rank);
            double length_ns = shortest_ns(self->job, members);
            uint32_t place = tl_map_get(&place_of_group, group);
            if (place >= least_ns.count) {
                tl_map_set(&place_of_group, group, place = (uint32_t)least_ns.count);
                TL_PUSH(least_ns, length_ns);
            }
            least_ns.items[place] = fmin(least_ns.items[place], length_ns);
            if (pass && length_ns <= fmax(SHORT_NS, LONG_RATIO * least_ns.items[place]))
                TL_PUSH(self->telling, number);
        }
    }
    TL_RELEASE(least_ns);
    tl_map_free(&place_of_group);
}

static double drifted_ns(const tl_clock *clock, int64_t time_ns) {
    return clock->drift * (double)(time_ns - clock->origin_ns);
}

/* With the drift taken out, once that is known. */
static double end_after_first_ns(const estimator *self, tl_span members, size_t member) {
    const tl_job *job = self->job;
    int64_t own_ns = tl_job_end_ns(job, members.items[member]);
    int64_t first_ns = tl_job_end_ns(job, members.items[0]);
    return (double)(own_ns - first_ns) -
           drifted_ns(&self->clocks[tl_job_kernel(job, members.items[member])->rank], own_ns) +
           drifted_ns(&self->clocks[tl_job_kernel(job, members.items[0])->rank], first_ns);
}

/* The slope from the first half of some lags to the second, if a line fits them much better than a
 * constant does; else 0. */
static double drift_of(tl_span taken, const double *lags_ns, const double *times_ns) {
    size_t half = taken.count / 2;
    if (taken.count < FEWEST_FOR_DRIFT)
        return 0;
    double *values = TL_NEW(double, taken.count);
    for (size_t i = 0; i < half; i++) {
        uint32_t early = taken.items[i];
        uint32_t late = taken.items[taken.count - half + i];
        double passed_ns = times_ns[late] - times_ns[early];
        values[i] = passed_ns != 0 ? (lags_ns[late] - lags_ns[early]) / passed_ns : 0;
    }
    double drift = tl_median(values, half);
    double spreads_ns[2];
    for (int is_line = 0; is_line < 2; is_line++) {
        for (size_t i = 0; i < taken.count; i++)
            values[i] = lags_ns[taken.items[i]] - is_line * drift * times_ns[taken.items[i]];
        double middle_ns = tl_median(values, taken.count);
        for (size_t i = 0; i < taken.count; i++)
            values[i] = fabs(values[i] - middle_ns);
        spreads_ns[is_line] = tl_median(values, taken.count);
    }
    tl_free(values);
    return spreads_ns[0] > TOLERANCE_NS && spreads_ns[1] < spreads_ns[0] / 3 ? drift : 0;
}

static int by_value(const void *values, uint32_t a, uint32_t b) {
    return TL_COMPARE(((const double *)values)[a], ((const double *)values)[b]);
}

/* As estimate_each(), but each median is a drift. */
static estimate *estimate_drifts(samples *all, const double *times_ns, size_t count) {
    estimate *estimates = TL_NEW(estimate, count);
    tl_groups groups = tl_group_by_number(all->numbers.items, count, NULL, all->numbers.count);
    for (size_t number = 0; number < count; number++) {
        tl_span taken = tl_group_span(&groups, number);
        tl_sort(groups.items + groups.starts[number], taken.count, by_value, times_ns);
        estimates[number] =
            (estimate){drift_of(taken, all->values.items, times_ns), 0, taken.count};
    }
    tl_groups_free(&groups);
    TL_RELEASE(all->numbers);
    TL_RELEASE(all->values);
    return estimates;
}

static int by_evidence(const void *context, uint32_t a, uint32_t b) {
    const estimate *estimates = context;
    return TL_COMPARE(estimates[b].count, estimates[a].count);
}

/* Links each rank to the first member of its collectives, pairs with most collectives first: by
 * their drift, or else by their offset. */
static tl_offset_link *link_ranks(const estimator *self, bool by_drift) {
    const tl_job *job = self->job;
    TL_VECTOR(uint64_t) pairs = {0};
    tl_map number_of_pair = {0};
    samples lags = {0};
    tl_doubles times_ns = {0};
    TL_EACH(number, self->telling) {
        tl_span members = tl_group_span(self->collectives, *number);
        for (size_t i = 1; i < members.count; i++) {
            const tl_comm_kernel *member = tl_job_kernel(job, members.items[i]);
            uint64_t pair = tl_pair(tl_job_kernel(job, members.items[0])->rank, member->rank);
            if (tl_map_get(&number_of_pair, pair) == TL_NONE) {
                tl_map_set(&number_of_pair, pair, (uint32_t)pairs.count);
                TL_PUSH(pairs, pair);
            }
            add_sample(&lags, tl_map_get(&number_of_pair, pair),
                       end_after_first_ns(self, members, i));
            if (by_drift)
                TL_PUSH(times_ns, (double)(tl_job_end_ns(job, members.items[i]) -
                                           self->clocks[member->rank].origin_ns));
        }
    }
    estimate *estimates = by_drift ? estimate_drifts(&lags, times_ns.items, pairs.count)
                                   : estimate_each(&lags, pairs.count);
    TL_RELEASE(times_ns);
    uint32_t *order = tl_identity(pairs.count);
    tl_sort(order, pairs.count, by_evidence, estimates);
    tl_offset_link *links = tl_offsets_new(job->ranks.count);
    for (size_t i = 0; i < pairs.count; i++)
        tl_offsets_learn(links, (uint32_t)(pairs.items[order[i]] >> 32),
                         (uint32_t)pairs.items[order[i]], estimates[order[i]].median);
    tl_free(order);
    tl_free(estimates);
    tl_map_free(&number_of_pair);
    TL_RELEASE(pairs);
    return links;
}

/* For each rank, how far its ends still lie from the middle one of each of its collectives. */
static estimate *estimate_residues(const estimator *self, const double *ahead_ns) {
    const tl_job *job = self->job;
    samples residues = {0};
    tl_doubles ends_ns = {0};
    TL_EACH(number, self->telling) {
        tl_span members = tl_group_span(self->collectives, *number);
        size_t first = residues.values.count;
        ends_ns.count = 0;
        for (size_t i = 0; i < members.count; i++) {
            uint32_t rank = tl_job_kernel(job, members.items[i])->rank;
            TL_PUSH(ends_ns, end_after_first_ns(self, members, i) - ahead_ns[rank]);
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
static uint32_t choose_reference(tl_span ranks, const double *ahead_ns, double slack_ns) {
    double *values = TL_NEW(double, ranks.count);
    for (size_t i = 0; i < ranks.count; i++)
        values[i] = ahead_ns[ranks.items[i]];
    double middle_ns = tl_median(values, ranks.count);
    tl_free(values);
    double nearest_ns = INFINITY;
    TL_EACH(rank, ranks)
        nearest_ns = fmin(nearest_ns, fabs(ahead_ns[*rank] - middle_ns));
    TL_EACH(rank, ranks)
        if (fabs(ahead_ns[*rank] - middle_ns) <= nearest_ns + slack_ns)
            return *rank;
    return ranks.items[0];
}

static int64_t whole_ns(double time_ns) {
    return llrint(fmax(-0x1p62, fmin(time_ns, 0x1p62)));
}

int64_t tl_corrected_ns(const tl_clock *clock, int64_t time_ns) {
    if (!clock->is_off)
        return time_ns;
    int64_t corrected_ns =
        tl_add(tl_add(time_ns, -clock->offset_ns), -whole_ns(drifted_ns(clock, time_ns)));
    return TL_MAX(-TL_TIME_LIMIT_NS, TL_MIN(corrected_ns, TL_TIME_LIMIT_NS));
}

/* The sets of ranks that are linked, and how far each rank is ahead within its own. */
static tl_groups find_sets(const estimator *self, bool by_drift, double *ahead) {
    size_t count = self->job->ranks.count;
    tl_offset_link *links = link_ranks(self, by_drift);
    uint32_t *heads = TL_NEW(uint32_t, count);
    for (uint32_t rank = 0; rank < count; rank++)
        heads[rank] = tl_offsets_head(links, rank, &ahead[rank]);
    tl_groups sets = tl_group_by_number(heads, count, NULL, count);
    tl_free(heads);
    tl_free(links);
    return sets;
}

static void find_drifts(estimator *self) {
    double *drifts = TL_NEW(double, self->job->ranks.count);
    tl_groups sets = find_sets(self, true, drifts);
    for (size_t set = 0; set < sets.count; set++) {
        tl_span ranks = tl_group_span(&sets, set);
        double usual = ranks.count ? drifts[choose_reference(ranks, drifts, SAME_DRIFT)] : 0;
        TL_EACH(rank, ranks)
            self->clocks[*rank].drift =
                fabs(drifts[*rank] - usual) > SAME_DRIFT ? drifts[*rank] - usual : 0;
    }
    tl_groups_free(&sets);
    tl_free(drifts);
}

static void find_offsets(estimator *self) {
    size_t count = self->job->ranks.count;
    double *ahead_ns = TL_NEW(double, count);
    tl_groups sets = find_sets(self, false, ahead_ns);
    estimate *residues = estimate_residues(self, ahead_ns);
    for (size_t rank = 0; rank < count; rank++)
        ahead_ns[rank] += residues[rank].median;
    for (size_t set = 0; set < sets.count; set++) {
        tl_span ranks = tl_group_span(&sets, set);
        uint32_t reference =
            ranks.count ? choose_reference(ranks, ahead_ns, TOLERANCE_NS) : TL_NONE;
        TL_EACH(rank, ranks) {
            tl_clock *clock = &self->clocks[*rank];
            clock->offset_ns = whole_ns(ahead_ns[*rank] - ahead_ns[reference]);
            clock->spread_ns = residues[*rank].spread;
            clock->reference = reference;
            clock->collective_count = residues[*rank].count;
        }
    }
    tl_groups_free(&sets);
    tl_free(residues);
    tl_free(ahead_ns);
}

/* By reference: the collectives in which one member starts after another has ended. */
static size_t *count_impossible(const estimator *self) {
    size_t *counts = TL_NEW(size_t, self->job->ranks.count);
    for (size_t number = 0; number < self->collectives->count; number++) {
        tl_span members = meeting_members(self, number);
        int64_t last_start_ns = -TL_TIME_LIMIT_NS;
        int64_t first_end_ns = TL_TIME_LIMIT_NS;
        const tl_clock *clock = NULL;
        TL_EACH(kernel, members) {
            const tl_comm_kernel *at = tl_job_kernel(self->job, *kernel);
            clock = &self->clocks[at->rank];
            last_start_ns = TL_MAX(last_start_ns, tl_corrected_ns(clock, at->start_ns));
            first_end_ns = TL_MIN(first_end_ns, tl_corrected_ns(clock, at->start_ns + at->dur_ns));
        }
        if (clock && (double)(last_start_ns - first_end_ns) > TOLERANCE_NS)
            counts[clock->reference]++;
    }
    return counts;
}

static void judge_clocks(estimator *self) {
    size_t *before = count_impossible(self);
    for (size_t rank = 0; rank < self->job->ranks.count; rank++) {
        tl_clock *clock = &self->clocks[rank];
        double offset_ns = fabs((double)clock->offset_ns);
        bool is_sure = clock->collective_count >= FEWEST_COLLECTIVES ||
                       before[clock->reference] >= FEWEST_COLLECTIVES || offset_ns > SURE_OFFSET_NS;
        clock->is_off = before[clock->reference] && is_sure &&
                        (clock->drift != 0 || offset_ns > TOLERANCE_NS + 2 * clock->spread_ns);
    }
    size_t *after = count_impossible(self);
    for (size_t rank = 0; rank < self->job->ranks.count; rank++) {
        tl_clock *clock = &self->clocks[rank];
        clock->is_off &= 2 * after[clock->reference] <= before[clock->reference];
    }
    tl_free(before);
    tl_free(after);
}

tl_clock *tl_estimate_clocks(const tl_job *job, const tl_groups *collectives) {
    estimator self = {job, collectives, .clocks = TL_NEW(tl_clock, job->ranks.count)};
    for (size_t kernel = job->kernels.count; kernel-- > 0;)
        self.clocks[job->kernels.items[kernel].rank].origin_ns =
            job->kernels.items[kernel].start_ns;
    choose_telling(&self);
    find_drifts(&self);
    find_offsets(&self);
    judge_clocks(&self);
    TL_RELEASE(self.telling);
    return self.clocks;
}

uint32_t tl_worst_clock(const tl_job *job, const tl_clock *clocks, int64_t *off_count) {
    uint32_t worst = TL_NONE;
    *off_count = 0;
    for (uint32_t rank = 0; rank < job->ranks.count; rank++) {
        if (!clocks[rank].is_off)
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
