#include "advise/advice.h"

#include <float.h>

#include "advise/rules.h"
#include "report/job/findings.h"

enum { LARGE_PERCENT = 20 };

const char *const tl_tier_names[TL_TIER_COUNT] = {"compute", "fusion", "system"};

/* In the order in which they run: a rule sees only the idle time and the kernels that those above
 * it have not explained. */
/* clang-format off */
static const tl_advice_rule rules[] = {
    {"whole_graph", TL_TIER_SYSTEM, TL_ALWAYS, tl_find_whole_graphs, "The profiler recorded each replay as one span."},
    {"start_up", TL_TIER_SYSTEM, TL_IF_IDLE, tl_find_start_up, "A job loads, compiles and tunes before it settles."},
    {"warm_up", TL_TIER_SYSTEM, TL_IF_IDLE, tl_find_warm_up, "A first call loads its kernel and sets up its library."},
    {"pause", TL_TIER_SYSTEM, TL_IF_IDLE, tl_find_pause, "The other steps have no such gap."},
    {"allocator", TL_TIER_SYSTEM, TL_IF_IDLE, tl_find_allocator, "Each free waits for the GPU and goes to the driver."},
    {"data_loader", TL_TIER_SYSTEM, TL_IF_IDLE, tl_find_loader, "The next batch is not ready when the GPU is."},
    {"host_work", TL_TIER_SYSTEM, TL_IF_IDLE, tl_find_host_work, "The GPU's queue runs empty meanwhile."},
    {"synchronisation", TL_TIER_SYSTEM, TL_IF_IDLE, tl_find_syncs, "The host loses its lead at each wait."},
    {"idle", TL_TIER_SYSTEM, TL_IF_IDLE, tl_find_launches, "The GPU finishes its work before the host asks for more. Without the profiler the host is faster."},
    {"unexplained", TL_TIER_SYSTEM, TL_IF_IDLE, tl_find_unexplained, "The trace does not show what the GPU does or awaits then."},
    {"copies", TL_TIER_SYSTEM, TL_ALWAYS, tl_find_copies, "Nothing is computed meanwhile."},
    {"bubble", TL_TIER_SYSTEM, TL_ALWAYS, tl_find_bubble, "A stage has no work until its neighbour sends some. The gain is a ceiling: the busiest stage sets the pace."},
    {TL_EXPOSED_COMMUNICATION, TL_TIER_SYSTEM, TL_ALWAYS, tl_find_communication, "One rank's trace cannot tell a slow link from a late rank, so the gain is a ceiling."},
    {"against", TL_TIER_COMPUTE, TL_IF_AGAINST, tl_find_losses, "Trace 2 does this kind of work in less time."},
    {"tf32", TL_TIER_COMPUTE, TL_IF_ALONE, tl_find_fp32, "Full fp32 cannot use the tensor cores' faster types."},
    {"layout", TL_TIER_COMPUTE, TL_IF_ALONE, tl_find_layout_changes, "The library converts tensors to its own layout and back around each call."},
    {"unfused_attention", TL_TIER_FUSION, TL_IF_ALONE, tl_find_unfused_attention, "The scores go through memory between the two products."},
    {"unfused_optimizer", TL_TIER_FUSION, TL_IF_ALONE, tl_find_unfused_optimizer, "Each part of the update reads and writes the parameters' state again."},
    {"fusion", TL_TIER_FUSION, TL_IF_ALONE, tl_find_runs, "Each kernel is a launch and a pass over memory; at best, one kernel takes as long as the longest."},
    {"roofline", TL_TIER_COMPUTE, TL_IF_ALONE, tl_find_slow_kinds, "The gain is for kernels that reach the roofline, which few do."},
    {"unmodelled", TL_TIER_COMPUTE, TL_IF_ALONE, tl_find_unmodelled, "Without FLOPs, bytes and the GPU's peaks, a duration is neither fast nor slow."},
};
/* clang-format on */

static bool applies(const tl_advice_rule *rule, const tl_evidence *seen) {
    const bool holds[] = {[TL_ALWAYS] = true,
                          [TL_IF_IDLE] = seen->account->has_idle,
                          [TL_IF_ALONE] = !seen->report->second,
                          [TL_IF_AGAINST] = seen->report->second != NULL};
    return holds[rule->applies];
}

/* In percent of the step, what a finding's events would save if nothing else held the step up. */
static double direct_gain(const tl_evidence *seen, const tl_finding *finding) {
    const int64_t exposed_ns[] = {seen->budget.compute_ns, seen->budget.exposed_comm_ns,
                                  seen->budget.exposed_copy_ns};
    if (!finding->savings.count)
        return 0;
    tl_gpu_class class = tl_event_node(seen->account, finding->savings.items->event)->gpu_class;
    return tl_step_percent(
        seen, fmin(tl_saved_ns(finding), (double)exposed_ns[class] * (double)seen->step_count));
}

/* A fusion is one of many like it, so a smaller one is worth naming. */
static double least_gain(const tl_finding *finding) {
    return finding->rule->tier == TL_TIER_FUSION ? TL_LEAST_GAIN / 2.0 : TL_LEAST_GAIN;
}

/* Where the host sets the pace, fusing gains by its fewer launches too. */
static void simulate(tl_advice *advice, tl_finding *finding, double direct) {
    finding->impact = tl_gain_of(advice, finding, 1);
    size_t count = finding->scales.count;
    if (finding->rule->tier != TL_TIER_FUSION || finding->impact >= direct - direct / 5)
        return;
    tl_scale_launches(advice, finding);
    double impact = finding->scales.count > count ? tl_gain_of(advice, finding, 1) : 0;
    if (impact >= finding->impact + least_gain(finding))
        finding->impact = impact;
    else
        finding->scales.count = count;
}

/* Beside a larger gain, a share in the title would read as a mistake. It moves to the evidence. */
static void explain_excess(tl_advice *advice, tl_finding *finding) {
    double idle_ns = (double)finding->stated_idle.time_ns;
    if (!finding->stated_idle.title || !tl_exceeds_share(advice, finding->impact, idle_ns))
        return;
    finding->title = finding->stated_idle.title;
    finding->evidence = tl_phrase(advice,
                                  "%s That wait is %s. The gain is larger, since work that is "
                                  "queued sooner also closes other gaps, or overlaps more.",
                                  finding->evidence, tl_spell_share(advice, idle_ns));
}

/* A large cost stays on the list even if removing it gains nothing, since that is news too. */
static void simulate_each(tl_advice *advice) {
    size_t kept = 0;
    TL_EACH(finding, advice->findings) {
        double direct = direct_gain(&advice->seen, finding);
        if (!finding->command) {
            /* A step gains no more than its events save. */
            bool may_gain =
                finding->scales.count &&
                (!finding->savings.count ||
                 tl_step_percent(&advice->seen, tl_saved_ns(finding)) >= least_gain(finding));
            finding->impact = 0;
            if (may_gain)
                simulate(advice, finding, direct);
            finding->command = tl_spell_command(advice, "tl-whatif", finding);
        }
        explain_excess(advice, finding);
        if (finding->impact < direct / 2 && !finding->is_of_job)
            finding->evidence =
                tl_phrase(advice,
                          "%s The change would save the GPU %.0f%% of the %s, but then the host or "
                          "another stream sets the pace.",
                          finding->evidence, direct, tl_period_word(advice));
        if (finding->impact < least_gain(finding) &&
            (direct < LARGE_PERCENT || !finding->scales.count))
            tl_finding_free(finding);
        else
            advice->findings.items[kept++] = *finding;
    }
    advice->findings.count = kept;
}

/* Those that only inform go last. Ties keep the order of the rules. */
static int by_impact(const void *context, uint32_t a, uint32_t b) {
    const tl_finding *findings = context;
    return TL_COMPARE(fmax(findings[b].impact, -DBL_MAX), fmax(findings[a].impact, -DBL_MAX));
}

static void rank(tl_advice *advice) {
    size_t count = advice->findings.count;
    tl_finding *found = advice->findings.items;
    tl_finding *ranked = TL_NEW(tl_finding, count);
    uint32_t *order = tl_identity(count);
    uint32_t priorities[TL_TIER_COUNT] = {0};
    bool joins = true;
    tl_sort(order, count, by_impact, found);
    for (size_t i = 0; i < count; i++) {
        ranked[i] = found[order[i]];
        ranked[i].priority = ++priorities[ranked[i].rule->tier];
        joins &= i < TL_JOINT_FINDINGS && !isnan(ranked[i].impact) && !ranked[i].is_of_job;
        /* More changes make no event later, even where a draining queue makes the mean step rise.
         */
        if (joins)
            ranked[i].together = i ? fmax(tl_gain_of(advice, ranked, i + 1), ranked[i - 1].together)
                                   : ranked[i].impact;
    }
    advice->findings.items = ranked;
    advice->findings.capacity = count;
    tl_free(found);
    tl_free(order);
}

static void name_device(tl_advice *advice) {
    TL_EACH(finding, advice->findings) {
        finding->title = tl_name_device(advice, finding->title);
        finding->evidence = tl_name_device(advice, finding->evidence);
        finding->cause = tl_name_device(advice, finding->cause);
        finding->remedy = tl_name_device(advice, finding->remedy);
    }
}

void tl_advice_open(tl_advice *advice, tl_evidence seen, const tl_causes *causes, tl_job_gain job) {
    tl_report *report = seen.report;
    *advice = (tl_advice){seen, job};
    if (report->second && !tl_compare_runs(advice, report->error))
        return;
    if (report->account->is_capture || !advice->seen.events.count || !advice->seen.budget.total_ns)
        return;
    advice->causes = causes;
    advice->explained = TL_NEW(bool, report->trace->gpu.count);
    for (advice->rule = rules; advice->rule < rules + TL_COUNT_OF(rules); advice->rule++)
        if (applies(advice->rule, &advice->seen))
            advice->rule->find(advice);
    simulate_each(advice);
    rank(advice);
    name_device(advice);
    tl_scaling_free(&advice->change);
}

void tl_advice_close(tl_advice *advice) {
    TL_EACH(finding, advice->findings)
        tl_finding_free(finding);
    tl_evidence_free(&advice->seen);
    TL_RELEASE(advice->findings);
    TL_RELEASE(advice->differences);
    tl_free(advice->explained);
    tl_buffer_free(&advice->text);
    tl_arena_free(&advice->arena);
}

const char *tl_no_findings(tl_advice *advice) {
    if (advice->seen.account->is_capture)
        return "This is a graph capture, not a run, so there is nothing to judge.";
    if (!advice->causes)
        return "The trace has no GPU event that takes time, so there is nothing to judge.";
    if (advice->is_cold)
        return "The trace shows warm-up, and too little of the loop to say what to change.";
    const tl_call_row *top = advice->seen.rows.items;
    TL_EACH(row, advice->seen.rows)
        top = row->time_ns > top->time_ns ? row : top;
    if (advice->findings.count)
        tl_say(advice, "What the trace can show would gain under %d%%; the rest is listed below.",
               TL_LEAST_GAIN);
    else
        tl_say(advice, "No change that the rules know would gain %d%% here.", TL_LEAST_GAIN);
    tl_say(advice, " Most GPU time goes to %s", tl_spell_call(advice, top));
    if (!isnan(tl_row_efficiency(top)))
        tl_say(advice, ", at %.0f%% of its roofline", tl_row_efficiency(top));
    tl_say(advice, ".");
    return tl_name_device(advice, tl_take_sentence(advice));
}

size_t tl_joint_gain(const tl_advice *advice, double *percent) {
    size_t count = 0;
    for (; count < advice->findings.count && !isnan(advice->findings.items[count].together);
         count++)
        *percent = advice->findings.items[count].together;
    return count > 1 ? count : 0;
}

const char *tl_finding_key(tl_advice *advice, const tl_finding *finding) {
    return finding->subject ? tl_phrase(advice, "%s:%s", finding->rule->name, finding->subject)
                            : finding->rule->name;
}

#define FINDING ((const tl_finding *)at->item)
#define OF(member) TL_MEMBER(tl_finding, member)

TL_GETTER(rank_of, tl_integer_cell(at->index + 1))
TL_GETTER(tier_of, tl_string_cell(tl_tier_names[FINDING->rule->tier]))
TL_GETTER(rule_of, tl_string_cell(FINDING->rule->name))
TL_GETTER(key_of, tl_string_cell(tl_finding_key(at->context, FINDING)))

/* clang-format off */
static const tl_field fields[] = {
    {"rank", TL_VALUE, TL_GET(rank_of), TL_IS_RANK, TL_NO_UNIT, "its place by impact, from 1"},
    {"tier", TL_VALUE, TL_GET(tier_of), TL_NO_ROLE, TL_NO_UNIT, "compute, fusion or system"},
    {"finding", TL_VALUE, OF(title), TL_IS_NAME, TL_NO_UNIT, "what costs time"},
    {"impact (%)", TL_VALUE, OF(impact), TL_IS_SHARE, TL_PERCENT, "the simulated gain in step time, at best; empty if there is no change to simulate"},
    {"evidence", TL_VALUE, OF(evidence), TL_IS_EVIDENCE, TL_NO_UNIT, "what the trace shows"},
    {"remedy", TL_VALUE, OF(remedy), TL_IS_REMEDY, TL_NO_UNIT, "what to try"},
    {"command", TL_VALUE, OF(command), TL_IS_COMMAND, TL_NO_UNIT, "the command that gives the impact, or else shows more"},
    {"rule", TL_VALUE, TL_GET(rule_of), TL_NO_ROLE, TL_NO_UNIT, "the rule that found it"},
    {"key", TL_VALUE, TL_GET(key_of), TL_IS_FINDING, TL_NO_UNIT, "the rule and its subject: the same in any rank or run"},
    {"together (%)", TL_VALUE, OF(together), TL_IS_RUNNING_SHARE, TL_PERCENT, "in the first three rows, the gain with the changes above made too"},
    {0},
};
/* clang-format on */

static tl_sheet *make(const tl_sheet_def *def, void *advice) {
    return tl_list_sheet(def, &(tl_items){TL_ITEMS(advice, ((tl_advice *)advice)->findings)});
}

const tl_sheet_def tl_findings_def = {"findings", "What to change, the largest gain first.", fields,
                                      make};
