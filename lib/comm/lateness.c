#include "comm/lateness.h"

#include "base/statistics.h"

enum { FEWEST_DELAYS = 3, MANY_RANKS = 16 };

/* It takes a pass to know the waiting, one to know the longest delays, and one to count them. */
typedef enum { WAITS, DELAYS, LONG_DELAYS } pass;

/* The answer allows for clocks that are off even where the sheets keep them. */
static int64_t start_of(const tl_job *job, const tl_matching *matching, uint32_t kernel) {
    const tl_comm_kernel *at = tl_job_kernel(job, kernel);
    return job->recorded_clocks ? tl_corrected_ns(&matching->clocks[at->rank], at->start_ns)
                                : at->start_ns;
}

static void add_collective(tl_lateness *all, const tl_job *job, const tl_matching *matching,
                           tl_span members, pass now) {
    int64_t last_ns = INT64_MIN;
    TL_EACH(kernel, members)
        last_ns = TL_MAX(last_ns, start_of(job, matching, *kernel));
    double total_wait_ns = 0;
    TL_EACH(kernel, members)
        total_wait_ns += (double)(last_ns - start_of(job, matching, *kernel));
    double chance = 1 / (double)members.count;
    all->collectives += now == WAITS;
    TL_EACH(kernel, members) {
        const tl_comm_kernel *at = tl_job_kernel(job, *kernel);
        tl_arrivals *rank = &all->ranks[at->rank];
        double wait_ns = (double)(last_ns - start_of(job, matching, *kernel));
        double delay_ns = (total_wait_ns - wait_ns) / (double)(members.count - 1) - wait_ns;
        if (now == WAITS) {
            all->wait_ns += fmin(wait_ns, (double)at->dur_ns);
            all->duration_ns += (double)at->dur_ns;
        } else if (now == DELAYS) {
            rank->collectives++;
            rank->times_last += wait_ns == 0 && delay_ns > 0;
            rank->delay_ns += delay_ns;
            rank->distance_ns += fabs(delay_ns);
            rank->longest_ns = fmax(rank->longest_ns, delay_ns);
            rank->duration_ns += (double)at->dur_ns;
            rank->expected_last += chance;
            rank->last_variance += chance * (1 - chance);
        } else {
            rank->long_delays += 4 * delay_ns >= rank->longest_ns;
        }
    }
}

static int descending(const void *a, const void *b) {
    return TL_COMPARE(*(const double *)b, *(const double *)a);
}

/* Whether a gap parts the latest ranks from the rest, and is wide beside the spread on either side.
 */
static bool has_gap(tl_doubles sorted_ns) {
    double range_ns = sorted_ns.items[0] - TL_LAST(sorted_ns);
    for (size_t place = 1; 2 * place <= sorted_ns.count; place++)
        if (3 * (sorted_ns.items[place - 1] - sorted_ns.items[place]) > range_ns)
            return true;
    return false;
}

/* Among many ranks, chance alone makes some rank look steady. The ranks that wait for a straggler
 * in one group are late in the next, so it need not lie far from the median. */
static bool stands_out(const tl_lateness *all, size_t rank_count) {
    tl_doubles delays_ns = {0};
    for (size_t rank = 0; rank < rank_count; rank++)
        if (all->ranks[rank].collectives)
            TL_PUSH(delays_ns, tl_mean_delay_ns(&all->ranks[rank]));
    bool stands = delays_ns.count < MANY_RANKS;
    if (!stands) {
        qsort(delays_ns.items, delays_ns.count, sizeof(double), descending);
        stands = has_gap(delays_ns);
        double usual_ns = tl_median(delays_ns.items, delays_ns.count);
        TL_EACH(delay, delays_ns)
            *delay = fabs(*delay - usual_ns);
        stands |= tl_mean_delay_ns(&all->ranks[all->latest]) - usual_ns >
                  6 * tl_median(delays_ns.items, delays_ns.count);
    }
    TL_RELEASE(delays_ns);
    return stands;
}

/* Either it is hardly ever early and often late, or it is last far more often than chance allows.
 * Some rank is last in any one collective, so one shows nothing. */
static bool is_steady(const tl_arrivals *rank) {
    double consistency = rank->delay_ns / rank->distance_ns;
    double surprise = ((double)rank->times_last - rank->expected_last) / sqrt(rank->last_variance);
    bool matters = tl_mean_delay_ns(rank) >= 1e3 && rank->delay_ns >= rank->duration_ns / 200;
    return matters && rank->collectives > 1 &&
           ((consistency >= 0.9 && rank->long_delays >= TL_MIN(FEWEST_DELAYS, rank->collectives)) ||
            (consistency >= 0.5 && surprise >= 3));
}

tl_lateness tl_lateness_of(const tl_job *job, const tl_matching *matching,
                           const tl_stages *stages) {
    tl_lateness all = {TL_NEW(tl_arrivals, job->ranks.count), .latest = TL_NONE};
    for (pass now = WAITS; now <= LONG_DELAYS; now++) {
        for (size_t i = 0; i < matching->collectives.count; i++) {
            tl_span members = tl_group_span(&matching->collectives, i);
            if (members.count > 1 && tl_job_synchronises(job, members.items[0]) &&
                !(all.is_pipeline && tl_spans_stages(job, stages, members)))
                add_collective(&all, job, matching, members, now);
        }
        all.is_pipeline = matching->transfers.count && stages->wait_ns >= all.wait_ns;
    }
    double most_ns = 0;
    for (uint32_t rank = 0; rank < job->ranks.count; rank++) {
        if (tl_mean_delay_ns(&all.ranks[rank]) > most_ns) {
            most_ns = tl_mean_delay_ns(&all.ranks[rank]);
            all.latest = rank;
        }
    }
    all.is_straggler = all.latest != TL_NONE && is_steady(&all.ranks[all.latest]) &&
                       stands_out(&all, job->ranks.count);
    return all;
}

bool tl_is_as_late(const tl_lateness *all, uint32_t rank) {
    return 4 * tl_mean_delay_ns(&all->ranks[rank]) >=
               3 * tl_mean_delay_ns(&all->ranks[all->latest]) &&
           is_steady(&all->ranks[rank]);
}

/* In a step. TL_NONE for the range means all. */
static double time_in(const tl_comm_rank *rank, tl_id work, tl_id range) {
    double time_ns = 0;
    TL_EACH(part, rank->parts)
        if (part->work == work && (range == TL_NONE || part->range == range))
            time_ns += part->time_ns;
    return time_ns / rank->steps;
}

/* NaN if no peer's times are of the same kind: those of a step, or of a window. */
static double excess_in(const tl_job *job, uint32_t rank, tl_span peers, tl_id work, tl_id range) {
    const tl_comm_rank *own = &job->ranks.items[rank];
    tl_doubles times_ns = {0};
    TL_EACH(peer, peers)
        if (job->ranks.items[*peer].has_steps == own->has_steps)
            TL_PUSH(times_ns, time_in(&job->ranks.items[*peer], work, range));
    double usual_ns = times_ns.count ? tl_median(times_ns.items, times_ns.count) : NAN;
    TL_RELEASE(times_ns);
    return time_in(own, work, range) - usual_ns;
}

tl_excess tl_excess_of(const tl_job *job, uint32_t rank, tl_span peers) {
    const tl_comm_rank *own = &job->ranks.items[rank];
    tl_excess most = {0};
    tl_id work = TL_NONE;
    TL_EACH(part, own->parts) {
        double excess_ns = excess_in(job, rank, peers, part->work, TL_NONE);
        if (excess_ns > most.excess_ns) {
            work = part->work;
            most = (tl_excess){tl_string(&job->texts, work), TL_ABSENT, time_in(own, work, TL_NONE),
                               excess_ns};
        }
    }
    double least_ns = most.excess_ns / 2;
    TL_EACH(part, own->parts) {
        double excess_ns = part->work == work && part->range != TL_NONE
                               ? excess_in(job, rank, peers, work, part->range)
                               : 0;
        if (excess_ns > least_ns) {
            least_ns = excess_ns;
            most.range = tl_string(&job->texts, part->range);
        }
    }
    return most;
}
