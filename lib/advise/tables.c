#include "advise/tables.h"

#include "advise/words.h"
#include "model/types.h"
#include "json/value.h"

enum { MOST_ROWS = 20 };

static void say_tensor(tl_advice *advice, tl_json shape, tl_text type) {
    const char *precision = tl_type_precision(type);
    tl_say(advice, "%s(", advice->text.size ? "\n" : "");
    size_t count = 0;
    TL_JSON_EACH(size, shape)
        tl_say(advice, "%s%.*s", count++ ? "," : "", TL_SPELL(tl_json_raw(size)));
    tl_say(advice, ")%s%.*s", type.size ? " " : "",
           TL_SPELL(precision ? tl_text_of(precision) : type));
}

static tl_cell args_cell(tl_advice *advice, const tl_call_row *row) {
    if (!row->instance)
        return TL_EMPTY;
    tl_text tags = tl_node_tags(advice->seen.trace, row->instance->host);
    tl_json_document shapes = {0};
    tl_json_document types = {0};
    tl_json dims = tl_json_parse(&shapes, tl_tag_find(tags, "dims"));
    tl_json type = tl_json_first(tl_json_parse(&types, tl_tag_find(tags, "types")));
    TL_JSON_EACH(shape, dims) {
        if (tl_json_type_of(tl_json_first(shape)) == TL_JSON_ARRAY) {
            TL_JSON_EACH(member, shape)
                say_tensor(advice, member, TL_ABSENT);
        } else if (tl_json_size(shape)) {
            say_tensor(advice, shape, tl_json_text(type, &advice->arena));
        }
        type = type.document ? tl_json_next(type) : type;
    }
    tl_json_free(&shapes);
    tl_json_free(&types);
    return advice->text.size ? tl_string_cell(tl_take_sentence(advice)) : TL_EMPTY;
}

static tl_cell kernel_cell(tl_advice *advice, uint32_t event) {
    return tl_string_cell(tl_spell_name(advice, tl_event_name(&advice->seen, event)));
}

static tl_cell efficiency_cell(tl_advice *advice, const tl_call_row *row) {
    if (isnan(row->roofline.time_us))
        return TL_EMPTY;
    tl_flops_bytes work = tl_instance_work(row->instance);
    bool computes = row->roofline.compute_bound;
    return tl_string_cell(
        tl_phrase(advice, "%.2f%% of %g %s", tl_row_efficiency(row),
                  (computes ? work.flops : work.bytes) / row->roofline.time_us / 1e6,
                  computes ? "TFLOPS" : "TB/s"));
}

static void put_times(tl_sheet *sheet, const tl_evidence *seen, int64_t time_ns, int64_t count) {
    tl_sheet_put(sheet, "Time (ms)", tl_time_cell(time_ns / seen->step_count / 1000));
    tl_sheet_put(sheet, "%E2E", tl_number_cell(tl_step_percent(seen, (double)time_ns)));
    tl_sheet_put(sheet, "Count",
                 tl_integer_cell((count + seen->step_count - 1) / seen->step_count));
}

static void add_row(tl_sheet *sheet, tl_advice *advice, const tl_call_row *row, int64_t time_ns) {
    const tl_evidence *seen = &advice->seen;
    tl_flops_bytes work =
        row->instance ? tl_instance_work(row->instance) : (tl_flops_bytes){NAN, NAN};
    tl_sheet_add_row(sheet);
    tl_sheet_put(sheet, "Operation", tl_string_cell(tl_spell_row(advice, row)));
    tl_sheet_put(sheet, "Args", args_cell(advice, row));
    tl_sheet_put(sheet, "Kernel Path",
                 tl_text_cell(tl_event_label(seen, TL_LABEL_MODULE, row->event)));
    tl_sheet_put(sheet, "Kernel Name", kernel_cell(advice, row->event));
    put_times(sheet, seen, time_ns, row->calls);
    tl_sheet_put(sheet, "FLOPS/Byte", tl_number_cell(tl_ratio(work.flops, work.bytes)));
    tl_sheet_put(sheet, "Efficiency", efficiency_cell(advice, row));
    tl_sheet_put(sheet, "Bound",
                 tl_string_cell(isnan(row->roofline.time_us)  ? NULL
                                : row->roofline.compute_bound ? "compute-bound"
                                                              : "memory-bound"));
}

static int by_time(const void *context, uint32_t a, uint32_t b) {
    const int64_t *times_ns = context;
    return TL_COMPARE(times_ns[b], times_ns[a]);
}

static void add_rows(tl_sheet *sheet, tl_advice *advice, const tl_finding *finding) {
    const tl_evidence *seen = &advice->seen;
    int64_t *times_ns = TL_NEW(int64_t, seen->rows.count);
    uint32_t *order = tl_identity(seen->rows.count);
    TL_EACH(saving, finding->savings)
        times_ns[seen->row_of[saving->event]] =
            tl_add(times_ns[seen->row_of[saving->event]], tl_own_ns(seen, saving->event));
    tl_sort(order, seen->rows.count, by_time, times_ns);
    for (size_t i = 0; i < TL_MIN(seen->rows.count, MOST_ROWS) && times_ns[order[i]]; i++)
        add_row(sheet, advice, &seen->rows.items[order[i]], times_ns[order[i]]);
    tl_free(order);
    tl_free(times_ns);
}

tl_sheet *tl_finding_table(tl_advice *advice, const tl_finding *finding) {
    const tl_evidence *seen = &advice->seen;
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("data"));
    for (size_t i = 0; i < TL_MIN(finding->run_length, MOST_ROWS); i++) {
        uint32_t event = finding->savings.items[i].event;
        tl_sheet_add_row(sheet);
        tl_sheet_put(sheet, "Kernel", kernel_cell(advice, event));
        tl_sheet_put(sheet, "Type", tl_text_cell(tl_kind_text(seen, tl_event_kind(seen, event))));
        tl_sheet_put(sheet, "Duration (us)", tl_time_cell(tl_own_ns(seen, event)));
        tl_sheet_put(sheet, "Perf model",
                     tl_string_cell(tl_event_row(seen, event)->instance ? "Yes" : "No"));
    }
    if (!sheet->row_count)
        add_rows(sheet, advice, finding);
    if (!sheet->row_count) {
        tl_sheet_add_row(sheet);
        tl_sheet_put(sheet, "Subject",
                     tl_string_cell(finding->subject ? finding->subject : finding->rule->name));
        put_times(sheet, seen, finding->time_ns, finding->count);
    }
    return sheet;
}

static int by_total(const void *a, const void *b) {
    const tl_kind_total *left = a;
    const tl_kind_total *right = b;
    int order = TL_COMPARE(right->time_ns, left->time_ns);
    return order ? order : tl_text_compare(left->name, right->name);
}

tl_kind_totals tl_kind_totals_of(const tl_advice *advice) {
    const tl_evidence *seen = &advice->seen;
    tl_kind_totals totals = {0};
    int64_t *row_counts = TL_NEW(int64_t, seen->kind_count);
    TL_EACH(row, seen->rows)
        row_counts[tl_event_kind(seen, row->event)]++;
    for (tl_id kind = 0; kind < seen->kind_count; kind++) {
        tl_kind_total total = {tl_kind_text(seen, kind),
                               llround(seen->wall_ns[kind] / (double)seen->step_count),
                               row_counts[kind], NAN};
        if (!total.time_ns || kind == TL_WORK_COMMUNICATION || kind == TL_WORK_COPY)
            continue;
        TL_EACH(finding, advice->findings)
            if (finding->rule->tier == TL_TIER_COMPUTE && finding->subject &&
                tl_text_is(total.name, finding->subject))
                total.impact = finding->impact;
        TL_PUSH(totals, total);
    }
    if (totals.count)
        qsort(totals.items, totals.count, sizeof *totals.items, by_total);
    tl_free(row_counts);
    return totals;
}
