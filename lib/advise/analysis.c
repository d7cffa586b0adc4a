/* The report in the form of the TraceLens Agent's analysis.md. */
#include "advise/forms.h"
#include "advise/tables.h"
#include "advise/words.h"
#include "render/markdown.h"
#include "render/spell.h"

#define IMPACT_END "<!-- impact-end -->\n\n"

static const struct {
    const char *cards, *blocks, *anchor;
} tiers[TL_TIER_COUNT] = {
    {"Compute Kernel Optimizations", "Compute Kernel Insights", "compute-p"},
    {"Kernel Fusion Opportunities (Experimental)", "Kernel Fusion Insights", "fusion-P"},
    {"System-Level Optimizations", "System-Level Insights", "system-p"},
};

static const char *const icons[] = {"🔴", "🟡", "🟢"};

typedef struct {
    tl_buffer *page;
    tl_advice *advice;
    tl_workload workload;
    tl_kind_totals kinds;
    bool compared;
} writer;

static void put_labelled(writer *out, const char *label, const char *text) {
    tl_put_string(out->page, label);
    tl_put_markdown(out->page, tl_text_of(text));
    tl_put_string(out->page, "\n\n");
}

static void put_table_head(tl_buffer *page, const tl_sheet *sheet) {
    TL_EACH(column, sheet->columns)
        tl_put_format(page, "| %.*s ", TL_SPELL(column->title));
    tl_put_string(page, "|\n");
    for (size_t i = 0; i < sheet->columns.count; i++)
        tl_put_string(page, "|---");
    tl_put_string(page, "|\n");
}

static void put_table_row(tl_buffer *page, const tl_sheet *sheet, size_t row) {
    for (uint32_t column = 0; column < sheet->columns.count; column++) {
        tl_cell cell = tl_sheet_get(sheet, row, column);
        tl_put_string(page, "| ");
        if (cell.kind == TL_CELL_EMPTY)
            tl_put_string(page, "—");
        else if (tl_cell_is_text(cell))
            tl_put_markdown(page, tl_cell_text(cell));
        else if (cell.kind == TL_CELL_TIME)
            tl_put_time(page, cell.integer);
        else if (cell.kind == TL_CELL_NUMBER)
            tl_put_format(page, "%.2f", cell.number);
        else
            tl_put_cell(page, cell);
        tl_put_char(page, ' ');
    }
    tl_put_char(page, '|');
}

static void put_and_free(writer *out, tl_sheet *sheet) {
    put_table_head(out->page, sheet);
    for (size_t row = 0; row < sheet->row_count; row++) {
        put_table_row(out->page, sheet, row);
        tl_put_char(out->page, '\n');
    }
    tl_put_char(out->page, '\n');
    tl_sheet_free(sheet);
}

static const char *spell_score(writer *out, double impact) {
    return isnan(impact) ? "null" : tl_phrase(out->advice, "%.2f", impact);
}

static void put_title(writer *out) {
    tl_advice *advice = out->advice;
    tl_text model = out->workload.model.size ? out->workload.model : TL_TEXT("Workload");
    tl_text platform = tl_platform_of(advice, false);
    if (out->compared)
        tl_say(advice, "%.*s - Comparative Analysis: %.*s vs %.*s", TL_SPELL(model),
               TL_SPELL(platform), TL_SPELL(tl_platform_of(advice, true)));
    else
        tl_say(advice, "%.*s - %.*s Standalone Analysis", TL_SPELL(model), TL_SPELL(platform));
    put_labelled(out, "# ", tl_take_sentence(advice));
}

static void add_metric(writer *out, tl_sheet *sheet, const char *name, const char *unit,
                       double first, double second) {
    const char *const titles[] = {out->compared ? "Trace 1" : "Value", "Trace 2", "Difference"};
    const double values[] = {first, second, second - first};
    tl_sheet_add_row(sheet);
    tl_sheet_put(sheet, "Metric", tl_string_cell(name));
    for (size_t i = 0; i < (out->compared ? TL_COUNT_OF(titles) : 1); i++) {
        const char *text =
            tl_phrase(out->advice, "%s%.2f%s", i == 2 && values[i] > 0 ? "+" : "", values[i], unit);
        tl_sheet_put(sheet, titles[i], isnan(values[i]) ? TL_EMPTY : tl_string_cell(text));
    }
}

static double percent(int64_t part_ns, int64_t whole_ns) {
    return 100 * tl_ratio((double)part_ns, (double)whole_ns);
}

static tl_sheet *metrics(writer *out) {
    const tl_evidence *seen = &out->advice->seen;
    const tl_account *second = seen->report->second_account;
    tl_budget a = seen->budget;
    tl_budget b = second ? tl_steady_budget(second, tl_slowest_gpu(second)) : a;
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("metrics"));
    add_metric(out, sheet, "Total Time", " ms", (double)a.total_ns / 1e6, (double)b.total_ns / 1e6);
    add_metric(out, sheet, "Compute %", "%", percent(a.compute_ns, a.total_ns),
               percent(b.compute_ns, b.total_ns));
    add_metric(out, sheet, "Idle %", "%",
               seen->account->has_idle ? percent(a.idle_ns, a.total_ns) : NAN,
               percent(b.idle_ns, b.total_ns));
    add_metric(out, sheet, "Exposed Communication %", "%", percent(a.exposed_comm_ns, a.total_ns),
               percent(b.exposed_comm_ns, b.total_ns));
    size_t row = tl_sheet_add_row(sheet);
    tl_sheet_put(sheet, "Metric", tl_string_cell("Top Bottleneck Category"));
    if (out->kinds.count)
        tl_sheet_set(
            sheet, row, 1,
            tl_string_cell(tl_phrase(out->advice, "%.*s (%.2f%%)", TL_SPELL(out->kinds.items->name),
                                     percent(out->kinds.items->time_ns, a.compute_ns))));
    return sheet;
}

static void put_summary(writer *out) {
    tl_advice *advice = out->advice;
    const tl_finding *best = advice->findings.items;
    double together;
    size_t joined = tl_joint_gain(advice, &together);
    if (advice->findings.count && !isnan(best->impact))
        tl_say(advice, "First: %s (%s P1; at best the %s is %.2f%% shorter).", best->title,
               tl_tier_names[best->rule->tier], tl_period_word(advice), best->impact);
    else
        tl_put_string(&advice->text, tl_no_findings(advice));
    if (joined)
        tl_say(advice, " The first %zu changes together gain at best %.2f%%.", joined, together);
    if (advice->causes && advice->seen.gpu->steps.count)
        tl_say(advice, " Times are those of a steady step.");
    put_labelled(out, "## Executive Summary\n\n", tl_take_sentence(advice));
    if (advice->causes)
        put_and_free(out, metrics(out));
    if (!out->compared)
        return;
    tl_put_string(out->page,
                  "The findings show only where trace 1 loses. These lines add up to the "
                  "whole difference (trace 2 - trace 1):\n\n");
    put_and_free(out, tl_difference_def.make(&tl_difference_def, advice));
}

static void put_warnings(writer *out, const tl_facts *warnings) {
    tl_put_string(out->page, warnings->count ? "## Warnings\n\n" : "");
    TL_EACH(warning, *warnings) {
        tl_put_warning_sentence(&out->advice->text, warning->tags);
        tl_put_string(out->page, "- ");
        tl_put_markdown(out->page, tl_text_of(tl_take_sentence(out->advice)));
        tl_put_char(out->page, '\n');
    }
    tl_put_string(out->page, warnings->count ? "\n" : "");
}

static void add_kind(const writer *out, tl_sheet *sheet, const tl_kind_total *kind) {
    int64_t first_us = llround(tl_microseconds(kind->time_ns));
    int64_t second_us = 0;
    TL_EACH(part, out->advice->differences)
        if (tl_text_equal(part->name, kind->name))
            second_us = llround(tl_microseconds(part->second_ns));
    tl_sheet_add_row(sheet);
    tl_sheet_put(sheet, "Rank", tl_integer_cell((int64_t)sheet->row_count));
    tl_sheet_put(sheet, "Category", tl_text_cell(kind->name));
    tl_sheet_put(sheet, out->compared ? "Trace 1 Time (ms)" : "Time (ms)", tl_time_cell(first_us));
    if (out->compared)
        tl_sheet_put(sheet, "Trace 2 Time (ms)", tl_time_cell(second_us));
    tl_sheet_put(sheet, "% of Compute Time",
                 tl_number_cell(percent(kind->time_ns, out->advice->seen.budget.compute_ns)));
    tl_sheet_put(sheet, "Ops", tl_integer_cell(kind->row_count));
    if (out->compared)
        tl_sheet_put(sheet, "Difference (ms)", tl_time_cell(second_us - first_us));
}

static void put_top_operations(writer *out) {
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("categories"));
    TL_EACH(kind, out->kinds)
        add_kind(out, sheet, kind);
    tl_put_string(out->page, "### Top Operations\n\n<!-- impact-begin kind=top_ops -->\n");
    if (out->kinds.count)
        put_table_head(out->page, sheet);
    for (size_t row = 0; row < out->kinds.count; row++) {
        const char *score = spell_score(out, out->kinds.items[row].impact);
        put_table_row(out->page, sheet, row);
        tl_put_format(out->page, " <!-- top-ops-row low=%s high=%s -->\n", score, score);
    }
    tl_put_string(out->page, IMPACT_END);
    tl_sheet_free(sheet);
}

static void put_heading(writer *out, const char *marks, const tl_finding *finding) {
    put_labelled(out,
                 tl_phrase(out->advice, "%s %s P%u: ", marks,
                           icons[TL_MIN(finding->priority, TL_COUNT_OF(icons)) - 1],
                           finding->priority),
                 finding->title);
}

/* A kind of work may come from a user's tag, and must not end the comment. */
static void put_category(writer *out, const tl_finding *finding) {
    const tl_evidence *seen = &out->advice->seen;
    tl_text name = tl_kind_text(seen, tl_event_kind(seen, finding->savings.items[0].event));
    tl_put_string(out->page, " category=");
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        tl_put_char(out->page, (char)(tl_is_digit(c) || tl_is_letter(c) ? tl_lower(c) : '_'));
    }
}

static void put_card(writer *out, const tl_finding *finding) {
    tl_buffer *page = out->page;
    const char *score = spell_score(out, finding->impact);
    put_heading(out, "###", finding);
    put_labelled(
        out, "**Insight**: ", tl_phrase(out->advice, "%s %s", finding->evidence, finding->cause));
    put_labelled(out, "**Action**: ", finding->remedy);
    tl_put_string(page, "<!-- impact-begin kind=p_item");
    if (finding->rule->tier == TL_TIER_COMPUTE)
        put_category(out, finding);
    tl_put_format(page, " low=%s mid=%s high=%s -->\n**Impact**: ", score, score, score);
    if (isnan(finding->impact))
        tl_put_string(page, "Not quantifiable from trace data");
    else
        tl_put_format(page, "impact_score: %s", score);
    tl_put_format(page, "\n" IMPACT_END "[Details](#detailed-analysis-%s%u)\n\n",
                  tiers[finding->rule->tier].anchor, finding->priority);
}

static void put_block(writer *out, const tl_finding *finding) {
    tl_buffer *page = out->page;
    tl_tier tier = finding->rule->tier;
    const char *score = spell_score(out, finding->impact);
    tl_put_format(page,
                  "<a id=\"detailed-analysis-%s%u\"></a>\n"
                  "<!-- reasoning-candidate tier=%s rank=%u -->\n",
                  tiers[tier].anchor, finding->priority, tl_tier_names[tier], finding->priority);
    put_heading(out, "####", finding);
    put_labelled(out, "**Identification:** ", finding->evidence);
    tl_put_string(page, "    ");
    tl_put_legible(page, tl_text_of(finding->command), TL_KEEP_PRINTABLE);
    tl_put_string(page, "\n\n**Data:**\n\n");
    put_and_free(out, tl_finding_table(out->advice, finding));
    put_labelled(out, "**Reasoning for Slowdown:** ", finding->cause);
    put_labelled(out, "**Resolution:** ", finding->remedy);
    if (isnan(finding->impact))
        tl_put_string(page, "**Impact estimate:** Not quantifiable from trace data.\n\n");
    else
        tl_put_format(page,
                      "**Impact estimate:** a best case, as the command above simulates it.\n\n"
                      "<!-- impact-begin kind=detail_estimate low=%s high=%s -->\n"
                      "- Low end impact_score: %s\n- High end impact_score: %s\n" IMPACT_END,
                      score, score, score, score);
}

static void put_tier(writer *out, tl_tier tier, void (*put)(writer *, const tl_finding *)) {
    size_t count = 0;
    TL_EACH(finding, out->advice->findings) {
        if (finding->rule->tier == tier) {
            put(out, finding);
            count++;
        }
    }
    if (!count)
        tl_put_format(out->page, "No %s finding.\n\n", tl_tier_names[tier]);
}

static void put_item(writer *out, const char *label, tl_text text) {
    tl_put_format(out->page, "- **%s**: ", label);
    tl_put_markdown(out->page, text.size ? text : TL_TEXT("Cannot be inferred from trace"));
    tl_put_char(out->page, '\n');
}

static void put_appendix(writer *out) {
    const tl_gpu *gpu = out->advice->seen.report->gpu;
    tl_put_string(out->page, "## Appendix\n\n### Model Architecture\n\n");
    put_item(out, "Model", out->workload.model);
    put_item(out, "Architecture", out->workload.architecture);
    put_item(out, "Scale", out->workload.scale);
    put_item(out, "Precision", out->workload.precision);
    tl_put_string(out->page, "\n### Hardware Reference\n\n");
    put_item(out, "Platform", tl_platform_of(out->advice, false));
    put_item(out, "Basis of the peaks", gpu ? tl_text_of(gpu->basis) : TL_ABSENT);
    if (!gpu)
        return;
    tl_put_format(out->page, "- **Peak memory bandwidth**: %g TB/s\n", gpu->bandwidth_gbps / 1e3);
    for (const tl_rate *rate = gpu->rates; rate->spec; rate++) {
        tl_put_string(out->page, "- **Peak ");
        tl_put_markdown(out->page, tl_text_of(rate->spec));
        tl_put_format(out->page, "**: %g TFLOPS\n", rate->tflops);
    }
}

void tl_put_analysis(tl_buffer *page, tl_advice *advice, const tl_facts *warnings) {
    writer out = {page, advice, tl_workload_of(advice), tl_kind_totals_of(advice),
                  advice->differences.count > 0};
    put_title(&out);
    put_summary(&out);
    put_warnings(&out, warnings);
    for (tl_tier tier = 0; tier < TL_TIER_COUNT; tier++) {
        tl_put_format(page, "## %s\n\n", tiers[tier].cards);
        if (tier == TL_TIER_COMPUTE)
            put_top_operations(&out);
        put_tier(&out, tier, put_card);
    }
    tl_put_string(page, "## Detailed Analysis\n\n");
    for (tl_tier tier = 0; tier < TL_TIER_COUNT; tier++) {
        tl_put_format(page, "### %s\n\n", tiers[tier].blocks);
        put_tier(&out, tier, put_block);
    }
    put_appendix(&out);
    TL_RELEASE(out.kinds);
}
