/* The sheets with a row for each rank: who waits for whom, and whose clock is off. */
#include "base/sort.h"
#include "comm/collective.h"
#include "comm/stages.h"

typedef struct {
    int64_t wait_ns, duration_ns;
    int64_t collectives, times_last, times_first;
} tally;

static tl_cell tenths(double value) {
    return tl_number_cell(rint(10 * value) / 10);
}

/* The items are ranks, with a tally or a clock for each. */
#define REPORT ((const tl_comm_report *)at->context)
#define RANKS (REPORT->job.ranks.items)
#define TALLY ((const tally *)at->item)
#define CLOCK ((const tl_clock *)at->item)

TL_GETTER(rank_of, tl_integer_cell(RANKS[at->index].number))
TL_GETTER(node_of, tl_integer_cell(tl_job_node(&REPORT->job, RANKS[at->index].number)))
TL_GETTER(total_wait, tenths(tl_microseconds(TALLY->wait_ns)))
TL_GETTER(mean_wait, tenths(tl_microseconds(TALLY->wait_ns) / (double)TALLY->collectives))
TL_GETTER(share_last, tenths(100 * (double)TALLY->times_last / (double)TALLY->collectives))
TL_GETTER(total_duration, tenths(tl_microseconds(TALLY->duration_ns)))
TL_GETTER(spread, tl_number_cell(rint(CLOCK->spread_ns) / 1e3))
TL_GETTER(reference, tl_integer_cell(RANKS[CLOCK->reference].number))
TL_GETTER(is_off, tl_flag_cell(CLOCK->is_off))
TL_GETTER(corrected, tl_flag_cell(CLOCK->is_off && !REPORT->job.recorded_clocks))
TL_GETTER(drift, tl_number_cell(tl_round(1e6 * CLOCK->drift, 3)))
TL_GETTER(origin, tl_time_cell(tl_add(CLOCK->origin_ns, REPORT->job.base_ns)))
TL_GETTER(bubble, tenths(100 * tl_bubble_of(at->item)))
TL_GETTER(step_time, tl_time_cell(llround(RANKS[at->index].step_ns / RANKS[at->index].steps)))
TL_GETTER(compute_time, tl_time_cell(llround(RANKS[at->index].compute_ns / RANKS[at->index].steps)))

/* clang-format off */
static const tl_field straggler_fields[] = {
    {"rank", TL_VALUE, TL_GET(rank_of), TL_IS_RANK, TL_NO_UNIT, "the rank"},
    {"total_wait_time_us", TL_SUM, TL_GET(total_wait), TL_IS_WAIT, TL_US, "its waits for the last rank to start; the straggler waits least"},
    {"mean_wait_time_us", TL_MEAN, TL_GET(mean_wait), TL_NO_ROLE, TL_US, "in one collective"},
    {"times_arrived_last", TL_VALUE, TL_MEMBER(tally, times_last), TL_NO_ROLE, TL_NO_UNIT, "collectives that it starts last"},
    {"times_arrived_first", TL_VALUE, TL_MEMBER(tally, times_first), TL_NO_ROLE, TL_NO_UNIT, "collectives that it starts first"},
    {"pct_arrived_last", TL_VALUE, TL_GET(share_last), TL_IS_SHARE, TL_PERCENT, "of its collectives"},
    {"num_collectives", TL_VALUE, TL_MEMBER(tally, collectives), TL_NO_ROLE, TL_NO_UNIT, "its synchronising collectives"},
    {"total_nccl_dur_us", TL_VALUE, TL_GET(total_duration), TL_NO_ROLE, TL_US, "all its collective kernels"},
    {"node_id", TL_VALUE, TL_GET(node_of), TL_IS_ID, TL_NO_UNIT, "its machine", TL_WITH_NODES},
    {0},
};

static const tl_field clock_fields[] = {
    {"rank", TL_VALUE, TL_GET(rank_of), TL_IS_RANK, TL_NO_UNIT, "the rank"},
    {"clock_offset_us", TL_VALUE, TL_MEMBER(tl_clock, offset_ns), TL_IS_CLOCK_OFFSET, TL_US, "how far its clock is ahead of the reference's"},
    {"spread_us", TL_VALUE, TL_GET(spread), TL_NO_ROLE, TL_US, "the median distance of its corrected ends from the others'"},
    {"reference_rank", TL_VALUE, TL_GET(reference), TL_IS_ID, TL_NO_UNIT, "the rank that it is compared with"},
    {"num_collectives", TL_VALUE, TL_MEMBER(tl_clock, collective_count), TL_NO_ROLE, TL_NO_UNIT, "collectives that the offset rests on"},
    {"is_off", TL_VALUE, TL_GET(is_off), TL_NO_ROLE, TL_NO_UNIT, "whether members of a collective that do not overlap prove it"},
    {"corrected", TL_VALUE, TL_GET(corrected), TL_IS_CORRECTED, TL_NO_UNIT, "whether the other sheets allow for it"},
    {"drift_ppm", TL_VALUE, TL_GET(drift), TL_IS_DRIFT, TL_NO_UNIT, "microseconds that it gains in a second, from its first collective on"},
    {"origin_us", TL_VALUE, TL_GET(origin), TL_IS_START, TL_US, "when that begins, with the trace's base time"},
    {"node_id", TL_VALUE, TL_GET(node_of), TL_IS_ID, TL_NO_UNIT, "its machine", TL_WITH_NODES},
    {0},
};

static const tl_field pipeline_fields[] = {
    {"rank", TL_VALUE, TL_GET(rank_of), TL_IS_RANK, TL_NO_UNIT, "a rank that sends or receives"},
    {"bubble_percent", TL_VALUE, TL_GET(bubble), TL_IS_SHARE, TL_PERCENT, "the part of a step in which it does not compute"},
    {"step_us", TL_MEAN, TL_GET(step_time), TL_IS_TIME, TL_US, "its steady step; without steps, its window"},
    {"compute_us", TL_VALUE, TL_GET(compute_time), TL_IS_COMPUTE, TL_US, "the part in which it computes"},
    {0},
};
/* clang-format on */

static void tally_collective(tl_collective_reader *reader, uint32_t item, tally *tallies) {
    const tl_job *job = reader->kernels.job;
    const tl_collective *all = tl_collective_at(reader, item);
    uint32_t last_place = TL_NONE;
    TL_EACH(kernel, all->members) {
        const tl_comm_kernel *at = tl_job_kernel(job, *kernel);
        tally *of = &tallies[at->rank];
        of->wait_ns = tl_add(of->wait_ns, all->last_start_ns - at->start_ns);
        of->collectives++;
        of->times_first += *kernel == all->earliest;
        if (at->start_ns == all->last_start_ns)
            last_place = TL_MIN(last_place, reader->place_of_rank[at->rank]);
    }
    tallies[reader->ranks.items[last_place]].times_last++;
}

static int by_wait(const void *context, uint32_t a, uint32_t b) {
    const tally *tallies = context;
    return TL_COMPARE(tallies[a].wait_ns, tallies[b].wait_ns);
}

static tl_sheet *make_stragglers(const tl_sheet_def *def, void *context) {
    tl_comm_report *report = context;
    tl_collective_reader reader = tl_read_synchronising(report);
    if (!reader.items.count && !report->job.own_args) {
        tl_collective_reader_free(&reader);
        reader = tl_read_all_to_allv(report);
    }
    tally *tallies = TL_NEW(tally, report->job.ranks.count);
    TL_EACH(item, reader.items)
        tally_collective(&reader, *item, tallies);
    TL_EACH(kernel, report->job.kernels)
        tallies[kernel->rank].duration_ns =
            tl_add(tallies[kernel->rank].duration_ns, kernel->dur_ns);
    tl_sort(reader.ranks.items, reader.ranks.count, by_wait, tallies);
    tl_write_items(
        report, def,
        (tl_items){report, tallies, sizeof *tallies, reader.ranks.count, reader.ranks.items});
    tl_free(tallies);
    tl_collective_reader_free(&reader);
    return NULL;
}

static tl_sheet *make_clocks(const tl_sheet_def *def, void *context) {
    tl_comm_report *report = context;
    tl_indices ranks = {0};
    for (uint32_t rank = 0; rank < report->job.ranks.count; rank++)
        if (report->matching.clocks[rank].collective_count)
            TL_PUSH(ranks, rank);
    tl_write_items(
        report, def,
        (tl_items){report, report->matching.clocks, sizeof(tl_clock), ranks.count, ranks.items});
    TL_RELEASE(ranks);
    return NULL;
}

static tl_sheet *make_pipeline(const tl_sheet_def *def, void *context) {
    tl_comm_report *report = context;
    tl_stages stages = tl_stages_of(&report->job, &report->matching.transfers);
    tl_write_items(report, def,
                   (tl_items){report, report->job.ranks.items, sizeof(tl_comm_rank),
                              stages.ranks.count, stages.ranks.items});
    tl_stages_free(&stages);
    return NULL;
}

const tl_sheet_def tl_pipeline_def = {"pipeline", "The bubble of each stage.", pipeline_fields,
                                      make_pipeline, .ranked = true};
const tl_sheet_def tl_stragglers_def = {"straggler_summary",
                                        "Who waits for whom, the likeliest straggler first.",
                                        straggler_fields, make_stragglers, .ranked = true};
const tl_sheet_def tl_clocks_def = {"clock_offsets", "How far each rank's clock is off.",
                                    clock_fields, make_clocks, .ranked = true};
