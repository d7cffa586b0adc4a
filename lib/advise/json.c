#include "advise/forms.h"
#include "advise/tables.h"
#include "advise/words.h"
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

/* The three ends of the Agent's range are all the one simulated gain. */
static void put_score(tl_buffer *json, double impact) {
    put(json, "low", tl_number_cell(impact));
    put(json, "mid", tl_number_cell(impact));
    put(json, "high", tl_number_cell(impact));
}

static void put_finding(tl_buffer *json, tl_advice *advice, const tl_finding *finding) {
    const tl_evidence *seen = &advice->seen;
    const tl_call_row *row = finding->row;
    open_item(json);
    put(json, "rank", tl_integer_cell(finding - advice->findings.items + 1));
    put(json, "tier", tl_string_cell(tl_tier_names[finding->rule->tier]));
    put(json, "priority", tl_integer_cell(finding->priority));
    put(json, "rule", tl_string_cell(finding->rule->name));
    put(json, "subject", tl_string_cell(finding->subject));
    put(json, "title", tl_string_cell(finding->title));
    put(json, "impact", tl_number_cell(finding->impact));
    put_score(json, finding->impact);
    put(json, "together", tl_number_cell(finding->together));
    put(json, "time_us", tl_time_cell(finding->time_ns / seen->step_count));
    put(json, "count", tl_number_cell((double)finding->count / (double)seen->step_count));
    put(json, "evidence", tl_string_cell(finding->evidence));
    put(json, "cause", tl_string_cell(finding->cause));
    put(json, "remedy", tl_string_cell(finding->remedy));
    put(json, "command", tl_string_cell(finding->command));
    if (finding->rule->tier == TL_TIER_COMPUTE)
        put(json, "category",
            tl_text_cell(tl_kind_text(seen, tl_event_kind(seen, finding->savings.items[0].event))));
    if (row && !isnan(row->roofline.time_us)) {
        put(json, "bound", tl_string_cell(row->roofline.compute_bound ? "compute" : "memory"));
        put(json, "efficiency", tl_number_cell(tl_row_efficiency(row)));
    }
    put_and_free(json, "data", tl_finding_table(advice, finding));
    tl_put_char(json, '}');
}

static void put_trace(tl_buffer *json, tl_advice *advice, const tl_account *account) {
    const tl_trace *trace = account->trace;
    const tl_gpu_account *gpu = tl_slowest_gpu(account);
    tl_budget times = tl_steady_budget(account, gpu);
    put(json, "file", tl_text_cell(tl_shared_name(tl_facts_file(&trace->facts, &advice->arena))));
    put(json, "rank", tl_integer_cell(trace->rank));
    put(json, "platform", tl_text_cell(tl_platform_of(advice, account != advice->seen.account)));
    put(json, "steady_steps", tl_integer_cell((int64_t)gpu->steady_count));
    put(json, "total_us", tl_time_cell(times.total_ns));
    put(json, "computation_us", tl_time_cell(times.compute_ns));
    put(json, "exposed_comm_us", tl_time_cell(times.exposed_comm_ns));
    put(json, "exposed_memcpy_us", tl_time_cell(times.exposed_copy_ns));
    put(json, "idle_us", account->has_idle ? tl_time_cell(times.idle_ns) : TL_EMPTY);
}

static void put_categories(tl_buffer *json, const tl_advice *advice) {
    tl_kind_totals kinds = tl_kind_totals_of(advice);
    open_member(json, "categories", '[');
    TL_EACH(kind, kinds) {
        open_item(json);
        put(json, "category", tl_text_cell(kind->name));
        put(json, "time_us", tl_time_cell(kind->time_ns));
        put(json, "rows", tl_integer_cell(kind->row_count));
        put_score(json, kind->impact);
        tl_put_char(json, '}');
    }
    tl_put_char(json, ']');
    TL_RELEASE(kinds);
}

static void put_warnings(tl_buffer *json, tl_advice *advice, const tl_facts *warnings) {
    open_member(json, "warnings", '[');
    TL_EACH(warning, *warnings) {
        open_item(json);
        put(json, "code", tl_text_cell(tl_tag_text(warning->tags, "code", &advice->arena)));
        tl_put_warning_sentence(&advice->text, warning->tags);
        put(json, "text", tl_string_cell(tl_take_sentence(advice)));
        tl_put_char(json, '}');
    }
    tl_put_char(json, ']');
}

void tl_put_advice_json(tl_buffer *json, tl_advice *advice, const tl_facts *warnings) {
    tl_put_char(json, '{');
    put_trace(json, advice, advice->seen.account);
    put(json, "model", tl_text_cell(tl_workload_of(advice).model));
    if (advice->differences.count) {
        open_member(json, "against", '{');
        put_trace(json, advice, advice->seen.report->second_account);
        tl_put_char(json, '}');
        put_and_free(json, "difference", tl_difference_def.make(&tl_difference_def, advice));
    }
    open_member(json, "findings", '[');
    TL_EACH(finding, advice->findings)
        put_finding(json, advice, finding);
    tl_put_char(json, ']');
    put_categories(json, advice);
    put_warnings(json, advice, warnings);
    tl_put_string(json, "}\n");
}
