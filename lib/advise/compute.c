/* The compute tier: ops that run below their roofline, or slower than in a second trace. */
#include "advise/words.h"

static const double least_finding_score = 0.5;

/* An edge belongs to the band above it. */
static const struct {
    double from;
    const char *name;
} bands[] = {{60, "60-100"}, {30, "30-60"}, {-INFINITY, "0-30"}};

static const char *band_of(const tl_advice *advice, const tl_row *row) {
    if (!row->quantified || advice->report->comparison)
        return NULL;
    size_t band = 0;
    while (row->efficiency < bands[band].from)
        band++;
    return bands[band].name;
}

static int by_score(const void *context, uint32_t a, uint32_t b) {
    const tl_row *rows = context;
    return rows[a].score.mid != rows[b].score.mid
               ? TL_COMPARE(rows[b].score.mid, rows[a].score.mid)
               : TL_COMPARE(rows[a].first->uid, rows[b].first->uid);
}

#define ROW ((const tl_row *)at->item)

TL_GETTER(bound_key, tl_integer_cell(tl_row_bound(ROW)))
TL_GETTER(band_key, tl_string_cell(band_of(at->context, ROW)))

static tl_cell library_or_op(const tl_at *at) {
    tl_text name = tl_row_name(at->context, ROW);
    return ROW->quantified ? tl_string_cell(tl_library_of(name, ROW->traits)) : tl_text_cell(name);
}

/* The scored rows in groups, the best row of each first. */
static tl_groups group_rows(tl_advice *advice) {
    static const tl_field keys[] = {{"", TL_KEY, TL_MEMBER(tl_row, category)},
                                    {"", TL_KEY, TL_GET(bound_key)},
                                    {"", TL_KEY, TL_GET(band_key)},
                                    {"", TL_KEY, TL_GET(library_or_op)},
                                    {0}};
    tl_indices scored = {0};
    for (uint32_t i = 0; i < advice->rows.count; i++)
        if (advice->rows.items[i].score.mid > 0)
            TL_PUSH(scored, i);
    tl_sort(scored.items, scored.count, by_score, advice->rows.items);
    tl_groups groups = tl_group_items(
        keys, &(tl_items){advice, advice->rows.items, sizeof(tl_row), scored.count, scored.items});
    TL_RELEASE(scored);
    return groups;
}

static tl_finding sum_rows(tl_advice *advice, tl_span rows) {
    const tl_row *best = &advice->rows.items[rows.items[0]];
    tl_finding finding = {TL_TIER_COMPUTE,
                          .rule = advice->categories.items[best->category].name,
                          .rows = rows,
                          .bound = tl_row_bound(best),
                          .library = tl_library_of(tl_row_name(advice, best), best->traits),
                          .band = band_of(advice, best)};
    TL_EACH(item, rows) {
        const tl_row *row = &advice->rows.items[*item];
        finding.score = tl_score_sum(finding.score, row->score);
        finding.time_ns = tl_add(finding.time_ns, row->time_ns);
        finding.count += (int64_t)row->instances.count;
        finding.efficiency += row->efficiency * (double)row->time_ns;
    }
    finding.efficiency /= (double)finding.time_ns;
    finding.impact = finding.score.mid;
    return finding;
}

static uint32_t find_shared(const tl_advice *advice, const tl_finding *finding) {
    uint32_t best = TL_NONE;
    TL_EACH(row, finding->rows) {
        TL_EACH(item, advice->rows.items[*row].instances) {
            tl_span events =
                tl_instance_events(advice->instances, &advice->instances->items[*item]);
            TL_EACH(event, events) {
                uint32_t priority = advice->fused_by[tl_node_at(advice->trace, *event)->first_gpu];
                best = priority ? TL_MIN(best, priority) : best;
            }
        }
    }
    return best == TL_NONE ? 0 : best;
}

/* Up to `most` distinct op names, as their first rows. */
static size_t leading_ops(const tl_advice *advice, const tl_finding *finding, const tl_row **found,
                          size_t most) {
    size_t count = 0;
    for (size_t i = 0; i < finding->rows.count && count < most; i++) {
        const tl_row *row = &advice->rows.items[finding->rows.items[i]];
        size_t same = 0;
        while (same < count && found[same]->first->name != row->first->name)
            same++;
        if (same == count)
            found[count++] = row;
    }
    return count;
}

static tl_text make_title(tl_advice *advice, const tl_finding *finding) {
    const tl_row *ops[2];
    size_t count = leading_ops(advice, finding, ops, TL_COUNT_OF(ops));
    tl_say(advice, "%s", tl_spell_name(advice, tl_row_name(advice, ops[0])));
    if (count > 1)
        tl_say(advice, " and other %s ops", tl_spell_name(advice, finding->rule));
    if (advice->report->comparison)
        tl_say(advice, " could take %.0f%% less time, as in trace 2", 100 - finding->efficiency);
    else if (finding->bound == TL_BOUND_UNMODELED)
        tl_say(advice, " takes %.1f%% of the time (no roofline)",
               tl_share_of_total(advice, (double)finding->time_ns));
    else
        tl_say(advice, " at %.*f%% of the %s roofline", finding->efficiency < 10,
               finding->efficiency, tl_bound_names[finding->bound]);
    return tl_take_sentence(advice);
}

static void say_comparison(tl_advice *advice, const tl_finding *finding) {
    double second_ns = 0;
    bool capped = false;
    TL_EACH(row, finding->rows) {
        second_ns += advice->rows.items[*row].second_ns;
        capped |= advice->rows.items[*row].capped;
    }
    tl_say(advice, " The same work takes %s in trace 2.",
           tl_spell_time(advice, llround(second_ns)));
    if (capped)
        tl_say(advice, " That is beyond this GPU's roofline, so the score is capped there.");
}

static tl_text make_evidence(tl_advice *advice, const tl_finding *finding) {
    const tl_row *best = &advice->rows.items[finding->rows.items[0]];
    tl_say(advice, "%lld call%s in %zu shape%s: %s, %.1f%% of the total time.",
           (long long)finding->count, tl_plural(finding->count), finding->rows.count,
           tl_plural((int64_t)finding->rows.count), tl_spell_time(advice, finding->time_ns),
           tl_share_of_total(advice, (double)finding->time_ns));
    tl_text dims = tl_tag_find(tl_node_tags(advice->trace, best->first->host), "dims");
    dims = tl_text_after(tl_text_first(dims, dims.size - 1), 1);
    while (tl_text_ends(dims, ",[]"))
        dims.size -= strlen(",[]");
    if (dims.size)
        tl_say(advice, " Most is to gain on %s %s (%s).",
               tl_spell_name(advice, tl_row_name(advice, best)), tl_spell_name(advice, dims),
               tl_spell_time(advice, best->time_ns));
    if (advice->report->comparison)
        say_comparison(advice, finding);
    else if (!best->quantified)
        tl_say(advice, " The score is a guess: a fixed part of that time.");
    if (finding->shared_with)
        tl_say(advice, " Shares kernels with fusion P%u (%s), so the two gains do not add up.",
               finding->shared_with,
               tl_spell_name(advice, advice->findings.items[finding->shared_with - 1].site));
    return tl_take_sentence(advice);
}

/* A row whose figures come from another op, or from none, is better seen in the tree. */
static tl_text make_command(tl_advice *advice, const tl_finding *finding) {
    const tl_report_settings *settings = advice->report->settings;
    const tl_row *ops[TL_NAMED_ITEMS];
    size_t count = leading_ops(advice, finding, ops, TL_COUNT_OF(ops));
    if (settings->comparison) {
        tl_say(advice, "tl-perf --sheet unified_perf_summary --against");
        tl_say_word(advice, tl_shared_name(tl_text_of(settings->comparison)));
        tl_say_file(advice, true);
        return tl_take_sentence(advice);
    }
    if (ops[0]->first->synthetic || ops[0]->first->backward || settings->load.tree.capture ||
        settings->load.tree.pseudo_ops)
        return tl_command_for_node(advice, ops[0]->first->host);
    tl_say(advice, "tl-select");
    for (size_t i = 0; i < count; i++) {
        tl_say(advice, " --op");
        tl_say_word(advice, tl_node_name(advice->trace, ops[i]->first->host));
    }
    tl_say_file(advice, false);
    tl_say(advice, " | tl-perf --sheet unified_perf_summary%s",
           settings->op_set == TL_OPS_TRACELENS ? " --ops tracelens" : "");
    if (settings->gpu) {
        tl_say(advice, " --gpu");
        tl_say_word(advice, tl_shared_name(tl_text_of(settings->gpu)));
    }
    return tl_take_sentence(advice);
}

/* Groups come in the order of their best rows, which settles a tie. */
static int by_impact(const void *context, uint32_t a, uint32_t b) {
    const tl_finding *findings = context;
    return TL_COMPARE(findings[b].impact, findings[a].impact);
}

static void add_finding(tl_advice *advice, tl_finding finding) {
    uint32_t *rows = TL_ARENA_NEW(&advice->arena, uint32_t, finding.rows.count);
    finding.rows.items = memcpy(rows, finding.rows.items, finding.rows.count * sizeof *rows);
    tl_category *category = &advice->categories.items[advice->rows.items[rows[0]].category];
    if (finding.bound != TL_BOUND_UNMODELED)
        category->score = tl_score_sum(category->score, finding.score);
    finding.shared_with = find_shared(advice, &finding);
    finding.title = make_title(advice, &finding);
    finding.evidence = make_evidence(advice, &finding);
    finding.command = make_command(advice, &finding);
    tl_prescribe(advice, &finding);
    TL_PUSH(advice->findings, finding);
}

void tl_find_compute(tl_advice *advice) {
    tl_groups groups = group_rows(advice);
    TL_VECTOR(tl_finding) found = {0};
    for (size_t i = 0; i < groups.count; i++) {
        tl_finding finding = sum_rows(advice, (tl_span){groups.items + groups.starts[i],
                                                        groups.starts[i + 1] - groups.starts[i]});
        if (finding.impact >= least_finding_score)
            TL_PUSH(found, finding);
    }
    uint32_t *order = tl_identity(found.count);
    tl_sort(order, found.count, by_impact, found.items);
    for (size_t i = 0; i < found.count; i++)
        add_finding(advice, found.items[order[i]]);
    free(order);
    TL_RELEASE(found);
    tl_groups_free(&groups);
}
