#include "diff/comparison.h"
#include "report/fields.h"
#include "report/overlap.h"
#include "report/stack.h"
#include "table/literal.h"

static tl_instance_reader *start_text(const tl_at *at) {
    tl_instance_reader *reader = at->context;
    reader->text.size = 0;
    return reader;
}

static tl_cell text_so_far(const tl_instance_reader *reader) {
    return tl_text_cell(tl_buffer_text(&reader->text));
}

/* What runs beside the events that the instance's op launches itself. If nothing does, a row of the
 * unified sheet takes what runs beside all the events that it owns. */
static tl_overlap overlap_of(tl_instance_reader *reader, const tl_instance *instance) {
    tl_report *report = reader->report;
    if (!report->overlaps)
        report->overlaps = tl_overlaps_find(report->trace, tl_report_timeline_events(report));
    const tl_instance *launcher = tl_report_launcher(report, instance->host);
    tl_overlap overlap = {.fraction = NAN};
    if (launcher) {
        tl_span direct = tl_instance_events(&report->launchers, launcher);
        reader->events.count = 0;
        TL_EACH(event, direct)
            TL_PUSH(reader->events, *event);
        tl_sort(reader->events.items, direct.count, tl_by_uid, report->trace);
        overlap = tl_overlaps_of(report->overlaps, (tl_span){reader->events.items, direct.count},
                                 launcher->time_ns);
    }
    if (overlap.count || reader->list != &report->unified)
        return overlap;
    return tl_overlaps_of(report->overlaps, tl_instance_events(reader->list, instance),
                          instance->time_ns);
}

tl_cell tl_get_overlap(const tl_at *at) {
    return tl_number_cell(overlap_of(at->context, at->item).fraction);
}

tl_cell tl_get_overlapping_names(const tl_at *at) {
    tl_instance_reader *reader = start_text(at);
    tl_overlap overlap = overlap_of(reader, at->item);
    if (!overlap.count)
        return TL_EMPTY;
    tl_put_char(&reader->text, '[');
    TL_EACH(kernel, overlap) {
        tl_put_python_comma(&reader->text);
        tl_put_python_string(&reader->text, tl_node_name(reader->report->trace, kernel->event));
    }
    tl_put_char(&reader->text, ']');
    return text_so_far(reader);
}

static int by_label(const void *report, uint32_t a, uint32_t b) {
    return tl_text_compare(tl_report_label(report, a), tl_report_label(report, b));
}

static tl_groups find_categories(const tl_instance_reader *reader) {
    tl_map seen = {0};
    tl_indices rows = {0};
    tl_indices labels = {0};
    for (size_t item = 0; item < reader->list->count; item++) {
        uint64_t pair = tl_pair(reader->row_of[item], reader->list->items[item].category);
        if (tl_map_get(&seen, pair) != TL_NONE)
            continue;
        tl_map_set(&seen, pair, 0);
        TL_PUSH(rows, reader->row_of[item]);
        TL_PUSH(labels, reader->list->items[item].category);
    }
    tl_groups groups = tl_group_by_number(rows.items, reader->row_count, labels.items, rows.count);
    for (size_t row = 0; row < groups.count; row++)
        tl_sort(groups.items + groups.starts[row], tl_group_span(&groups, row).count, by_label,
                reader->report);
    tl_map_free(&seen);
    TL_RELEASE(rows);
    TL_RELEASE(labels);
    return groups;
}

tl_cell tl_get_categories(const tl_at *at) {
    tl_instance_reader *reader = start_text(at);
    if (!reader->categories.count)
        reader->categories = find_categories(reader);
    tl_span labels = tl_group_span(&reader->categories, at->row);
    tl_put_char(&reader->text, '[');
    TL_EACH(label, labels) {
        tl_put_python_comma(&reader->text);
        tl_put_python_string(&reader->text, tl_report_label(reader->report, *label));
    }
    tl_put_char(&reader->text, ']');
    return text_so_far(reader);
}

static void find_slots(tl_instance_reader *reader) {
    const tl_instances *list = reader->list;
    const tl_trace *trace = reader->report->trace;
    for (uint32_t item = 0; item < list->count; item++) {
        tl_span later =
            tl_instance_events(list, &list->items[TL_MIN(item + TL_FETCH_AHEAD, list->count - 1)]);
        if (later.count)
            TL_FETCH(tl_node_at(trace, *later.items));
        tl_span events = tl_instance_events(list, &list->items[item]);
        TL_EACH(event, events)
            tl_slots_add(&reader->slots, reader->row_of[item], item, *event,
                         tl_node_at(trace, *event)->dur_ns, NAN);
    }
    tl_slots_finish(&reader->slots, reader->row_count);
}

static tl_row_slots kernel_slots(const tl_at *at) {
    tl_instance_reader *reader = at->context;
    if (!reader->slots.by_row.count)
        find_slots(reader);
    return tl_slots_of_row(&reader->slots, at->row);
}

static tl_cell slots_cell(tl_instance_reader *reader, tl_row_slots slots, bool brief) {
    tl_put_slots(&reader->text, slots, brief);
    return brief && !slots.order.count ? TL_EMPTY : text_so_far(reader);
}

tl_cell tl_get_overlapping_kernels(const tl_at *at) {
    tl_instance_reader *reader = start_text(at);
    tl_slots slots = {reader->report->trace};
    TL_EACH(item, at->group) {
        tl_overlap overlap = overlap_of(reader, &reader->list->items[*item]);
        TL_EACH(kernel, overlap)
            tl_slots_add(&slots, 0, *item, kernel->event, kernel->dur_ns, kernel->fraction);
    }
    tl_slots_finish(&slots, 1);
    tl_cell cell = slots_cell(reader, tl_slots_of_row(&slots, 0), at->argument);
    tl_slots_free(&slots);
    return cell;
}

tl_cell tl_get_comparison(const tl_at *at) {
    tl_instance_reader *reader = start_text(at);
    int64_t time_ns = 0;
    reader->events.count = 0;
    TL_EACH(item, at->group) {
        tl_span events = tl_instance_events(reader->list, &reader->list->items[*item]);
        TL_EACH(event, events)
            TL_PUSH(reader->events, *event);
        time_ns = tl_add(time_ns, reader->list->items[*item].time_ns);
    }
    return tl_comparison_cell(reader->report->comparison,
                              (tl_span){reader->events.items, reader->events.count}, time_ns,
                              at->argument);
}

tl_cell tl_get_kernels(const tl_at *at) {
    return slots_cell(start_text(at), kernel_slots(at), at->argument);
}

tl_cell tl_get_entry_point(const tl_at *at) {
    tl_instance_reader *reader = start_text(at);
    tl_put_entry_point(
        &reader->text, reader->list, kernel_slots(at),
        tl_report_label(reader->report, reader->list->items[at->group.items[0]].name));
    return text_so_far(reader);
}

tl_cell tl_get_call_stack(const tl_at *at) {
    tl_instance_reader *reader = start_text(at);
    tl_put_call_stack(&reader->text, reader->list, kernel_slots(at));
    return text_so_far(reader);
}
