#include "advise/forms.h"
#include "advise/tables.h"
#include "advise/words.h"
#include "advise/workload.h"
#include "stream/warning.h"
#include "json/quote.h"

/* Begins an item or a member: a comma unless it is the first. */
static void put_comma(tl_buffer *json, const char *blanks) {
    char last = json->data[json->size - 1];
    tl_put_format(json, "%s%s", last == '{' || last == '[' ? "" : ",", blanks);
}

static void put_key(tl_buffer *json, tl_text key) {
    put_comma(json, "");
    tl_put_json_string(json, key);
    tl_put_char(json, ':');
}

static void put_cell(tl_buffer *json, tl_cell cell) {
    if (tl_cell_is_text(cell))
        tl_put_json_string(json, tl_cell_text(cell));
    else if (tl_cell_is_number(cell))
        tl_put_cell(json, cell);
    else
        tl_put_string(json, cell.kind == TL_CELL_EMPTY ? "null" : cell.integer ? "true" : "false");
}

static void put(tl_buffer *json, const char *key, tl_cell cell) {
    put_key(json, tl_text_of(key));
    put_cell(json, cell);
}

static void open_member(tl_buffer *json, const char *key, char bracket) {
    put_key(json, tl_text_of(key));
    tl_put_char(json, bracket);
}

static void open_item(tl_buffer *json) {
    put_comma(json, "\n");
    tl_put_char(json, '{');
}

/* An array with an object for each row. */
static void put_sheet(tl_buffer *json, const char *key, const tl_sheet *sheet) {
    open_member(json, key, '[');
    for (size_t row = 0; row < sheet->row_count; row++) {
        open_item(json);
        for (uint32_t column = 0; column < sheet->columns.count; column++) {
            put_key(json, sheet->columns.items[column].title);
            put_cell(json, tl_sheet_get(sheet, row, column));
        }
        tl_put_char(json, '}');
    }
    tl_put_char(json, ']');
}

static void put_and_free(tl_buffer *json, const char *key, tl_sheet *sheet) {
    put_sheet(json, key, sheet);
    tl_sheet_free(sheet);
}

static void put_score(tl_buffer *json, tl_score score) {
    put(json, "low", tl_number_cell(score.low));
    put(json, "mid", tl_number_cell(score.mid));
    put(json, "high", tl_number_cell(score.high));
}

static void put_particulars(tl_buffer *json, tl_advice *advice, const tl_finding *finding) {
    if (finding->tier == TL_TIER_COMPUTE) {
        put(json, "category", tl_text_cell(finding->rule));
        put(json, "bound", tl_string_cell(tl_bound_names[finding->bound]));
        put(json, "library", tl_string_cell(finding->library));
        put(json, "band", tl_string_cell(finding->band));
        put(json, "efficiency", tl_number_cell(finding->efficiency));
        put(json, "heuristic", tl_flag_cell(finding->bound == TL_BOUND_UNMODELED));
        put(json, "shares_fusion",
            finding->shared_with ? tl_integer_cell(finding->shared_with) : TL_EMPTY);
        put_and_free(json, "data", tl_compute_table(advice, finding));
    } else if (finding->tier == TL_TIER_FUSION) {
        put(json, "site", tl_text_cell(finding->site));
        put(json, "confidence", tl_string_cell(tl_confidence_names[finding->confidence]));
        put_and_free(json, "data", tl_fusion_table(advice, finding, 0));
        if (advice->report->comparison)
            put_and_free(json, "data_trace2", tl_fusion_table(advice, finding, 1));
    } else {
        put(json, "ceiling", tl_number_cell(finding->impact));
        put_sheet(json, "data", finding->table);
    }
}

static void put_finding(tl_buffer *json, tl_advice *advice, const tl_finding *finding) {
    open_item(json);
    put(json, "rank", tl_integer_cell(finding - advice->findings.items + 1));
    put(json, "tier", tl_string_cell(tl_tier_names[finding->tier]));
    put(json, "priority", tl_integer_cell(finding->priority));
    put(json, "rule", tl_text_cell(finding->rule));
    put(json, "title", tl_text_cell(finding->title));
    put(json, "impact", tl_number_cell(finding->impact));
    put_score(json, finding->score);
    put(json, "host_cap", tl_number_cell(finding->cap));
    put(json, "time_us", tl_time_cell(finding->time_ns));
    put(json, "count", tl_integer_cell(finding->count));
    put(json, "evidence", tl_text_cell(finding->evidence));
    put(json, "cause", tl_text_cell(finding->cause));
    put(json, "remedy", tl_text_cell(finding->remedy));
    put(json, "command", tl_text_cell(finding->command));
    put_particulars(json, advice, finding);
    tl_put_char(json, '}');
}

static void put_trace(tl_buffer *json, tl_advice *advice, const tl_trace *trace, tl_budget times) {
    put(json, "file", tl_text_cell(tl_shared_name(tl_facts_file(&trace->facts, &advice->arena))));
    put(json, "rank", tl_integer_cell(trace->rank));
    put(json, "platform", tl_text_cell(tl_platform_of(advice, trace)));
    put(json, "total_us", tl_time_cell(times.total_ns));
    put(json, "computation_us", tl_time_cell(times.compute_ns));
    put(json, "exposed_comm_us", tl_time_cell(times.exposed_comm_ns));
    put(json, "exposed_memcpy_us", tl_time_cell(times.exposed_copy_ns));
    put(json, "idle_us", tl_time_cell(times.idle_ns));
}

static void put_categories(tl_buffer *json, const tl_advice *advice) {
    tl_indices ranking = tl_rank_categories(advice);
    open_member(json, "categories", '[');
    TL_EACH(id, ranking) {
        const tl_category *category = &advice->categories.items[*id];
        open_item(json);
        put(json, "category", tl_text_cell(category->name));
        put(json, "time_us", tl_time_cell(category->time_ns));
        put(json, "rows", tl_integer_cell(category->row_count));
        put_score(json, category->score.mid > 0 ? category->score : (tl_score){NAN, NAN, NAN});
        tl_put_char(json, '}');
    }
    tl_put_char(json, ']');
    TL_RELEASE(ranking);
}

static void put_warnings(tl_buffer *json, tl_advice *advice, const tl_facts *warnings) {
    open_member(json, "warnings", '[');
    TL_EACH(warning, *warnings) {
        open_item(json);
        put(json, "code", tl_text_cell(tl_tag_text(warning->tags, "code", &advice->arena)));
        tl_put_warning_sentence(&advice->text, warning->tags);
        put(json, "text", tl_text_cell(tl_take_sentence(advice)));
        tl_put_char(json, '}');
    }
    tl_put_char(json, ']');
}

void tl_put_advice_json(tl_buffer *json, tl_advice *advice, const tl_facts *warnings) {
    tl_put_char(json, '{');
    put_trace(json, advice, advice->trace, advice->times);
    put(json, "model", tl_text_cell(tl_workload_of(advice).model));
    put(json, "host_floor_us",
        advice->steps.count ? tl_time_cell(advice->host_floor_ns) : TL_EMPTY);
    if (advice->report->second) {
        open_member(json, "against", '{');
        put_trace(json, advice, advice->report->second, advice->second_times);
        tl_put_char(json, '}');
        put_and_free(json, "difference", tl_difference_sheet(advice));
    }
    open_member(json, "findings", '[');
    TL_EACH(finding, advice->findings)
        put_finding(json, advice, finding);
    tl_put_char(json, ']');
    put_categories(json, advice);
    put_warnings(json, advice, warnings);
    tl_put_string(json, "}\n");
}
