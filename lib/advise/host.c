/* Idle time in which the GPU waits for the host. */
#include "advise/rules.h"
#include "formats/vendor.h"
#include "tree/lineage.h"
#include "tree/names.h"

enum { LEAST_FREES = 8, MOST_SITES = 3, NOTABLE_PERCENT = 5, FEW_LAUNCHES = 8 };
enum { LONG_CALL_NS = 100000, LONG_GAP_NS = 1000000 };

/* The host's nodes of one name, in the steps. */
typedef struct {
    tl_id name;
    tl_intervals times;
    int64_t time_ns, idle_ns;
    bool refused;
    uint32_t longest; /* of a site of waits: the op of the longest */
} site;

typedef TL_VECTOR(site) sites;

static void free_sites(sites *list) {
    TL_EACH(one, *list)
        TL_RELEASE(one->times);
    TL_RELEASE(*list);
}

static site *site_named(sites *list, tl_map *places, tl_id name) {
    uint32_t place = tl_map_get(places, name);
    if (place == TL_NONE) {
        tl_map_set(places, name, place = (uint32_t)list->count);
        TL_PUSH(*list, (site){name});
    }
    return &list->items[place];
}

static void add_time(site *to, tl_interval time) {
    TL_PUSH(to->times, time);
    to->time_ns = tl_add(to->time_ns, tl_length_ns(time));
}

/* The nodes that pass a test, which is asked once for each name, on the threads that feed the GPU.
 */
static sites find_sites(const tl_evidence *seen, bool (*fits)(const tl_evidence *, uint32_t node)) {
    const tl_trace *trace = seen->trace;
    site **of_name = TL_NEW(site *, tl_strings_count(&trace->strings));
    sites list = {0};
    TL_EACH(node, seen->host_examples)
        if (fits(seen, *node))
            TL_PUSH(list, (site){tl_node_at(trace, *node)->name});
    TL_EACH(one, list)
        of_name[one->name] = one;
    for (uint32_t node = 0; list.count && node < trace->nodes.count; node++) {
        const tl_node *at = tl_node_at(trace, node);
        if (of_name[at->name] && tl_is_feeding_work(seen, at) &&
            tl_is_steady_at(seen, at->start_ns + at->dur_ns / 2))
            add_time(of_name[at->name], tl_node_interval(trace, node));
    }
    tl_free(of_name);
    return list;
}

/* The site in which the GPU idles longest; NULL if none has so much of the step. Of sites that are
 * nearly alike, it is the first, which is the outermost. */
static site *idlest(const tl_evidence *seen, sites *list, double least_percent) {
    site *best = NULL;
    TL_EACH(one, *list) {
        one->idle_ns = 0;
        for (size_t i = 0; !one->refused && i < one->times.count; i++)
            one->idle_ns = tl_add(one->idle_ns, tl_host_idle_in(seen, one->times.items[i]));
        if (tl_step_percent(seen, (double)one->idle_ns) >= least_percent &&
            (!best || one->idle_ns - one->idle_ns / 20 > best->idle_ns))
            best = one;
    }
    return best;
}

static tl_text site_name(const tl_evidence *seen, const site *one) {
    return tl_string(&seen->trace->strings, one->name);
}

/* Makes the site take no time. Returns the idle time that it explains. */
static int64_t remove_site(tl_advice *advice, tl_finding *finding, site *one) {
    finding->time_ns = tl_add(finding->time_ns, one->time_ns);
    finding->count += (int64_t)one->times.count;
    tl_scale_name(advice, finding, "host", site_name(&advice->seen, one), 0);
    int64_t idle_ns = tl_explain_idle(&advice->seen, &one->times);
    advice->named_idle_ns += idle_ns;
    return idle_ns;
}

static const char *spell_site(tl_advice *advice, const tl_finding *finding, const char *name,
                              int64_t idle_ns) {
    return tl_phrase(advice, "The host spends %s in %s (%s), and the GPU idles for %s of that.",
                     tl_spell_per_step(advice, (double)finding->time_ns), name,
                     tl_spell_count(advice, finding->count, "call"),
                     tl_spell_time(advice, (double)idle_ns / (double)advice->seen.step_count));
}

/* The title is "`before` for SHARE`after`". */
static void state_idle(tl_advice *advice, tl_finding *finding, const char *before, int64_t idle_ns,
                       const char *after) {
    finding->title =
        tl_phrase(advice, "%s for %s%s", before, tl_spell_share(advice, (double)idle_ns), after);
    finding->stated_idle.time_ns = idle_ns;
    finding->stated_idle.title = tl_phrase(advice, "%s%s", before, after);
}

static bool is_allocation(const tl_evidence *seen, uint32_t node) {
    return tl_node_at(seen->trace, node)->kind == TL_KIND_API &&
           tl_memory_call_of(tl_node_name(seen->trace, node)) != TL_NO_MEMORY_CALL;
}

void tl_find_allocator(tl_advice *advice) {
    const tl_evidence *seen = &advice->seen;
    sites list = find_sites(seen, is_allocation);
    int64_t frees = 0;
    int64_t idle_ns = 0;
    TL_EACH(one, list)
        if (one->times.count && tl_memory_call_of(site_name(seen, one)) == TL_FREES)
            frees += (int64_t)one->times.count;
    if (frees >= LEAST_FREES && !advice->is_cold) {
        tl_finding *finding = tl_propose(advice, NULL);
        TL_EACH(one, list) {
            if (!one->times.count)
                continue;
            tl_say(advice, "%s%s", advice->text.size ? " and " : "",
                   tl_spell_name(advice, site_name(seen, one)));
            if (tl_memory_call_of(site_name(seen, one)) == TL_FREES)
                tl_scale_name(advice, finding, "sync", site_name(seen, one), 0);
            idle_ns += remove_site(advice, finding, one);
        }
        finding->evidence = spell_site(advice, finding, tl_take_sentence(advice), idle_ns);
        finding->title = tl_phrase(advice, "GPU memory is allocated and freed %s",
                                   tl_spell_how_often(advice, frees));
        finding->remedy =
            seen->trace->kind_counts[TL_KIND_OP]
                ? "The caching allocator is off or thrashing. Unset PYTORCH_NO_CUDA_MEMORY_CACHING "
                  "and call no empty_cache() in the loop; if memory is nearly full, set "
                  "expandable_segments:True or shrink the batch."
                : "Keep the buffers between steps, or use a caching allocator or a memory pool.";
    }
    free_sites(&list);
}

/* A range in which the account says that the host fetches data. */
static bool loads_data(const tl_evidence *seen, uint32_t node) {
    const tl_node *at = tl_node_at(seen->trace, node);
    tl_host *host = tl_host_of(seen->account);
    tl_host_state state = tl_host_at(host, at->thread, at->start_ns);
    return state.phase && !strcmp(state.phase, "data") && state.ranges != TL_NONE &&
           tl_take_innermost_range(host, &state.ranges) == at->name;
}

void tl_find_loader(tl_advice *advice) {
    static const char *const remedies[] = {
        [TL_LOADER_UNKNOWN] =
            "Prepare the next batch in another thread or process while this one is computed.",
        [TL_LOADER_IN_PROCESS] =
            "Load in worker processes: give the DataLoader num_workers above 0.",
        [TL_LOADER_WITH_WORKERS] =
            ("The workers do not keep up. Add more, raise prefetch_factor, or make "
             "decoding and transforms cheaper."),
    };
    const tl_evidence *seen = &advice->seen;
    sites list = find_sites(seen, loads_data);
    site *one = idlest(seen, &list, TL_LEAST_GAIN);
    if (one) {
        tl_finding *finding = tl_propose(advice, NULL);
        int64_t idle_ns = remove_site(advice, finding, one);
        state_idle(advice, finding, "The GPU waits for the data loader", idle_ns, "");
        finding->evidence =
            spell_site(advice, finding, tl_spell_name(advice, site_name(seen, one)), idle_ns);
        finding->remedy = remedies[tl_loader_kind_of(site_name(seen, one))];
    }
    free_sites(&list);
}

/* A name that the user would know from their own code, or a call of the runtime. */
static bool may_be_host_work(const tl_evidence *seen, uint32_t node) {
    tl_text name = tl_node_name(seen->trace, node);
    return !tl_node_gpu(seen->trace, node).count && !tl_is_step(seen->trace, node) &&
           !tl_is_waiting_call(name) && tl_call_role_of(name) == TL_CALL_OTHER &&
           (tl_node_at(seen->trace, node)->kind != TL_KIND_FRAME || tl_is_user_frame(name));
}

static int by_overlap(const void *key, const void *item) {
    const tl_interval *a = key;
    const tl_interval *b = item;
    return (a->start_ns >= b->end_ns) - (a->end_ns <= b->start_ns);
}

/* Refuses the sites that are short, or during which any thread launches work. */
static void keep_long_and_quiet(const tl_evidence *seen, sites *list) {
    bool is_any_long = false;
    TL_EACH(one, *list) {
        one->refused |= one->time_ns / LONG_CALL_NS < (int64_t)one->times.count;
        is_any_long |= !one->refused && one->times.count;
    }
    tl_intervals launches = {0};
    for (uint32_t event = 0; is_any_long && event < seen->trace->gpu.count; event++) {
        uint32_t launch = seen->account->events[event].launch;
        int64_t start_ns = launch == TL_NONE ? 0 : tl_node_at(seen->trace, launch)->start_ns;
        if (launch != TL_NONE)
            TL_PUSH(launches, (tl_interval){start_ns, start_ns + 1});
    }
    tl_intervals_merge(&launches);
    TL_EACH(one, *list)
        for (size_t i = 0; launches.count && !one->refused && i < one->times.count; i++)
            one->refused = bsearch(&one->times.items[i], launches.items, launches.count,
                                   sizeof(tl_interval), by_overlap) != NULL;
    TL_RELEASE(launches);
}

void tl_find_host_work(tl_advice *advice) {
    const tl_evidence *seen = &advice->seen;
    if (advice->is_cold || tl_step_percent(seen, (double)seen->host_ns) < NOTABLE_PERCENT)
        return;
    sites list = find_sites(seen, may_be_host_work);
    keep_long_and_quiet(seen, &list);
    site *one;
    for (size_t i = 0; i < MOST_SITES && (one = idlest(seen, &list, NOTABLE_PERCENT)); i++) {
        const char *name = tl_spell_name(advice, site_name(seen, one));
        tl_finding *finding = tl_propose(advice, name);
        int64_t idle_ns = remove_site(advice, finding, one);
        state_idle(advice, finding, tl_phrase(advice, "The GPU waits for the host in %s", name),
                   idle_ns, "");
        finding->evidence = spell_site(advice, finding, name, idle_ns);
        finding->remedy = "It launches nothing. Take it out of the loop, or run it in another "
                          "thread or while the GPU has work queued.";
    }
    free_sites(&list);
}

/* By what the op copies, if anything. */
static const char *sync_remedy(const tl_trace *trace, uint32_t op) {
    tl_span events = tl_node_gpu(trace, op);
    tl_text copy = events.count ? tl_node_name(trace, events.items[0]) : TL_ABSENT;
    switch (events.count ? tl_copy_direction(copy, tl_node_tags(trace, events.items[0]))
                         : TL_DIRECTION_OTHER) {
    case TL_HOST_TO_DEVICE:
        return tl_copy_is_pageable(copy)
                   ? "Make the uploaded tensors on the GPU, or pin them and copy asynchronously "
                     "(in PyTorch, non_blocking=True)."
                   : "Make the uploaded tensors on the GPU, or copy asynchronously (in PyTorch, "
                     "non_blocking=True).";
    case TL_DEVICE_TO_HOST:
        return "Keep the result on the GPU, or copy it asynchronously and read it a step later.";
    default:
        return "Take out waits that only serve to time the code. Where one is needed, queue "
               "the next work before it.";
    }
}

/* Waits are known by the op that makes them and launches nothing else, such as aten::item. */
void tl_find_syncs(tl_advice *advice) {
    const tl_evidence *seen = &advice->seen;
    sites list = {0};
    tl_map places = {0};
    TL_EACH(wait, advice->causes->waits) {
        tl_interval time = tl_node_interval(seen->trace, wait->call);
        if (wait->kind != TL_WAIT_QUEUE && wait->kind != TL_WAIT_FREE &&
            &seen->account->gpus.items[tl_event_gpu(seen->account, wait->event)] == seen->gpu &&
            tl_is_steady_at(seen, time.start_ns)) {
            uint32_t op = tl_outer_op(seen->trace, wait->call, 1);
            site *its = site_named(&list, &places, tl_node_at(seen->trace, op)->name);
            if (!its->times.count ||
                tl_node_at(seen->trace, op)->dur_ns > tl_node_at(seen->trace, its->longest)->dur_ns)
                its->longest = op;
            add_time(its, time);
        }
    }
    site *best = NULL;
    /* A rare wait, or a single one, only opens or closes the trace. */
    TL_EACH(one, list) {
        one->refused = 2 * (int64_t)one->times.count <= seen->step_count ||
                       (one->times.count == 1 && seen->gpu->steps.count < 2);
        best = !one->refused && (!best || one->time_ns > best->time_ns) ? one : best;
    }
    /* Work that the trace lacks would go with the wait for it. */
    if (best && !advice->is_cold &&
        tl_step_percent(seen, (double)(seen->blocked_ns + seen->lost_ns)) < NOTABLE_PERCENT) {
        tl_finding *finding = tl_propose(advice, NULL);
        size_t named = 0;
        TL_EACH(one, list) {
            if (one->refused || one->time_ns < best->time_ns / 20 ||
                ++named > (size_t)2 * MOST_SITES)
                continue;
            finding->time_ns = tl_add(finding->time_ns, one->time_ns);
            finding->count += (int64_t)one->times.count;
            tl_scale_name(advice, finding, "sync", site_name(seen, one), 0);
            tl_say(advice, "%s %s in %s", named > 1 ? "," : "The host is blocked for",
                   tl_spell_per_step(advice, (double)one->time_ns),
                   tl_spell_name(advice, site_name(seen, one)));
        }
        tl_say(advice, ".");
        finding->evidence = tl_take_sentence(advice);
        finding->title = tl_phrase(advice, "The host synchronises with the GPU %s, longest in %s",
                                   tl_spell_how_often(advice, finding->count),
                                   tl_spell_name(advice, site_name(seen, best)));
        finding->remedy = sync_remedy(seen->trace, best->longest);
    }
    tl_map_free(&places);
    free_sites(&list);
}

static bool is_replay(const tl_trace *trace, uint32_t node, void *context) {
    (void)context;
    return tl_node_at(trace, node)->kind == TL_KIND_API &&
           tl_is_graph_launch(tl_node_name(trace, node));
}

/* Returns how many events graphs launch, and adds the idle time inside the calls that do so. */
static int64_t measure_replays(const tl_evidence *seen, int64_t *idle_ns) {
    const tl_trace *trace = seen->trace;
    bool has_any = false;
    TL_EACH(node, seen->host_examples)
        has_any |= tl_is_graph_launch(tl_node_name(trace, *node));
    if (!has_any)
        return 0;
    uint32_t *replays = tl_nearest_to_events(trace, is_replay, NULL);
    int64_t graphed = 0;
    TL_EACH(event, seen->events)
        graphed += replays[*event] != TL_NONE;
    tl_free(replays);
    for (uint32_t node = 0; graphed && node < trace->nodes.count; node++)
        if (is_replay(trace, node, NULL))
            *idle_ns = tl_add(*idle_ns, tl_host_idle_in(seen, tl_node_interval(trace, node)));
    return graphed;
}

static const char *launch_remedy(const tl_evidence *seen, int64_t graphed, bool in_long_gaps,
                                 bool compiled) {
    if (graphed)
        return "Graphs are in use. Prepare the next replay while this one runs, and move the "
               "launches between replays into the graphs.";
    if (in_long_gaps)
        return seen->trace->kind_counts[TL_KIND_FRAME]
                   ? "Most of it is in gaps of over 1 ms, so launches are not the cost: see where "
                     "with tl-path --sheet idle_sites, and overlap that work with the GPU's."
                   : "Most of it is in gaps of over 1 ms, so launches are not the cost: mark the "
                     "host's code with ranges or record its stack, and overlap it with the GPU's "
                     "work.";
    if (seen->events.count < FEW_LAUNCHES)
        return "There are too few launches for a graph to help: give the GPU more work at a time.";
    if (tl_format_is_xla(tl_facts_meta(&seen->trace->facts, "format")))
        return "Compile more of the step as one function (jit), let XLA replay it from command "
               "buffers, or enlarge the batch.";
    if (compiled)
        return "Capture a graph (torch.compile's reduce-overhead mode), or enlarge the batch.";
    return seen->trace->kind_counts[TL_KIND_OP]
               ? "Capture a graph, compile the model, or enlarge the batch."
               : "Capture a graph, or launch fewer and larger kernels.";
}

/* What the other rules leave of the host's time, unless they explain most of it. */
void tl_find_launches(tl_advice *advice) {
    const tl_evidence *seen = &advice->seen;
    int64_t idle_ns = seen->host_ns + seen->latency_ns;
    if (advice->is_cold || tl_step_percent(seen, (double)idle_ns) < NOTABLE_PERCENT ||
        advice->named_idle_ns > idle_ns)
        return;
    int64_t long_ns = 0;
    int64_t replay_ns = 0;
    int64_t graphed = measure_replays(seen, &replay_ns);
    tl_interval longest = {0};
    bool compiled = false;
    TL_EACH(row, seen->rows)
        compiled |= tl_event_is(seen, row->event, TL_GENERATED_KERNEL);
    TL_EACH(gap, seen->host_gaps) {
        long_ns += tl_length_ns(gap->time) > LONG_GAP_NS ? tl_length_ns(gap->time) : 0;
        longest = tl_length_ns(gap->time) > tl_length_ns(longest) ? gap->time : longest;
    }

    tl_finding *finding = tl_propose(advice, NULL);
    finding->time_ns = idle_ns;
    finding->count = (int64_t)seen->host_gaps.count;
    /* All the host's time would include what other findings have claimed. */
    bool alone = advice->named_idle_ns + seen->blocked_ns + seen->lost_ns <= seen->host_ns / 10;
    for (const char *const *pattern = alone ? TL_LIST("*") : TL_DISPATCH_PATTERNS; *pattern;
         pattern++)
        tl_scale_pattern(advice, finding, "host", *pattern, 0);
    state_idle(advice, finding, "GPU idle", idle_ns, ", waiting for the host");
    tl_say(advice, "It waits %s, in %s", tl_spell_per_step(advice, (double)idle_ns),
           tl_spell_count(advice, finding->count, "gap"));
    if (long_ns > seen->host_ns / 2)
        tl_say(advice, "; the longest takes %s%s",
               tl_spell_time(advice, (double)tl_length_ns(longest)),
               tl_spell_place(advice, longest));
    const char *events = tl_spell_count(advice, (int64_t)seen->events.count, "event");
    if (graphed)
        tl_say(advice, ". Graphs launch %.0f%% of its %s.",
               100 * (double)graphed / (double)seen->events.count, events);
    else
        tl_say(advice, ". The host launches its %s one by one.", events);
    if (replay_ns > idle_ns / 10)
        tl_say(advice, " %s of the wait is inside the calls that replay them.",
               tl_spell_time(advice, (double)replay_ns / (double)seen->step_count));
    if (advice->named_idle_ns > idle_ns / 20)
        tl_say(advice, " The gain overlaps with those of the other waits for the host.");
    finding->evidence = tl_take_sentence(advice);
    finding->remedy = launch_remedy(seen, graphed, long_ns > seen->host_ns / 2, compiled);
}
