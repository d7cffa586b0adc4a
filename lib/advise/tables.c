#include "advise/tables.h"

#include "advise/chain.h"
#include "advise/words.h"
#include "diff/comparison.h"
#include "model/types.h"
#include "render/frames.h"
#include "select/modules.h"
#include "json/value.h"

enum { LONGEST_KERNEL_NAME = 75, MOST_KERNEL_NAMES = 8, PATH_MODULES = 3 };

/* Takes the advice's `text` as a cell; empty if there is none. */
static tl_cell said(tl_advice *advice) {
    return advice->text.size ? tl_text_cell(tl_take_sentence(advice)) : TL_EMPTY;
}

static void say_kernel(tl_advice *advice, tl_text name) {
    tl_text start = tl_text_characters(name, LONGEST_KERNEL_NAME);
    tl_say(advice, "%.*s%s", TL_SPELL(start), start.size < name.size ? "..." : "");
}

static void say_tensor(tl_advice *advice, tl_json shape, tl_text type) {
    const char *precision = tl_type_precision(type);
    tl_say(advice, "%s(", advice->text.size ? "\n" : "");
    size_t count = 0;
    TL_JSON_EACH(size, shape)
        tl_say(advice, "%s%.*s", count++ ? "," : "", TL_SPELL(tl_json_raw(size)));
    tl_say(advice, ")%s%.*s", type.size ? " " : "",
           TL_SPELL(precision ? tl_text_of(precision) : type));
}

static tl_cell args_cell(tl_advice *advice, const tl_row *row) {
    tl_text tags = tl_node_tags(advice->trace, row->first->host);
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
    return said(advice);
}

static tl_cell path_cell(tl_advice *advice, const tl_row *row, const char *library) {
    tl_cell entry = advice->trace->kind_counts[TL_KIND_FRAME]
                        ? tl_row_cell(&advice->reader, row->instances, tl_get_entry_point, 0)
                        : TL_EMPTY;
    if (entry.kind != TL_CELL_EMPTY && !tl_text_is(tl_cell_text(entry), "Not found"))
        return tl_text_cell(tl_hide_frame_folders(tl_cell_text(entry), &advice->arena));
    tl_indices modules = {0};
    for (uint32_t node = row->first->host;
         (node = tl_report_nearest_module(advice->report, node)) != TL_NONE;)
        TL_PUSH(modules, node);
    for (size_t i = 0; i < TL_MIN(modules.count, PATH_MODULES); i++)
        tl_say(advice, "%s%.*s", i ? " > " : "",
               TL_SPELL(tl_module_class(
                   tl_node_name(advice->trace, modules.items[modules.count - 1 - i]))));
    if (!modules.count && strcmp(library, "Unknown") != 0)
        tl_say(advice, "%s (vendor)", library);
    TL_RELEASE(modules);
    return said(advice);
}

static tl_cell kernels_cell(tl_advice *advice, const tl_row *row) {
    tl_span events = tl_instance_events(advice->instances, row->first);
    tl_map seen = {0};
    TL_EACH(event, events) {
        if (tl_map_set(&seen, tl_node_at(advice->trace, *event)->name, 0) != TL_NONE ||
            seen.count > MOST_KERNEL_NAMES)
            continue;
        tl_say(advice, "%s", seen.count > 1 ? "\n" : "");
        say_kernel(advice, tl_node_name(advice->trace, *event));
    }
    if (seen.count > MOST_KERNEL_NAMES)
        tl_say(advice, "\nand %zu more", seen.count - MOST_KERNEL_NAMES);
    tl_map_free(&seen);
    return said(advice);
}

static tl_cell efficiency_cell(tl_advice *advice, const tl_row *row) {
    const tl_roofline *roofline = tl_instance_roofline(row->first);
    if (!row->quantified || !roofline)
        return TL_EMPTY;
    tl_flops_bytes work = tl_instance_work(row->first);
    double peak = (roofline->compute_bound ? work.flops : work.bytes) / roofline->time_us / 1e6;
    tl_say(advice, "%.2f%% of %g %s", row->efficiency, peak,
           roofline->compute_bound ? "TFLOPS" : "TB/s");
    return said(advice);
}

static tl_cell bound_cell(const tl_row *row) {
    const tl_roofline *roofline = tl_instance_roofline(row->first);
    return tl_string_cell(!roofline                 ? NULL
                          : roofline->compute_bound ? "compute-bound"
                                                    : "memory-bound");
}

static tl_cell milliseconds_cell(double time_ns) {
    return tl_time_cell(isfinite(time_ns) ? llround(time_ns / 1e3) : TL_MISSING);
}

static void put_figures(tl_sheet *sheet, tl_advice *advice, const tl_row *row) {
    tl_flops_bytes work = tl_instance_work(row->first);
    tl_cell intensity = tl_number_cell(tl_ratio(work.flops, work.bytes));
    double time_ns = (double)row->time_ns;
    if (advice->report->comparison) {
        tl_sheet_put(sheet, "Trace 1 Time (ms)", milliseconds_cell(time_ns));
        tl_sheet_put(sheet, "Trace 2 Time (ms)", milliseconds_cell(row->second_ns));
        tl_say(advice, "%zu / %lld", row->instances.count,
               (long long)tl_row_cell(&advice->reader, row->instances, tl_get_comparison,
                                      TL_COMPARISON_SECOND_COUNT)
                   .integer);
        tl_sheet_put(sheet, "Count (T1/T2)", said(advice));
        tl_sheet_put(sheet, "Difference (ms)", milliseconds_cell(row->second_ns - time_ns));
        tl_sheet_put(sheet, "FLOPS/Byte (T1)", intensity);
        tl_sheet_put(sheet, "Bound (T1)", bound_cell(row));
        return;
    }
    tl_sheet_put(sheet, "Time (ms)", milliseconds_cell(time_ns));
    tl_sheet_put(sheet, "%E2E", tl_number_cell(tl_share_of_total(advice, time_ns)));
    tl_sheet_put(sheet, "Count", tl_integer_cell((int64_t)row->instances.count));
    tl_sheet_put(sheet, "FLOPS/Byte", intensity);
    tl_sheet_put(sheet, "Efficiency", efficiency_cell(advice, row));
    tl_sheet_put(sheet, "Bound", bound_cell(row));
}

tl_sheet *tl_compute_table(tl_advice *advice, const tl_finding *finding) {
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("rows"));
    TL_EACH(item, finding->rows) {
        const tl_row *row = &advice->rows.items[*item];
        tl_sheet_add_row(sheet);
        tl_sheet_put(sheet, "Operation", tl_text_cell(tl_row_name(advice, row)));
        tl_sheet_put(sheet, advice->report->comparison ? "Args (T1)" : "Args",
                     args_cell(advice, row));
        tl_sheet_put(sheet, "Kernel Path", path_cell(advice, row, finding->library));
        tl_sheet_put(sheet, "Kernel Name", kernels_cell(advice, row));
        put_figures(sheet, advice, row);
    }
    return sheet;
}

/* The category of the op that owns an event. */
static tl_text type_of(tl_advice *advice, size_t side, uint32_t event) {
    if (!side) {
        const tl_instance *owner = tl_owner_of(advice, event);
        return owner ? tl_report_label(advice->report, owner->category) : TL_ABSENT;
    }
    tl_report *second = &advice->second;
    const tl_instances *instances = tl_report_unified(second);
    TL_EACH(instance, *instances) {
        tl_span events = tl_instance_events(instances, instance);
        TL_EACH(own, events)
            if (*own == event)
                return tl_report_label(second, instance->category);
    }
    return TL_ABSENT;
}

tl_sheet *tl_fusion_table(tl_advice *advice, const tl_finding *finding, size_t side) {
    const tl_trace *trace = side ? advice->report->second : advice->trace;
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("kernels"));
    TL_EACH(event, finding->events[side]) {
        tl_sheet_add_row(sheet);
        say_kernel(advice, tl_node_name(trace, *event));
        tl_sheet_put(sheet, "Kernel", said(advice));
        tl_sheet_put(sheet, "Type", tl_text_cell(type_of(advice, side, *event)));
        tl_sheet_put(sheet, "Duration (us)", tl_time_cell(tl_node_at(trace, *event)->dur_ns));
        if (!advice->report->comparison)
            tl_sheet_put(sheet, "Perf model",
                         tl_string_cell(tl_is_modelled(advice, *event) ? "Yes" : "No"));
    }
    return sheet;
}
