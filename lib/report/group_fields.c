#include "diff/comparison.h"
#include "report/fields.h"
#include "report/overlap.h"
#include "report/stack.h"
#include "table/literal.h"

static tl_cell text_so_far(const tl_instance_reader *reader) {
    return tl_text_cell(tl_buffer_text(&reader->text));
}

/* An instance has the overlaps of its host as a launcher. Only one of the unified sheet may have
 * those of the events it owns instead. */
static tl_company company_of(tl_instance_reader *reader, const tl_instance *instance) {
    tl_report *report = reader->report;
    if (!report->overlaps)
        report->overlaps = tl_overlaps_find(report->trace, tl_report_timeline_events(report));
    const tl_instance *launcher = tl_report_launcher(report, instance->host);
    tl_company company = {.fraction = NAN};
    if (launcher) {
        tl_span direct = tl_instance_events(&report->launchers, launcher);
        reader->events.count = 0;
        TL_EACH(event, direct)
            TL_PUSH(reader->events, *event);
        tl_sort(reader->events.items, direct.count, tl_by_uid, report->trace);
        company = tl_overlaps_of(report->overlaps, (tl_span){reader->events.items, direct.count},
                                 launcher->time_ns);
    }
    if (company.count || reader->list != &report->unified)
        return company;
    return tl_overlaps_of(report->overlaps, tl_instance_events(reader->list, instance),
                          instance->time_ns);
}

tl_cell tl_instance_overlap_field(tl_instance_reader *reader, const tl_instance *instance,
                                  int field) {
    tl_company company = company_of(reader, instance);
    if (field == TL_OF_OVERLAP || !company.count)
        return tl_number_cell(company.fraction);
    reader->text.size = 0;
    tl_put_char(&reader->text, '[');
    TL_EACH(companion, company) {
        tl_put_python_comma(&reader->text);
        tl_put_python_string(&reader->text, tl_node_name(reader->report->trace, companion->event));
    }
    tl_put_char(&reader->text, ']');
    return text_so_far(reader);
}

static int by_label(const void *report, uint32_t a, uint32_t b) {
    return tl_text_compare(tl_report_label(report, a), tl_report_label(report, b));
}

static tl_cell categories(tl_instance_reader *reader, tl_span group) {
    tl_map seen = {0};
    tl_indices labels = {0};
    TL_EACH(item, group)
        if (tl_map_set(&seen, reader->list->items[*item].category, 0) == TL_NONE)
            TL_PUSH(labels, reader->list->items[*item].category);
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

/* Several columns of a row show the same slots. */
static const tl_slots *kernel_slots(tl_instance_reader *reader, tl_span group) {
    if (reader->slots_of == group.items)
        return &reader->slots;
    tl_slots_free(&reader->slots);
    TL_EACH(item, group) {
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

static tl_cell companions(tl_instance_reader *reader, tl_span group, bool brief) {
    tl_slots slots = {reader->report->trace};
    TL_EACH(item, group) {
        tl_company company = company_of(reader, &reader->list->items[*item]);
        TL_EACH(companion, company)
            tl_slots_add(&slots, *item, companion->event, companion->dur_ns, companion->fraction);
    }
    tl_slots_finish(&slots);
    tl_cell cell = slots_cell(reader, &slots, brief);
    tl_slots_free(&slots);
    return cell;
}

static tl_cell comparison(tl_instance_reader *reader, tl_span group, int column) {
    int64_t time_ns = 0;
    reader->events.count = 0;
    TL_EACH(item, group) {
        tl_span events = tl_instance_events(reader->list, &reader->list->items[*item]);
        TL_EACH(event, events)
            TL_PUSH(reader->events, *event);
        time_ns = tl_add(time_ns, reader->list->items[*item].time_ns);
    }
    return tl_comparison_cell(reader->report->comparison,
                              (tl_span){reader->events.items, reader->events.count}, time_ns,
                              column);
}

tl_cell tl_instance_group_field(void *context, const uint32_t *items, size_t count, int field) {
    tl_instance_reader *reader = context;
    tl_span group = {items, count};
    reader->text.size = 0;
    switch (field) {
    case TL_OF_CATEGORIES: return categories(reader, group);
    case TL_OF_KERNELS:
    case TL_OF_BRIEF_KERNELS:
        return slots_cell(reader, kernel_slots(reader, group), field == TL_OF_BRIEF_KERNELS);
    case TL_OF_COMPANIONS:
    case TL_OF_BRIEF_COMPANIONS: return companions(reader, group, field == TL_OF_BRIEF_COMPANIONS);
    case TL_OF_ENTRY_POINT:
        tl_put_entry_point(&reader->text, reader->list, kernel_slots(reader, group),
                           tl_report_label(reader->report, reader->list->items[items[0]].name));
        return text_so_far(reader);
    case TL_OF_CALL_STACK:
        tl_put_call_stack(&reader->text, reader->list, kernel_slots(reader, group));
        return text_so_far(reader);
    default: return comparison(reader, group, field - TL_OF_COMPARISON);
    }
}
