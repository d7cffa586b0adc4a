#include "advise/forms.h"
#include "advise/markdown.h"
#include "advise/tables.h"
#include "advise/words.h"
#include "advise/workload.h"
#include "stream/warning.h"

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
    bool compared;
} writer;

static void put_labelled(writer *out, const char *label, tl_text text) {
    tl_put_string(out->page, label);
    tl_put_markdown(out->page, text);
    tl_put_string(out->page, "\n\n");
}

static void put_and_free(writer *out, tl_sheet *sheet) {
    tl_put_table(out->page, sheet);
    tl_sheet_free(sheet);
}

static void put_score(writer *out, const char *name, double value) {
    if (isnan(value))
        tl_put_format(out->page, " %s=null", name);
    else
        tl_put_format(out->page, " %s=%.2f", name, value);
}

static void put_title(writer *out) {
    tl_advice *advice = out->advice;
    tl_text model = out->workload.model.size ? out->workload.model : TL_TEXT("Workload");
    tl_text platform = tl_platform_of(advice, advice->trace);
    if (out->compared)
        tl_say(advice, "%.*s - Comparative Analysis: %.*s vs %.*s", TL_SPELL(model),
               TL_SPELL(platform), TL_SPELL(tl_platform_of(advice, advice->report->second)));
    else
        tl_say(advice, "%.*s - %.*s Standalone Analysis", TL_SPELL(model), TL_SPELL(platform));
    put_labelled(out, "# ", tl_take_sentence(advice));
}

static void add_metric(writer *out, tl_sheet *sheet, const char *name, const char *unit,
                       const double values[2]) {
    const char *const titles[] = {out->compared ? "Trace 1" : "Value", "Trace 2", "Difference"};
    tl_sheet_add_row(sheet);
    tl_sheet_put(sheet, "Metric", tl_string_cell(name));
    for (size_t i = 0; i < (out->compared ? TL_COUNT_OF(titles) : 1); i++) {
        double value = i < 2 ? values[i] : values[1] - values[0];
        tl_say(out->advice, "%s%.2f%s", i == 2 && value > 0 ? "+" : "", value, unit);
        tl_text text = tl_take_sentence(out->advice);
        tl_sheet_put(sheet, titles[i], isnan(value) ? TL_EMPTY : tl_text_cell(text));
    }
}

static double percent(int64_t part_ns, int64_t whole_ns) {
    return 100 * tl_ratio((double)part_ns, (double)whole_ns);
}

static tl_sheet *metrics(writer *out) {
    tl_advice *advice = out->advice;
    const tl_budget *a = &advice->times;
    const tl_budget *b = &advice->second_times;
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("metrics"));
    add_metric(out, sheet, "Total Time", " ms",
               (double[]){(double)a->total_ns / 1e6, (double)b->total_ns / 1e6});
    add_metric(
        out, sheet, "Compute %", "%",
        (double[]){percent(a->compute_ns, a->total_ns), percent(b->compute_ns, b->total_ns)});
    add_metric(out, sheet, "Idle %", "%",
               (double[]){percent(a->idle_ns, a->total_ns), percent(b->idle_ns, b->total_ns)});
    add_metric(out, sheet, "Exposed Communication %", "%",
               (double[]){percent(a->exposed_comm_ns, a->total_ns),
                          percent(b->exposed_comm_ns, b->total_ns)});
    size_t row = tl_sheet_add_row(sheet);
    tl_sheet_put(sheet, "Metric", tl_string_cell("Top Bottleneck Category"));
    for (uint32_t side = 0; side <= out->compared; side++) {
        const tl_category *top = tl_heaviest_category(advice, side);
        if (!top)
            continue;
        tl_say(advice, "%.*s (%.2f%%)", TL_SPELL(top->name),
               side ? percent(top->second_ns, b->compute_ns)
                    : percent(top->time_ns, a->compute_ns));
        tl_sheet_set(sheet, row, 1 + side, tl_text_cell(tl_take_sentence(advice)));
    }
    return sheet;
}

static void put_summary(writer *out) {
    tl_advice *advice = out->advice;
    const tl_finding *best = advice->findings.count ? advice->findings.items : NULL;
    if (best)
        tl_say(advice, "First: %.*s (%s P1, %s %.2f%% of the total time).",
               TL_SPELL(tl_headline(advice, best)), tl_tier_names[best->tier],
               best->tier == TL_TIER_SYSTEM ? "at most" : "about", best->impact);
    else
        tl_say(advice, "No rule finds anything to fix.");
    put_labelled(out, "## Executive Summary\n\n", tl_take_sentence(advice));
    put_and_free(out, metrics(out));
    if (!out->compared)
        return;
    tl_put_string(out->page,
                  "The findings show only where trace 1 loses. These lines add up to the "
                  "whole difference (trace 2 - trace 1):\n\n");
    put_and_free(out, tl_difference_sheet(advice));
}

static void put_warnings(writer *out, const tl_facts *warnings) {
    tl_put_string(out->page, warnings->count ? "## Warnings\n\n" : "");
    TL_EACH(warning, *warnings) {
        tl_put_warning_sentence(&out->advice->text, warning->tags);
        tl_put_string(out->page, "- ");
        tl_put_markdown(out->page, tl_take_sentence(out->advice));
        tl_put_char(out->page, '\n');
    }
    tl_put_string(out->page, warnings->count ? "\n" : "");
}

static void add_category(const writer *out, tl_sheet *sheet, const tl_category *category) {
    int64_t first_us = llround(tl_microseconds(category->time_ns));
    int64_t second_us = llround(tl_microseconds(category->second_ns));
    tl_sheet_add_row(sheet);
    tl_sheet_put(sheet, "Rank", tl_integer_cell((int64_t)sheet->row_count));
    tl_sheet_put(sheet, "Category", tl_text_cell(category->name));
    tl_sheet_put(sheet, out->compared ? "Trace 1 Time (ms)" : "Time (ms)", tl_time_cell(first_us));
    if (out->compared)
        tl_sheet_put(sheet, "Trace 2 Time (ms)", tl_time_cell(second_us));
    tl_sheet_put(sheet, "% of Compute Time",
                 tl_percent_cell(category->time_ns, out->advice->times.compute_ns));
    tl_sheet_put(sheet, "Ops", tl_integer_cell(category->row_count));
    if (out->compared)
        tl_sheet_put(sheet, "Difference (ms)", tl_time_cell(second_us - first_us));
}

static void put_top_operations(writer *out) {
    const tl_category *categories = out->advice->categories.items;
    tl_indices ranking = tl_rank_categories(out->advice);
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("categories"));
    TL_EACH(id, ranking)
        add_category(out, sheet, &categories[*id]);
    tl_put_string(out->page, "### Top Operations\n\n<!-- impact-begin kind=top_ops -->\n");
    if (ranking.count)
        tl_put_table_head(out->page, sheet);
    for (size_t row = 0; row < ranking.count; row++) {
        tl_score score = categories[ranking.items[row]].score;
        tl_put_table_row(out->page, sheet, row);
        tl_put_string(out->page, " <!-- top-ops-row");
        put_score(out, "low", score.mid > 0 ? score.low : NAN);
        put_score(out, "high", score.mid > 0 ? score.high : NAN);
        tl_put_string(out->page, " -->\n");
    }
    tl_put_string(out->page, IMPACT_END);
    tl_sheet_free(sheet);
    TL_RELEASE(ranking);
}

static void put_heading(writer *out, const char *marks, const tl_finding *finding) {
    size_t icon = finding->tier == TL_TIER_FUSION
                      ? TL_CONFIDENCE_HIGH - finding->confidence
                      : TL_MIN(finding->priority, TL_COUNT_OF(icons)) - 1;
    tl_put_format(out->page, "%s %s P%u: ", marks, icons[icon], finding->priority);
    tl_put_markdown(out->page, finding->title);
    if (finding->library)
        tl_put_format(out->page, " (%s)", finding->library);
    tl_put_string(out->page, "\n\n");
}

static tl_text insight_of(tl_advice *advice, const tl_finding *finding) {
    tl_say(advice, "%.*s %.*s", TL_SPELL(finding->evidence), TL_SPELL(finding->cause));
    if (finding->tier == TL_TIER_SYSTEM)
        tl_say(advice, " Ceiling: %.2f%% of the total time.", finding->impact);
    if (!isnan(finding->cap))
        tl_say(advice,
               " The host caps the gain at %.2f%%: faster GPU work cannot take the total "
               "below the host's own %s.",
               finding->cap, tl_spell_time(advice, advice->host_floor_ns));
    return tl_take_sentence(advice);
}

/* A category may come from a user's tag, and must not end the comment. */
static void put_category(writer *out, tl_text name) {
    tl_put_string(out->page, " category=");
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        tl_put_char(out->page, (char)(tl_is_digit(c) || (c >= 'a' && c <= 'z') ? c : '_'));
    }
}

static void put_card(writer *out, const tl_finding *finding) {
    tl_buffer *page = out->page;
    put_heading(out, "###", finding);
    put_labelled(out, "**Insight**: ", insight_of(out->advice, finding));
    put_labelled(out, "**Action**: ", finding->remedy);
    tl_put_string(page, "<!-- impact-begin kind=p_item");
    if (finding->tier == TL_TIER_COMPUTE)
        put_category(out, finding->rule);
    put_score(out, "low", finding->score.low);
    put_score(out, "mid", finding->score.mid);
    put_score(out, "high", finding->score.high);
    tl_put_string(page, " -->\n**Impact**: ");
    if (finding->tier == TL_TIER_SYSTEM)
        tl_put_string(page, "Not quantifiable from trace data");
    else
        tl_put_format(page, "impact_score: %.2f", finding->score.mid);
    if (finding->tier == TL_TIER_FUSION && !out->compared)
        tl_put_format(page, " (perf-model coverage %u/%zu kernels)", finding->modelled_count,
                      finding->events[0].count);
    tl_put_string(page, "\n" IMPACT_END);
    if (finding->tier == TL_TIER_FUSION)
        tl_put_format(page, "**Confidence**: %s\n\n", tl_confidence_names[finding->confidence]);
    tl_put_format(page, "[Details](#detailed-analysis-%s%u)\n\n", tiers[finding->tier].anchor,
                  finding->priority);
}

static void put_data(writer *out, const tl_finding *finding) {
    tl_put_string(out->page, "**Data:**\n\n");
    if (finding->tier == TL_TIER_SYSTEM)
        tl_put_table(out->page, finding->table);
    if (finding->tier == TL_TIER_COMPUTE)
        put_and_free(out, tl_compute_table(out->advice, finding));
    for (size_t side = 0; finding->tier == TL_TIER_FUSION && side <= out->compared; side++) {
        if (out->compared)
            tl_put_format(out->page, "Trace %zu:\n\n", side + 1);
        put_and_free(out, tl_fusion_table(out->advice, finding, side));
    }
}

static void put_block(writer *out, const tl_finding *finding) {
    tl_buffer *page = out->page;
    tl_put_format(page,
                  "<a id=\"detailed-analysis-%s%u\"></a>\n"
                  "<!-- reasoning-candidate tier=%s rank=%u -->\n",
                  tiers[finding->tier].anchor, finding->priority, tl_tier_names[finding->tier],
                  finding->priority);
    put_heading(out, "####", finding);
    put_labelled(out, "**Identification:** ", finding->evidence);
    tl_put_markdown_command(page, finding->command);
    put_data(out, finding);
    if (finding->tier != TL_TIER_FUSION) {
        put_labelled(out, "**Reasoning for Slowdown:** ", finding->cause);
        put_labelled(out, "**Resolution:** ", finding->remedy);
    }
    tl_score score = finding->score;
    if (finding->tier == TL_TIER_SYSTEM)
        tl_put_format(page,
                      "**Impact estimate:** Not quantifiable from trace data. Ceiling: %.2f%% of "
                      "the total time.\n\n",
                      finding->impact);
    else
        tl_put_format(page,
                      "**Impact estimate:**\n\n"
                      "<!-- impact-begin kind=detail_estimate low=%.2f high=%.2f -->\n"
                      "- Low end impact_score: %.2f\n- High end impact_score: %.2f\n" IMPACT_END,
                      score.low, score.high, score.low, score.high);
}

static void put_tier(writer *out, tl_tier tier, void (*put)(writer *, const tl_finding *)) {
    size_t count = 0;
    TL_EACH(finding, out->advice->findings) {
        if (finding->tier == tier) {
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
    const tl_gpu *gpu = out->advice->report->gpu;
    tl_put_string(out->page, "## Appendix\n\n### Model Architecture\n\n");
    put_item(out, "Model", out->workload.model);
    put_item(out, "Architecture", out->workload.architecture);
    put_item(out, "Scale", out->workload.scale);
    put_item(out, "Precision", out->workload.precision);
    tl_put_string(out->page, "\n### Hardware Reference\n\n");
    put_item(out, "Platform", tl_platform_of(out->advice, out->advice->trace));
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
    writer out = {page, advice, tl_workload_of(advice), advice->report->comparison != NULL};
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
}
