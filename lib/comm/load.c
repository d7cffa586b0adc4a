#include "comm/load.h"

#include "base/sort.h"
#include "comm/digest.h"
#include "table/sources.h"

/* What spoils ops and shapes does no harm to collectives. */
enum {
    OP_FAULTS = 1 << TL_FAULT_UNLINKED | 1 << TL_FAULT_CROSSING | 1 << TL_FAULT_NO_SHAPES |
                1 << TL_FAULT_GRAPHS
};

static bool is_op_fault(const tl_fact *fact) {
    for (tl_fault what = 0; what < TL_FAULT_COUNT; what++)
        if (OP_FAULTS >> what & 1 && tl_fact_is_fault(fact, what))
            return true;
    return false;
}

static tl_comm_source take_facts(tl_job *job, const tl_facts *facts, const char *input) {
    tl_comm_source source = {.base_ns = tl_base_time_ns(facts),
                             .host = tl_value_integer(tl_facts_meta(facts, "host_id"), TL_MISSING)};
    tl_arena arena = {0};
    source.file = tl_arena_copy(&job->arena, tl_facts_meta(facts, "file").data || !input
                                                 ? tl_facts_file(facts, &arena)
                                                 : tl_text_of(input));
    tl_arena_free(&arena);
    job->world_size =
        TL_MAX(job->world_size, tl_value_integer(tl_facts_meta(facts, "world_size"), 0));
    tl_buffer devices = {0};
    TL_EACH(fact, *facts) {
        size_t known = tl_strings_count(&job->texts);
        if (fact->kind == TL_FACT_DEVICE) {
            source.device_count++;
            tl_put_fact(&devices, TL_FACT_DEVICE, 0);
            tl_put_format(&devices, "\t%.*s\n", TL_SPELL(fact->tags));
        } else if (fact->kind == TL_FACT_WARNING && !is_op_fault(fact) &&
                   tl_intern(&job->texts, fact->line) == known) {
            tl_put_format(&job->source_warnings, "%.*s\n", TL_SPELL(fact->line));
        }
    }
    source.devices = tl_string(&job->texts, tl_intern(&job->texts, tl_buffer_text(&devices)));
    tl_buffer_free(&devices);
    return source;
}

static bool add_cycle(tl_job *job, const tl_digest_rank *cycle, tl_error *error) {
    uint32_t source = (uint32_t)job->sources.count - 1;
    const tl_comm_source *from = &TL_LAST(job->sources);
    uint32_t index = tl_map_get(&job->rank_of_number, cycle->rank);
    if (index == TL_NONE) {
        tl_map_set(&job->rank_of_number, cycle->rank, index = (uint32_t)job->ranks.count);
        TL_PUSH(job->ranks, (tl_comm_rank){cycle->rank, from->file, source});
    }
    tl_comm_rank *rank = &job->ranks.items[index];
    tl_interval window = {tl_add(cycle->start_ns, from->base_ns),
                          tl_add(cycle->end_ns, from->base_ns)};
    TL_EACH(earlier, rank->cycles)
        if (TL_MAX(earlier->start_ns, window.start_ns) < TL_MIN(earlier->end_ns, window.end_ns))
            return tl_fail(error, TL_SAME_RANK, from->file.data, rank->number, rank->file.data);
    TL_PUSH(rank->cycles, window);
    double weight = (double)TL_MAX(cycle->steps, 1);
    rank->has_steps |= cycle->steps > 0;
    rank->has_launches |= cycle->has_launches;
    rank->steps += weight;
    rank->step_ns += weight * (double)cycle->step_ns;
    rank->compute_ns += weight * (double)cycle->compute_ns;
    rank->last_weight = weight;
    return true;
}

static tl_id text_id(tl_job *job, tl_text text) {
    return text.size ? tl_intern(&job->texts, text) : TL_NONE;
}

static bool add_digest(tl_job *job, const tl_digest *digest, const tl_facts *facts,
                       const char *input, tl_error *error) {
    tl_comm_source source = take_facts(job, facts, input);
    TL_PUSH(job->sources, source);
    int64_t world_size = tl_value_integer(tl_facts_meta(facts, "world_size"), 0);
    TL_EACH(cycle, digest->ranks) {
        if (!add_cycle(job, cycle, error))
            return false;
        if (world_size > 0 && !job->by_place)
            job->ranks.items[tl_map_get(&job->rank_of_number, cycle->rank)].replica =
                (uint32_t)(cycle->rank / world_size);
    }
    tl_indices calls = {0};
    TL_EACH(tags, digest->calls.texts)
        TL_PUSH(calls, tl_calls_add(&job->calls, TL_ABSENT, *tags));
    TL_EACH(kernel, digest->kernels) {
        uint32_t rank = tl_map_get(&job->rank_of_number, kernel->rank);
        if (rank != TL_NONE && kernel->call < calls.count)
            TL_PUSH(job->kernels,
                    (tl_comm_kernel){kernel->start_ns, kernel->dur_ns, kernel->sequence, rank,
                                     calls.items[kernel->call], .uid = kernel->uid,
                                     .source = (uint32_t)job->sources.count - 1,
                                     .event = kernel->event, .is_loose = kernel->is_loose});
    }
    TL_RELEASE(calls);
    TL_EACH(part, digest->parts) {
        uint32_t index = tl_map_get(&job->rank_of_number, part->rank);
        if (index == TL_NONE)
            continue;
        tl_comm_rank *rank = &job->ranks.items[index];
        TL_PUSH(rank->parts, (tl_comm_part){text_id(job, part->work), text_id(job, part->range),
                                            rank->last_weight * (double)part->time_ns});
    }
    return true;
}

static void add_hlo_kernels(tl_job *job, const tl_account *account, const tl_digest *digest,
                            uint32_t node) {
    const tl_trace *trace = account->trace;
    tl_indices nodes = {0};
    TL_EACH(kernel, digest->kernels)
        if (tl_tag_integer(tl_node_tags(trace, trace->gpu.items[kernel->event]), "gpu_rank", -1) >=
            0)
            TL_PUSH(nodes, trace->gpu.items[kernel->event]);
    tl_sort(nodes.items, nodes.count, tl_by_uid, trace);
    TL_EACH(kernel, nodes)
        tl_hlo_add_kernel(&job->hlo, node, trace, *kernel);
    TL_RELEASE(nodes);
}

bool tl_job_add(tl_job *job, tl_account *account, tl_error *error) {
    const tl_trace *trace = account->trace;
    uint32_t rank = job->by_place ? (uint32_t)job->sources.count : trace->rank;
    tl_costs costs = {trace, TL_OPS_ALL};
    tl_digest digest =
        tl_digest_of(account, &costs,
                     (tl_digest_settings){rank, !job->by_place, job->own_args, job->only_matches});
    tl_costs_free(&costs);
    add_hlo_kernels(job, account, &digest, rank);
    add_digest(job, &digest, &trace->facts, trace->input, error);
    TL_LAST(job->sources).rank = rank;
    tl_digest_free(&digest);
    return !error->failed;
}

bool tl_job_add_sheets(tl_job *job, const tl_book *source, tl_error *error) {
    tl_digest digest = tl_digest_read(source);
    if (job->by_place && digest.ranks.count == 1) {
        uint32_t rank = digest.ranks.items->rank = (uint32_t)job->sources.count;
        TL_EACH(kernel, digest.kernels)
            kernel->rank = rank;
        TL_EACH(part, digest.parts)
            part->rank = rank;
    }
    if (digest.ranks.count)
        add_digest(job, &digest, &source->facts, NULL, error);
    else
        tl_fail(error,
                "%.*s: these sheets do not describe a rank; give its trace, or the output of "
                "tl-perf --layout job",
                TL_BRIEF(tl_facts_file(&source->facts, &digest.arena)));
    tl_digest_free(&digest);
    return !error->failed;
}

static bool take_account(void *job, tl_accounted **source, tl_error *error) {
    return tl_job_add(job, &(*source)->account, error);
}

static bool take_sheets(void *job, tl_book *source, uint32_t rank, tl_error *error) {
    (void)rank;
    return tl_job_add_sheets(job, source, error);
}

bool tl_load_job(tl_job *job, tl_words files, tl_load_settings load,
                 const tl_account_settings *account, tl_error *error) {
    tl_source_books books = {take_sheets, job};
    load.sheets = tl_source_books_sink(&books);
    load.tree.ignored_faults = OP_FAULTS;
    load.no_captures = true;
    tl_load_accounts(files, &load, account, (tl_trace_content){0}, take_account, job, error);
    tl_source_books_free(&books);
    return !error->failed;
}
