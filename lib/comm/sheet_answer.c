/* The answer in sentences: which rank is late, by how much, and how much of the time is waiting.
 *
 * The rank named is the one that on average starts longest after the others. Unlike the total wait,
 * by which straggler_summary is sorted, that does not favour a rank that is in few collectives. */
#include "comm/sheets.h"

#include "base/duration.h"
#include "table/answer.h"

typedef struct {
    double late_ns; /* after the mean start of the other members, in total */
    size_t collectives, times_last;
} arrivals;

typedef struct {
    const tl_comm_report *report;
    bool corrects; /* clocks are off and the sheets take them as they are, which this does not */
    arrivals *ranks;
    size_t collectives;
    double wait_ns, duration_ns;
} lateness;

static int64_t start_of(const lateness *self, uint32_t kernel) {
    const tl_comm_kernel *at = tl_job_kernel(&self->report->job, kernel);
    return self->corrects ? tl_corrected_ns(&self->report->clocks[at->rank], at->start_ns)
                          : at->start_ns;
}

static void add_collective(lateness *self, tl_span members) {
    int64_t last_ns = INT64_MIN;
    TL_EACH(kernel, members)
        last_ns = TL_MAX(last_ns, start_of(self, *kernel));
    double total_wait_ns = 0;
    TL_EACH(kernel, members)
        total_wait_ns += (double)(last_ns - start_of(self, *kernel));
    TL_EACH(kernel, members) {
        const tl_comm_kernel *at = tl_job_kernel(&self->report->job, *kernel);
        double wait_ns = (double)(last_ns - start_of(self, *kernel));
        arrivals *rank = &self->ranks[at->rank];
        rank->late_ns += (total_wait_ns - wait_ns) / (double)(members.count - 1) - wait_ns;
        rank->collectives++;
        rank->times_last += wait_ns == 0;
        self->wait_ns += fmin(wait_ns, (double)at->dur_ns);
        self->duration_ns += (double)at->dur_ns;
    }
    self->collectives++;
}

static double mean_late_ns(const arrivals *rank) {
    return rank->collectives ? rank->late_ns / (double)rank->collectives : 0;
}

static void put_straggler(tl_buffer *text, const lateness *self) {
    const tl_job *job = &self->report->job;
    size_t latest = 0;
    for (size_t rank = 1; rank < job->ranks.count; rank++)
        if (mean_late_ns(&self->ranks[rank]) > mean_late_ns(&self->ranks[latest]))
            latest = rank;
    const arrivals *of = &self->ranks[latest];
    uint32_t number = job->ranks.items[latest].number;
    if (mean_late_ns(of) <= 0) {
        tl_put_string(text, "No rank is late: on average they all arrive together.");
        return;
    }
    if (2 * of->times_last > of->collectives)
        tl_put_format(text, "Rank %u is the straggler: ", number);
    else
        tl_put_format(text, "Rank %u is the latest, though no steady straggler: ", number);
    tl_put_format(text, "it arrives last in %zu of its %zu synchronising collective%s, on average ",
                  of->times_last, of->collectives, of->collectives == 1 ? "" : "s");
    tl_put_duration_ns(text, mean_late_ns(of), TL_TWO_DECIMALS);
    tl_put_string(text, " after the other ranks.");
}

static void put_waiting(tl_buffer *text, const lateness *self) {
    tl_put_format(text, "Waiting is %.1f%% of the time in synchronising collectives: ",
                  100 * self->wait_ns / fmax(self->duration_ns, 1));
    tl_put_duration_ns(text, self->wait_ns, TL_TWO_DECIMALS);
    tl_put_string(text, " of ");
    tl_put_duration_ns(text, self->duration_ns, TL_TWO_DECIMALS);
    tl_put_format(text, ", summed over %zu ranks.", self->report->job.ranks.count);
}

static void put_clocks(tl_buffer *text, const lateness *self, uint32_t worst, int64_t off_count) {
    const tl_job *job = &self->report->job;
    const tl_clock *clock = &self->report->clocks[worst];
    tl_put_format(text, "The clock of rank %u is ", job->ranks.items[worst].number);
    tl_put_duration_ns(text, fabs((double)clock->offset_ns), TL_TWO_DECIMALS);
    tl_put_format(text, " %s that of rank %u", clock->offset_ns > 0 ? "ahead of" : "behind",
                  job->ranks.items[clock->reference].number);
    if (off_count > 1)
        tl_put_format(text, ", and %lld more %s off", (long long)off_count - 1,
                      off_count > 2 ? "are" : "is");
    tl_put_string(text, self->corrects ? ". This answer allows for that; add --align-clocks to "
                                         "correct the sheets too."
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
    const tl_comm_report *report = context;
    const tl_job *job = &report->job;
    int64_t off_count;
    uint32_t worst = tl_worst_clock(job, report->clocks, &off_count);
    lateness self = {report, off_count && !report->clocks_corrected,
                     TL_NEW(arrivals, job->ranks.count)};
    for (size_t i = 0; i < report->matching.collectives.count; i++) {
        tl_span members = tl_group_span(&report->matching.collectives, i);
        if (members.count > 1 && tl_job_synchronises(job, members.items[0]))
            add_collective(&self, members);
    }
    tl_sheet *sheet = tl_empty_sheet(def);
    tl_buffer text = {0};
    if (self.collectives) {
        put_straggler(&text, &self);
        tl_add_sentence(sheet, &text);
        put_waiting(&text, &self);
    } else {
        tl_put_string(&text, why_no_answer(job));
    }
    tl_add_sentence(sheet, &text);
    if (off_count) {
        put_clocks(&text, &self, worst, off_count);
        tl_add_sentence(sheet, &text);
    }
    tl_buffer_free(&text);
    free(self.ranks);
    return sheet;
}

const tl_sheet_def tl_comm_answer_def = {TL_ANSWER,
                                         "Which rank is late, and how much of the time is waiting.",
                                         tl_answer_fields, make, .needs = TL_WITH_ANSWER};
