/* The system tier: time that is not spent computing. A finding has no score, only a ceiling: the
 * time concerned, in percent of the total. */
#include "advise/words.h"
#include "formats/vendor.h"

enum { MOST_TABLE_ROWS = 10, MANY_COPIES = 10, LEAST_COMM_NS = 100000, NEAREST_CALLERS = 4 };

/* In percent of the total time; and of communication, the part that should be hidden. */
static const double much_idle = 15;
static const double much_time = 5;
static const double good_overlap = 0.7;

static const struct {
    const char *name, *cause, *remedy;
} waits[TL_WAIT_CLASSES] = {
    {"host wait", "The host had not yet asked for the next kernel when the last one ended.",
     "Capture a graph, compile the model, or enlarge the batch."},
    {"kernel wait", "The work is queued, but each of many kernels takes time to start.",
     "Launch fewer, larger kernels."},
    {"waits between streams",
     "The work is queued, but waits for something else, usually another stream.",
     "Examine the waits between streams."},
};

static const char *const *const loader_words =
    TL_LIST("dataloader", "data_loader", "dataset", "collate", "fetch", "load_", "next_batch");

static const struct {
    tl_direction direction;
    const char *name, *cause, *remedy;
} transfers[] = {
    {TL_DEVICE_TO_HOST, "device-to-host",
     "The loop reads values back, as .item(), .cpu() or logging do.",
     "Keep values on the device, and read them in batches."},
    {TL_HOST_TO_DEVICE, "host-to-device", "The loop makes or loads tensors on the host.",
     "Pin memory, copy ahead on a side stream, or create the tensors on the device."},
};

static double share(const tl_advice *advice, int64_t time_ns) {
    return tl_share_of_total(advice, (double)time_ns);
}

static tl_text joined(tl_advice *advice, tl_text before, const char *more) {
    return tl_arena_format(&advice->arena, "%.*s%s%s", TL_SPELL(before), before.size ? " " : "",
                           more);
}

static void prescribe(tl_advice *advice, tl_finding *finding, const char *cause,
                      const char *remedy) {
    finding->cause = joined(advice, finding->cause, cause);
    finding->remedy = joined(advice, finding->remedy, remedy);
}

static const char *name_at(tl_advice *advice, const tl_sheet *sheet, size_t row, tl_role role) {
    return tl_spell_name(advice, tl_cell_text(tl_cell_with_role(sheet, row, role)));
}

static const char *time_at(tl_advice *advice, const tl_sheet *sheet, size_t row, tl_role role) {
    return tl_spell_time(advice, tl_cell_with_role(sheet, row, role).integer);
}

static bool is_idle(const tl_advice *advice) {
    return share(advice, advice->times.idle_ns) > much_idle;
}

static void blame_sites(tl_advice *advice, tl_finding *finding) {
    const tl_sheet *sites = finding->table = tl_waits_sheet(&advice->waits, &tl_idle_sites_def);
    bool loads_data = false;
    for (size_t row = 0; row < TL_MIN(sites->row_count, TL_NAMED_ITEMS); row++) {
        tl_say(advice, "%s %s (%s)", row ? "," : " The host is then in",
               name_at(advice, sites, row, TL_IS_NAME), time_at(advice, sites, row, TL_IS_TIME));
        loads_data |=
            tl_mentions(tl_cell_text(tl_cell_with_role(sites, row, TL_IS_NAME)), loader_words);
    }
    tl_say(advice, ".");
    finding->title =
        tl_arena_format(&advice->arena, "%.*s; largest site %s", TL_SPELL(finding->title),
                        name_at(advice, sites, 0, TL_IS_NAME));
    if (loads_data)
        prescribe(advice, finding, "The host is loading data.",
                  "Prefetch the data, with more workers.");
}

static void blame_nothing(tl_advice *advice, tl_finding *finding) {
    finding->table = tl_waits_sheet(&advice->waits, &tl_idle_def);
    prescribe(advice, finding, "The trace has no launches, so it cannot show why.",
              "Record the runtime calls too.");
}

static bool check_idle(tl_advice *advice, tl_finding *finding) {
    if (!is_idle(advice))
        return false;
    bool has_calls = advice->trace->kind_counts[TL_KIND_API] > 0;
    tl_idle idle = has_calls ? tl_idlest_device(&advice->waits) : (tl_idle){0};
    finding->time_ns = advice->times.idle_ns;
    finding->count = (int64_t)advice->trace->gpu.count;
    finding->title = tl_arena_format(&advice->arena, "GPU idle %.0f%% of the time%s%s",
                                     share(advice, finding->time_ns), idle.idle_ns ? ", from " : "",
                                     idle.idle_ns ? waits[idle.largest].name : "");
    tl_say(advice, "Idle for %s of %s, around %lld GPU events.",
           tl_spell_time(advice, finding->time_ns), tl_spell_time(advice, advice->times.total_ns),
           (long long)finding->count);
    if (!has_calls) {
        blame_nothing(advice, finding);
        return true;
    }
    if (idle.idle_ns)
        tl_say(advice, " %s in %lld gap%s is %s.",
               tl_spell_time(advice, idle.time_ns[idle.largest]),
               (long long)idle.gaps[idle.largest], tl_plural(idle.gaps[idle.largest]),
               waits[idle.largest].name);
    if (finding->time_ns > 2 * idle.idle_ns)
        tl_say(advice, " GPU events without a launch in the trace fill most of that time.");
    if (idle.idle_ns && idle.largest == TL_HOST_WAIT)
        blame_sites(advice, finding);
    else
        finding->table = tl_waits_sheet(&advice->waits, &tl_idle_def);
    prescribe(advice, finding, waits[idle.largest].cause, waits[idle.largest].remedy);
    return true;
}

static bool check_copies(tl_advice *advice, tl_finding *finding) {
    const tl_sheet *copies = finding->table = tl_waits_sheet(&advice->waits, &tl_copies_def);
    for (size_t i = 0; i < TL_COUNT_OF(transfers); i++) {
        int64_t count = 0;
        int64_t time_ns = 0;
        for (size_t row = 0; row < copies->row_count; row++) {
            if (tl_text_is(tl_cell_text(tl_cell_with_role(copies, row, TL_IS_CATEGORY)),
                           tl_direction_names[transfers[i].direction])) {
                count += tl_cell_with_role(copies, row, TL_IS_COUNT).integer;
                time_ns = tl_add(time_ns, tl_cell_with_role(copies, row, TL_IS_TIME).integer);
            }
        }
        if (count <= MANY_COPIES && share(advice, time_ns) <= much_time)
            continue;
        finding->title =
            tl_arena_format(&advice->arena, "%.*s%s%lld %s", TL_SPELL(finding->title),
                            finding->count ? " and " : "", (long long)count, transfers[i].name);
        finding->count += count;
        tl_say(advice, "The %s copies take %s. ", transfers[i].name,
               tl_spell_time(advice, time_ns));
        prescribe(advice, finding, transfers[i].cause, transfers[i].remedy);
    }
    finding->title = joined(advice, finding->title, finding->count == 1 ? "copy" : "copies");
    finding->time_ns = advice->times.exposed_copy_ns;
    tl_say(advice, "Of all copies, %s is not hidden by other work.",
           tl_spell_time(advice, finding->time_ns));
    return finding->count > 0;
}

/* The kernel's arg decides; without one, its name and then those of its nearest callers. */
static tl_collective_kind collective_of(const tl_trace *trace, uint32_t event) {
    tl_collective_kind kind = tl_collective_kind_of(tl_collective_name(tl_node_tags(trace, event)));
    for (int step = 0; !kind && step <= NEAREST_CALLERS && event != TL_NONE; step++) {
        kind = tl_collective_kind_of(tl_node_name(trace, event));
        event = tl_node_at(trace, event)->parent;
    }
    return kind;
}

typedef struct {
    const char *name;
    size_t count;
    tl_budget times;
} collective_row;

/* clang-format off */
static const tl_field collective_fields[] = {
    {"collective", TL_VALUE, TL_MEMBER(collective_row, name), TL_IS_NAME, TL_NO_UNIT, "the kind of collective"},
    {"count", TL_COUNT, TL_MEMBER(collective_row, count), TL_IS_COUNT, TL_NO_UNIT, "kernels"},
    {"time_us", TL_VALUE, TL_MEMBER(collective_row, times.comm_ns), TL_IS_TIME, TL_US, "time with one of them running"},
    {"exposed_us", TL_VALUE, TL_MEMBER(collective_row, times.exposed_comm_ns), TL_IS_COMM, TL_US, "the part that no computation hides"},
    {0},
};
/* clang-format on */

static const tl_sheet_def collectives_def = {"collectives", "Communication by kind.",
                                             collective_fields, .order = "exposed_us"};

static tl_sheet *tabulate_collectives(tl_advice *advice) {
    const tl_trace *trace = advice->trace;
    tl_indices events[TL_COLLECTIVE_KINDS] = {{0}};
    tl_indices computing = {0};
    tl_span all = tl_report_timeline_events(advice->report);
    TL_EACH(event, all) {
        tl_gpu_class class_of_event = tl_node_at(trace, *event)->gpu_class;
        tl_indices *list =
            class_of_event == TL_CLASS_COMM ? &events[collective_of(trace, *event)] : &computing;
        if (class_of_event != TL_CLASS_COPY)
            TL_PUSH(*list, *event);
    }
    tl_sheet *sheet = tl_empty_sheet(&collectives_def);
    for (size_t kind = 0; kind < TL_COLLECTIVE_KINDS; kind++) {
        tl_indices *list = &events[kind];
        if (!list->count)
            continue;
        collective_row row = {tl_collective_kinds[kind].label, list->count};
        TL_EACH(event, computing)
            TL_PUSH(*list, *event);
        row.times =
            tl_budget_of_nodes(advice->report->account, (tl_span){list->items, list->count}, NULL);
        tl_add_row(sheet, collective_fields, &row);
        TL_RELEASE(*list);
    }
    TL_RELEASE(computing);
    return tl_finish_sheet(&collectives_def, sheet);
}

static bool check_communication(tl_advice *advice, tl_finding *finding) {
    const tl_budget *times = &advice->times;
    double hidden = 1 - tl_ratio((double)times->exposed_comm_ns, (double)times->comm_ns);
    bool is_exposed = share(advice, times->exposed_comm_ns) > much_time;
    bool overlaps_poorly = times->comm_ns >= LEAST_COMM_NS && hidden < good_overlap;
    if (!is_exposed && !overlaps_poorly)
        return false;
    const tl_sheet *kinds = finding->table = tabulate_collectives(advice);
    bool has_leader = tl_cell_with_role(kinds, 0, TL_IS_COMM).integer > times->exposed_comm_ns / 2;
    const char *name = has_leader ? name_at(advice, kinds, 0, TL_IS_NAME) : "communication";
    finding->time_ns = times->exposed_comm_ns;
    if (is_exposed) {
        tl_say(advice, "Exposed %s: %.0f%% of the time%s", name, share(advice, finding->time_ns),
               overlaps_poorly ? ", with poor overlap" : "");
        prescribe(advice, finding,
                  "A link is slow or a rank is late; one rank's trace cannot tell which.",
                  "Run tl-nccl on all the ranks to find a late one; merge or shrink collectives.");
    } else {
        finding->rule = TL_TEXT("poor_overlap");
        tl_say(advice, "Poor overlap of %s: %.0f%% of it is hidden", name, 100 * hidden);
    }
    if (overlaps_poorly)
        prescribe(
            advice, finding, "Little computation runs beside the collectives.",
            advice->trace->backward.count
                ? "Tune the gradient buckets, reduce during backward, or pipeline micro-batches."
                : "Give the collectives a stream of their own.");
    finding->title = tl_take_sentence(advice);
    tl_say(advice, "Of %s of communication, computation hides %.0f%%. Exposed:",
           tl_spell_time(advice, times->comm_ns), 100 * hidden);
    for (size_t row = 0; row < kinds->row_count; row++) {
        int64_t count = tl_cell_with_role(kinds, row, TL_IS_COUNT).integer;
        finding->count += count;
        tl_say(advice, " %s of %s in %lld kernel%s%s", time_at(advice, kinds, row, TL_IS_COMM),
               name_at(advice, kinds, row, TL_IS_NAME), (long long)count, tl_plural(count),
               row + 1 < kinds->row_count ? "," : ".");
    }
    return true;
}

static bool check_synchronisation(tl_advice *advice, tl_finding *finding) {
    static const tl_sort_key by_wait[] = {{"awaited_us", true}, {0}};
    int64_t held_ns = 0;
    TL_EACH(block, advice->waits.blocks) {
        if (block->awaited != TL_NONE) {
            held_ns = tl_add(held_ns, tl_node_at(advice->trace, block->call)->dur_ns);
            finding->count++;
        }
    }
    if (!is_idle(advice) || share(advice, held_ns) <= much_time)
        return false;
    tl_sheet *syncs = finding->table = tl_waits_sheet(&advice->waits, &tl_syncs_def);
    tl_sheet_sort(syncs, by_wait);
    finding->time_ns =
        TL_MIN(tl_idlest_device(&advice->waits).time_ns[TL_HOST_WAIT], advice->times.total_ns);
    tl_say(advice, "Synchronisation holds the host for %s; most in %s",
           tl_spell_time(advice, held_ns), name_at(advice, syncs, 0, TL_IS_NAME));
    finding->title = tl_take_sentence(advice);
    tl_say(advice, "%lld blocking call%s for the GPU:", (long long)finding->count,
           finding->count == 1 ? " waits" : "s wait");
    for (size_t row = 0;
         row < TL_NAMED_ITEMS && tl_cell_with_role(syncs, row, TL_IS_AWAITED).integer; row++) {
        const char *op = name_at(advice, syncs, row, TL_IS_PARENT);
        tl_say(advice, "%s %s%s%s at %s (%s)", row ? "," : "",
               name_at(advice, syncs, row, TL_IS_CALL), *op ? " in " : "", op,
               name_at(advice, syncs, row, TL_IS_NAME), time_at(advice, syncs, row, TL_IS_TIME));
    }
    tl_say(advice, ".");
    prescribe(advice, finding,
              "The host loses its lead at each one, and the GPU then waits for it.",
              "Defer the read, or wait on an event.");
    return true;
}

static bool check_steps(tl_advice *advice, tl_finding *finding) {
    static const tl_sort_key by_time[] = {{"time_us", true}, {0}};
    const tl_compared_step *slowest = tl_slowest_step(&advice->steps);
    if (!slowest)
        return false;
    tl_say(advice, "Step %lld is slow by %s (%.1f%%), with %s more %s",
           (long long)slowest->step->number, tl_spell_time(advice, slowest->excess_ns),
           100 * tl_ratio((double)slowest->excess_ns, (double)slowest->median_ns),
           tl_spell_time(advice, slowest->part_excess_ns), tl_step_part_names[slowest->part]);
    finding->title = tl_take_sentence(advice);
    tl_say(advice, "It takes %s; the median of %zu steps is %s.",
           tl_spell_time(advice, slowest->median_ns + slowest->excess_ns), advice->steps.count,
           tl_spell_time(advice, slowest->median_ns));
    TL_EACH(step, advice->steps) {
        if (step->slow && step != slowest && finding->count++ < TL_NAMED_ITEMS)
            tl_say(advice, " Step %lld is slow too, by %s (%s).", (long long)step->step->number,
                   tl_spell_time(advice, step->excess_ns), tl_step_part_names[step->part]);
        finding->time_ns = tl_add(finding->time_ns, step->excess_ns);
    }
    if (++finding->count > TL_NAMED_ITEMS + 1)
        tl_say(advice, " In all, %lld steps are slow.", (long long)finding->count);
    finding->time_ns = TL_MIN(finding->time_ns, advice->times.total_ns);
    finding->table = tl_steps_sheet(&advice->steps);
    tl_sheet_sort(finding->table, by_time);
    prescribe(advice, finding, "This step does something that the others do not, or waits longer.",
              "Cut it and a usual step out with tl-select --step, and compare them with tl-diff.");
    return true;
}

/* A check fills the finding, and leaves its evidence as the sentence that is being made. */
static const struct {
    const char *name;
    bool (*check)(tl_advice *advice, tl_finding *finding);
    bool of_gpu_work; /* its gain is limited by the host's own time */
    const char *command;
} rules[] = {
    {"idle", check_idle, false, "tl-path --sheet idle --sheet idle_sites"},
    {"copies", check_copies, true, "tl-path --sheet copies --sheet syncs"},
    {"exposed_communication", check_communication, true,
     "tl-path --sheet steps --sheet critical_path_events"},
    {"synchronisation", check_synchronisation, false, "tl-path --sheet syncs"},
    {"slow_step", check_steps, false, "tl-path --sheet steps"},
};

void tl_find_system(tl_advice *advice) {
    for (size_t i = 0; i < TL_COUNT_OF(rules); i++) {
        tl_finding finding = {TL_TIER_SYSTEM, .rule = tl_text_of(rules[i].name),
                              .score = {NAN, NAN, NAN}, .of_host = !rules[i].of_gpu_work};
        bool holds = rules[i].check(advice, &finding);
        finding.evidence = tl_take_sentence(advice);
        if (!holds) {
            tl_sheet_free(finding.table);
            continue;
        }
        finding.impact = share(advice, finding.time_ns);
        tl_sheet_keep_first(finding.table, MOST_TABLE_ROWS);
        tl_say(advice, "%s", rules[i].command);
        tl_say_file(advice, false);
        finding.command = tl_take_sentence(advice);
        TL_PUSH(advice->findings, finding);
    }
}
