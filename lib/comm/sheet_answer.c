/* The answer in sentences: whether transfer or waiting costs most, who is late, and why. */
#include "base/duration.h"
#include "base/ranges.h"
#include "base/statistics.h"
#include "comm/digest.h"
#include "comm/lateness.h"
#include "comm/sheets.h"
#include "table/answer.h"

/* A rank is compared with so many others at most. */
enum { MOST_PEERS = 64 };
enum { MOST_RUNS_NAMED = 8 };
/* A stage is slow if it computes so much longer than the others. */
#define SLOW_RATIO 1.05

typedef struct {
    const tl_job *job;
    const tl_matching *matching;
    tl_stages stages;
    tl_lateness late;
    tl_sheet *sheet;
    tl_buffer text;
    const tl_comm_rank *straggler; /* or the slow stage */
} answerer;

static void put_time(answerer *self, const char *before, double time_ns) {
    tl_put_string(&self->text, before);
    tl_put_duration_ns(&self->text, time_ns, TL_ASCII);
}

static void say(answerer *self, const char *ending) {
    tl_put_string(&self->text, ending);
    tl_add_sentence(self->sheet, &self->text);
}

static void say_cost(answerer *self, const char *where, double wait_ns, double duration_ns,
                     bool leads) {
    if (leads && 2 * wait_ns < duration_ns)
        tl_put_string(&self->text, "The transfer costs most. ");
    tl_put_format(&self->text, "Waiting is %.1f%% of the time in %s",
                  100 * wait_ns / fmax(duration_ns, 1), where);
    put_time(self, ": ", wait_ns);
    put_time(self, " of ", duration_ns);
    tl_put_format(&self->text, ", summed over %zu ranks", self->job->ranks.count);
    say(self, ".");
}

/* `lost_ns` is what there is to explain, in a step. */
static tl_excess reason_of(const answerer *self, uint32_t rank, tl_indices peers, double lost_ns) {
    tl_excess excess = tl_excess_of(self->job, rank, (tl_span){peers.items, peers.count});
    return excess.excess_ns < lost_ns / 4 ? (tl_excess){0} : excess;
}

static void say_why(answerer *self, uint32_t rank, tl_excess excess) {
    const tl_comm_rank *own = &self->job->ranks.items[rank];
    if (!own->parts.count)
        return;
    tl_put_format(&self->text, "Rank %u ", own->number);
    if (!excess.work.size) {
        tl_put_string(&self->text, "runs no kind of work longer than the others");
        say(self, own->has_launches
                      ? ", and waits no longer for its host, so the delay reaches it through "
                        "another collective or from outside the trace."
                      : ", and the input has no launches that would tell of its host.");
        return;
    }
    if (tl_text_is(excess.work, TL_HOST_WORK))
        tl_put_string(&self->text, "waits for its host");
    else
        tl_put_format(&self->text, "runs %.*s kernels", TL_BRIEF(excess.work));
    put_time(self, " ", excess.excess_ns);
    put_time(self,
             own->has_steps ? " longer in a step than the others ("
                            : " longer in all than the others (",
             excess.own_ns);
    put_time(self, " against ", excess.own_ns - excess.excess_ns);
    tl_put_char(&self->text, ')');
    if (excess.range.size)
        tl_put_format(&self->text, ", mostly in the range %.*s",
                      TL_SPELL(tl_text_characters(excess.range, 120)));
    say(self, ".");
}

/* The ranks that share a collective with one, and are less late. The caller releases them. */
static tl_indices peers_of(const answerer *self, uint32_t rank) {
    tl_indices peers = {0};
    tl_map seen = {0};
    for (size_t i = 0; i < self->matching->collectives.count && peers.count < MOST_PEERS; i++) {
        tl_span members = tl_group_span(&self->matching->collectives, i);
        bool shares = false;
        TL_EACH(kernel, members)
            shares |= tl_job_kernel(self->job, *kernel)->rank == rank;
        if (!shares ||
            (self->late.is_pipeline && tl_spans_stages(self->job, &self->stages, members)))
            continue;
        TL_EACH(kernel, members) {
            uint32_t peer = tl_job_kernel(self->job, *kernel)->rank;
            if (peer != rank && !tl_is_as_late(&self->late, peer) && peers.count < MOST_PEERS &&
                tl_map_set(&seen, peer, 0) == TL_NONE)
                TL_PUSH(peers, peer);
        }
    }
    tl_map_free(&seen);
    return peers;
}

static void say_who_else(answerer *self) {
    tl_indices others = {0};
    for (uint32_t rank = 0; rank < self->job->ranks.count; rank++)
        if (rank != self->late.latest && tl_is_as_late(&self->late, rank))
            TL_PUSH(others, self->job->ranks.items[rank].number);
    if (others.count) {
        tl_put_string(&self->text, others.count > 1 ? "Ranks " : "Rank ");
        tl_put_ranges(&self->text, &others, MOST_RUNS_NAMED);
        say(self, others.count > 1 ? " are about as late." : " is about as late.");
    }
    TL_RELEASE(others);
}

/* A clock that is ahead by less than a collective takes cannot be proved so. */
static bool ends_as_late(const answerer *self, uint32_t rank) {
    const tl_clock *clock = &self->matching->clocks[rank];
    double ahead_ns = 0;
    for (uint32_t other = 0; other < self->job->ranks.count; other++)
        if (!self->matching->clocks[other].is_off)
            ahead_ns += (double)(clock->offset_ns - self->matching->clocks[other].offset_ns);
    ahead_ns /= (double)self->job->ranks.count - 1;
    double delay_ns = tl_mean_delay_ns(&self->late.ranks[rank]);
    return !clock->is_off && fabs(ahead_ns - delay_ns) + clock->spread_ns < delay_ns / 4;
}

static void say_straggler(answerer *self) {
    uint32_t latest = self->late.latest;
    if (latest == TL_NONE) {
        if (!self->late.is_pipeline)
            say(self, "No rank is late: on average they all arrive together.");
        return;
    }
    const tl_arrivals *of = &self->late.ranks[latest];
    const tl_comm_rank *rank = &self->job->ranks.items[latest];
    tl_indices peers = self->late.is_straggler ? peers_of(self, latest) : (tl_indices){0};
    /* Each cycle's first step is not among the steady ones. */
    double steps = rank->steps + (rank->has_steps ? (double)rank->cycles.count : 0);
    tl_excess reason = reason_of(self, latest, peers, of->delay_ns / steps);
    TL_RELEASE(peers);
    bool may_be_clock = self->late.is_straggler && !reason.work.size && rank->parts.count &&
                        ends_as_late(self, latest);
    if (self->late.is_straggler && !may_be_clock)
        tl_put_format(&self->text, "Rank %u is the straggler: it", rank->number);
    else
        tl_put_format(&self->text, "No rank is %s late. The latest, rank %u,",
                      may_be_clock ? "surely" : "steadily", rank->number);
    tl_put_format(&self->text, " arrives last in %zu of its %zu synchronising collective%s",
                  of->times_last, of->collectives, of->collectives == 1 ? "" : "s");
    put_time(self, ", on average ", tl_mean_delay_ns(of));
    say(self, " after the other ranks.");
    if (may_be_clock) {
        say(self, "It also ends them that much later and does no more work, as it would with a "
                  "clock that is slightly ahead.");
    } else if (self->late.is_straggler) {
        self->straggler = self->straggler ? self->straggler : rank;
        say_why(self, latest, reason);
        say_who_else(self);
    }
}

static double compute_ns(const answerer *self, uint32_t rank) {
    return tl_ratio(self->job->ranks.items[rank].compute_ns, self->job->ranks.items[rank].steps);
}

/* The stage that computes longest holds up all the others, whichever finishes last. */
static void say_slow_stage(answerer *self) {
    uint32_t slowest = tl_job_kernel(self->job, self->matching->transfers.items->send)->rank;
    double least = INFINITY;
    double most = 0;
    TL_EACH(rank, self->stages.ranks) {
        slowest = compute_ns(self, *rank) > compute_ns(self, slowest) ? *rank : slowest;
        least = fmin(least, tl_bubble_of(&self->job->ranks.items[*rank]));
        most = fmax(most, tl_bubble_of(&self->job->ranks.items[*rank]));
    }
    tl_indices peers = {0};
    tl_doubles times_ns = {0};
    TL_EACH(rank, self->stages.ranks) {
        if (*rank != slowest && peers.count < MOST_PEERS &&
            tl_pipeline_of(&self->stages, *rank) == tl_pipeline_of(&self->stages, slowest)) {
            TL_PUSH(peers, *rank);
            TL_PUSH(times_ns, compute_ns(self, *rank));
        }
    }
    double usual_ns = peers.count ? tl_median(times_ns.items, times_ns.count) : NAN;
    const tl_comm_rank *rank = &self->job->ranks.items[slowest];
    if (compute_ns(self, slowest) > SLOW_RATIO * usual_ns) {
        self->straggler = rank;
        tl_put_format(&self->text, "The pipeline's slow stage is rank %u", rank->number);
        put_time(self, ": it computes for ", compute_ns(self, slowest));
        put_time(self,
                 rank->has_steps ? " of a step, and the others for " : ", and the others for ",
                 usual_ns);
        say(self, ".");
        say_why(self, slowest, reason_of(self, slowest, peers, 0));
    } else if (usual_ns > 0) {
        say(self, "No stage of the pipeline is slow: they compute about equally long.");
    }
    if (least < 1) {
        tl_put_format(&self->text, "The stages' bubbles take from %.0f%% to %.0f%% of the time",
                      100 * least, 100 * most);
        say(self, ".");
    }
    TL_RELEASE(peers);
    TL_RELEASE(times_ns);
}

static void say_clocks(answerer *self) {
    const tl_job *job = self->job;
    int64_t off_count;
    uint32_t worst = tl_worst_clock(job, self->matching->clocks, &off_count);
    if (!off_count)
        return;
    const tl_clock *clock = &self->matching->clocks[worst];
    tl_put_format(&self->text, "The clock of rank %u is", job->ranks.items[worst].number);
    put_time(self, " ", fabs((double)clock->offset_ns));
    tl_put_format(&self->text, " %s that of rank %u", clock->offset_ns >= 0 ? "ahead of" : "behind",
                  job->ranks.items[clock->reference].number);
    if (clock->drift != 0)
        tl_put_format(&self->text, " and drifts by %+.1f us a second", 1e6 * clock->drift);
    if (off_count > 1)
        tl_put_format(&self->text, ", and %lld more %s off", (long long)off_count - 1,
                      off_count > 2 ? "are" : "is");
    say(self, job->recorded_clocks ? ". This answer allows for that, and the sheets do not."
                                   : ". All times have been corrected.");
}

static const char *why_no_answer(const tl_job *job) {
    if (!job->kernels.count)
        return "There is no collective kernel in the input.";
    if (job->ranks.count == 1)
        return "One rank cannot tell waiting from transfer; give the traces of all ranks.";
    return "No synchronising collective is in two of these ranks, so none can be called late.";
}

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    tl_comm_report *report = context;
    answerer self = {&report->job, &report->matching,
                     tl_stages_of(&report->job, &report->matching.transfers),
                     .sheet = tl_empty_sheet(def)};
    self.late = tl_lateness_of(self.job, self.matching, &self.stages);
    if (self.late.is_pipeline) {
        say_cost(&self, "sends and receives", self.stages.wait_ns, self.stages.duration_ns, true);
        say_slow_stage(&self);
    }
    if (self.late.collectives) {
        say_cost(&self, "synchronising collectives", self.late.wait_ns, self.late.duration_ns,
                 !self.late.is_pipeline);
        say_straggler(&self);
    } else if (!self.late.is_pipeline) {
        say(&self, why_no_answer(self.job));
    }
    say_clocks(&self);
    if (self.job->ranks.count > self.job->sources.count && self.job->kernels.count)
        say(&self, "Each GPU of a trace that runs collectives counts as a rank, in their order.");
    report->straggler = self.straggler;
    tl_buffer_free(&self.text);
    tl_stages_free(&self.stages);
    tl_free(self.late.ranks);
    return self.sheet;
}

const tl_sheet_def tl_comm_answer_def = {
    TL_ANSWER, "Whether transfer or waiting costs most, who is late, and why.", tl_answer_fields,
    make, .needs = TL_WITH_ANSWER};
