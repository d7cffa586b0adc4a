#include "advise/advice.h"

#include "advise/words.h"
#include "render/frames.h"
#include "report/sheets.h"

static void find_owners(tl_advice *advice) {
    const tl_trace *trace = advice->trace;
    advice->fused_by = TL_NEW(uint32_t, trace->gpu.count);
    advice->owners = TL_NEW(uint32_t, trace->gpu.count);
    for (size_t i = 0; i < trace->gpu.count; i++)
        advice->owners[i] = TL_NONE;
    for (uint32_t i = 0; i < advice->instances->count; i++) {
        tl_span events = tl_instance_events(advice->instances, &advice->instances->items[i]);
        TL_EACH(event, events)
            advice->owners[tl_node_at(trace, *event)->first_gpu] = i;
    }
}

static void measure(tl_advice *advice) {
    tl_report *report = advice->report;
    advice->times = tl_report_budget(report, report->account);
    if (report->second)
        advice->second_times = tl_report_budget(report, report->second_account);
    advice->steps = tl_steps_of(&advice->waits);
    advice->host_floor_ns = TL_MIN(tl_host_floor_ns(&advice->steps), advice->times.total_ns);
}

/* On a tie a system finding goes first, since it often causes the others. */
static int by_impact(const void *a, const void *b) {
    const tl_finding *left = a;
    const tl_finding *right = b;
    if (left->impact != right->impact)
        return TL_COMPARE(right->impact, left->impact);
    return left->tier != right->tier ? TL_COMPARE(right->tier, left->tier)
                                     : TL_COMPARE(left->priority, right->priority);
}

static void rank(tl_advice *advice) {
    uint32_t counts[TL_TIER_COUNT] = {0};
    double room =
        tl_share_of_total(advice, (double)(advice->times.total_ns - advice->host_floor_ns));
    TL_EACH(finding, advice->findings)
        finding->priority = ++counts[finding->tier];
    if (advice->findings.count)
        qsort(advice->findings.items, advice->findings.count, sizeof(tl_finding), by_impact);
    counts[TL_TIER_SYSTEM] = 0;
    TL_EACH(finding, advice->findings) {
        if (finding->tier == TL_TIER_SYSTEM)
            finding->priority = ++counts[TL_TIER_SYSTEM];
        finding->cap =
            !finding->of_host && advice->host_floor_ns && finding->impact > room ? room : NAN;
    }
}

void tl_advice_open(tl_advice *advice, tl_report *report) {
    static const tl_instances none;
    *advice = (tl_advice){report, report->trace,
                          tl_report_has_ops(report) ? tl_report_unified(report) : &none,
                          .traits = {report->trace}};
    tl_instance_reader_open(&advice->reader, report, advice->instances);
    tl_waits_open(&advice->waits, report->account);
    measure(advice);
    find_owners(advice);
    tl_list_rows(advice);
    if (advice->times.total_ns) {
        tl_find_fusion(advice);
        tl_find_compute(advice);
        tl_find_system(advice);
    }
    rank(advice);
    TL_EACH(finding, advice->findings) {
        finding->site = tl_hide_frame_folders(finding->site, &advice->arena);
        if (finding->table)
            tl_sheet_hide_frame_folders(finding->table);
    }
}

void tl_advice_close(tl_advice *advice) {
    TL_EACH(finding, advice->findings)
        tl_sheet_free(finding->table);
    tl_instance_reader_close(&advice->reader);
    tl_report_free(&advice->second);
    tl_waits_close(&advice->waits);
    TL_RELEASE(advice->steps);
    TL_RELEASE(advice->rows);
    TL_RELEASE(advice->categories);
    TL_RELEASE(advice->findings);
    tl_map_free(&advice->traits.of_name);
    free(advice->owners);
    free(advice->fused_by);
    tl_groups_free(&advice->row_groups);
    tl_strings_free(&advice->category_names);
    tl_buffer_free(&advice->text);
    tl_arena_free(&advice->arena);
}

#define FINDING ((const tl_finding *)at->item)

TL_GETTER(rank_of, tl_integer_cell(at->index + 1))
TL_GETTER(tier_of, tl_string_cell(tl_tier_names[FINDING->tier]))
TL_GETTER(headline_of, tl_text_cell(tl_headline(at->context, FINDING)))

/* clang-format off */
static const tl_field fields[] = {
    {"rank", TL_VALUE, TL_GET(rank_of), TL_IS_RANK, TL_NO_UNIT, "its place by impact, from 1"},
    {"tier", TL_VALUE, TL_GET(tier_of), TL_NO_ROLE, TL_NO_UNIT, "compute, fusion or system"},
    {"finding", TL_VALUE, TL_GET(headline_of), TL_IS_NAME, TL_NO_UNIT, "what costs time"},
    {"impact (%)", TL_VALUE, TL_MEMBER(tl_finding, impact), TL_IS_SHARE, TL_PERCENT, "of the total time, what could be saved"},
    {"evidence", TL_VALUE, TL_MEMBER(tl_finding, evidence), TL_IS_EVIDENCE, TL_NO_UNIT, "what the trace shows"},
    {"remedy", TL_VALUE, TL_MEMBER(tl_finding, remedy), TL_IS_REMEDY, TL_NO_UNIT, "what to try"},
    {"command", TL_VALUE, TL_MEMBER(tl_finding, command), TL_IS_COMMAND, TL_NO_UNIT, "a command that shows more"},
    {"rule", TL_VALUE, TL_MEMBER(tl_finding, rule), TL_NO_ROLE, TL_NO_UNIT, "the category, pattern or rule that found it"},
    {"host cap (%)", TL_VALUE, TL_MEMBER(tl_finding, cap), TL_IS_SHARE, TL_PERCENT, "the most that the host's own time lets it gain"},
    {0},
};
/* clang-format on */

static tl_sheet *make(const tl_sheet_def *def, void *advice) {
    return tl_list_sheet(def, &(tl_items){TL_ITEMS(advice, ((tl_advice *)advice)->findings)});
}

const tl_sheet_def tl_findings_def = {"findings", "What to fix, the largest gain first.", fields,
                                      make};
