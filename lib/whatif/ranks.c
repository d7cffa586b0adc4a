#include "whatif/ranks.h"

#include "comm/load.h"
#include "comm/match.h"

static const tl_warning_type missing_ranks = {
    "missing-ranks",
    "the traces of some ranks are missing, so waiting for them counts as transfer and a gain is "
    "only a ceiling",
    "rank", "give the folder with the traces of all ranks"};

static const tl_warning_type unmatched = {
    "unmatched-collectives",
    "collectives, sends or receives have no partner, so their waiting counts as transfer", "kernel",
    "capture the same steps on every rank"};

/* Returns how many kernels it has tied to others. */
static size_t link_kernels(tl_cause_graph *graph, const tl_job *job, const tl_paced_source *sources,
                           tl_span kernels, bool *is_linked) {
    if (kernels.count < 2)
        return 0;
    uint32_t *ends = TL_NEW(uint32_t, kernels.count);
    size_t count = 0;
    for (size_t i = 0; i < kernels.count; i++) {
        const tl_comm_kernel *kernel = tl_job_kernel(job, kernels.items[i]);
        ends[i] = tl_event_points(&sources[kernel->source].pace, kernel->event).end;
        count += !is_linked[kernels.items[i]];
        is_linked[kernels.items[i]] = true;
    }
    tl_add_collective(graph, (tl_span){ends, kernels.count});
    tl_free(ends);
    return count;
}

/* The matcher's warnings are about waits and clocks. Here only a missing partner matters. */
static void warn(const tl_job *job, size_t linked_count, uint32_t rank, tl_buffer *warnings) {
    tl_facts facts = {0};
    tl_facts_add_lines(&facts, tl_buffer_text(&job->warnings));
    tl_warning warning = {&unmatched,
                          job->ranks.count > 1 ? (int64_t)(job->kernels.count - linked_count) : 0};
    TL_EACH(fact, facts)
        if (tl_text_is(tl_tag_find(fact->tags, "code"), missing_ranks.code))
            warning = (tl_warning){&missing_ranks, tl_tag_integer(fact->tags, "count", 0),
                                   .detail = tl_tag_text(fact->tags, "detail", &facts.arena)};
    if (warning.count)
        tl_warn(warnings, rank, TL_ABSENT, &warning);
    tl_facts_free(&facts);
}

bool tl_link_ranks(tl_cause_graph *graph, tl_job *job, const tl_paced_source *sources,
                   tl_buffer *warnings, tl_error *error) {
    tl_matching matching = {0};
    job->is_quiet = true;
    bool matched = tl_match(job, &matching, error);
    if (matched) {
        bool *is_linked = TL_NEW(bool, job->kernels.count);
        size_t count = 0;
        for (size_t i = 0; i < matching.collectives.count; i++)
            count += link_kernels(graph, job, sources, tl_group_span(&matching.collectives, i),
                                  is_linked);
        TL_EACH(pair, matching.transfers)
            count += link_kernels(graph, job, sources,
                                  (tl_span){(uint32_t[]){pair->send, pair->receive}, 2}, is_linked);
        if (warnings)
            warn(job, count, sources->rank, warnings);
        tl_free(is_linked);
    }
    tl_matching_free(&matching);
    return matched;
}

tl_causes *tl_settle_linked(tl_causes *causes) {
    tl_account *account = causes->account;
    tl_job job = {.is_quiet = true, .only_matches = true};
    tl_error unmatched_job = {0}; /* its GPUs then stay apart */
    if (account->gpus.count > 1 && tl_job_add(&job, account, &unmatched_job))
        tl_link_ranks(causes->graph, &job, &(tl_paced_source){account->trace->rank, causes->pace},
                      NULL, &unmatched_job);
    tl_job_free(&job);
    tl_cause_graph_settle(causes->graph);
    return causes;
}
