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

tl_cell tl_get_categories(const tl_at *at) {
    tl_instance_reader *reader = start_text(at);
    tl_map seen = {0};
    tl_indices labels = {0};
    TL_EACH(item, at->group) {
        tl_id category = reader->list->items[*item].category;
        if ((!labels.count || category != TL_LAST(labels)) &&
            tl_map_set(&seen, category, 0) == TL_NONE)
            TL_PUSH(labels, category);
    }
    tl_sort(labels.items, labels.count, by_label, reader->report);
    tl_put_char(&reader->text, '[');
    TL_EACH(label, labels) {
        tl_put_python_comma(&reader->text);
        tl_put_python_string(&reader->text, tl_report_label(reader->report, *label));
    }
    tl_put_char(&reader->text, ']');
    tl_map_free(&seen);
    TL_RELEASE(labels);
    return text_so_far(reader);
}

/* The instances of a row lie far apart, and each leads to its events and those to their nodes. */
static void fetch_ahead(const tl_instance_reader *reader, tl_span rest) {
    const tl_instances *list = reader->list;
    if (rest.count <= TL_FETCH_AHEAD || !list->events.count)
        return;
    const tl_instance *far = &list->items[rest.items[TL_FETCH_AHEAD]];
    const tl_instance *nearer = &list->items[rest.items[TL_FETCH_AHEAD / 2]];
    const tl_instance *near = &list->items[rest.items[TL_FETCH_AHEAD / 4]];
    TL_FETCH(far);
    TL_FETCH(list->events.items + TL_MIN(nearer->first_event, list->events.count - 1));
    if (near->event_count)
        TL_FETCH(tl_node_at(reader->report->trace, list->events.items[near->first_event]));
}

/* Several columns of a row show the same slots. */
static const tl_slots *kernel_slots(tl_instance_reader *reader, tl_span group) {
    if (reader->slots_of == group.items)
        return &reader->slots;
    tl_slots_free(&reader->slots);
    TL_EACH(item, group) {
        fetch_ahead(reader, (tl_span){item, (size_t)(group.items + group.count - item)});
        tl_span events = tl_instance_events(reader->list, &reader->list->items[*item]);
        TL_EACH(event, events)
            tl_slots_add(&reader->slots, *item, *event,
                         tl_node_at(reader->report->trace, *event)->dur_ns, NAN);
    }
    tl_slots_finish(&reader->slots);
    reader->slots_of = group.items;
    return &reader->slots;
}

static tl_cell slots_cell(tl_instance_reader *reader, const tl_slots *slots, bool brief) {
    tl_put_slots(&reader->text, slots, brief);
    return brief && !slots->slots.count ? TL_EMPTY : text_so_far(reader);
}

tl_cell tl_get_overlapping_kernels(const tl_at *at) {
    tl_instance_reader *reader = start_text(at);
    tl_slots slots = {reader->report->trace};
    TL_EACH(item, at->group) {
        tl_overlap overlap = overlap_of(reader, &reader->list->items[*item]);
        TL_EACH(kernel, overlap)
            tl_slots_add(&slots, *item, kernel->event, kernel->dur_ns, kernel->fraction);
    }
    tl_slots_finish(&slots);
    tl_cell cell = slots_cell(reader, &slots, at->argument);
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
    return slots_cell(start_text(at), kernel_slots(at->context, at->group), at->argument);
}

tl_cell tl_get_entry_point(const tl_at *at) {
    tl_instance_reader *reader = start_text(at);
    tl_put_entry_point(
        &reader->text, reader->list, kernel_slots(reader, at->group),
        tl_report_label(reader->report, reader->list->items[at->group.items[0]].name));
    return text_so_far(reader);
}

tl_cell tl_get_call_stack(const tl_at *at) {
    tl_instance_reader *reader = start_text(at);
    tl_put_call_stack(&reader->text, reader->list, kernel_slots(reader, at->group));
    return text_so_far(reader);
}
