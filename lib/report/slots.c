#include "report/slots.h"

#include "base/sort.h"
#include "report/names.h"
#include "table/groups.h"
#include "table/literal.h"

enum { BRIEF_NAME_CHARACTERS = 64 };

/* How far the latest instance has got along the slots of one name. */
struct tl_slot_cursor {
    uint32_t first, current, instance;
};

void tl_slots_free(tl_slots *slots) {
    TL_RELEASE(slots->slots);
    tl_free(slots->order);
    tl_map_free(&slots->cursor_of_name);
    TL_RELEASE(slots->cursors);
    TL_RELEASE(slots->slot_of_value);
    TL_RELEASE(slots->values);
    slots->order = NULL;
}

void tl_slots_add(tl_slots *slots, uint32_t instance, uint32_t event, int64_t dur_ns,
                  double overlap) {
    tl_id name = tl_node_at(slots->trace, event)->name;
    uint32_t place = tl_map_get(&slots->cursor_of_name, name);
    if (place == TL_NONE) {
        place = (uint32_t)slots->cursors.count;
        tl_map_set(&slots->cursor_of_name, name, place);
        TL_PUSH(slots->cursors, (struct tl_slot_cursor){TL_NONE, TL_NONE, TL_NONE});
    }
    struct tl_slot_cursor *cursor = &slots->cursors.items[place];
    TL_RESERVE(slots->slots, slots->slots.count + 1);
    uint32_t *next = cursor->instance == instance
                         ? &slots->slots.items[cursor->current].next_of_name
                         : &cursor->first;
    if (*next == TL_NONE) {
        *next = (uint32_t)slots->slots.count;
        TL_PUSH(slots->slots, (tl_slot){event, instance, overlap, .next_of_name = TL_NONE});
    }
    cursor->current = *next;
    cursor->instance = instance;
    slots->slots.items[*next].total_ns = tl_add(slots->slots.items[*next].total_ns, dur_ns);
    TL_PUSH(slots->slot_of_value, *next);
    TL_PUSH(slots->values, (double)dur_ns);
}

static int by_total(const void *context, uint32_t a, uint32_t b) {
    const tl_slots *slots = context;
    const tl_slot *left = &slots->slots.items[a];
    const tl_slot *right = &slots->slots.items[b];
    if (left->total_ns != right->total_ns)
        return TL_COMPARE(left->total_ns, right->total_ns);
    return tl_text_compare(tl_node_name(slots->trace, left->event),
                           tl_node_name(slots->trace, right->event));
}

void tl_slots_finish(tl_slots *slots) {
    size_t count = slots->slots.count;
    tl_groups groups =
        tl_group_by_number(slots->slot_of_value.items, count, NULL, slots->values.count);
    tl_doubles values = {0};
    for (size_t slot = 0; slot < count; slot++) {
        values.count = 0;
        for (size_t i = groups.starts[slot]; i < groups.starts[slot + 1]; i++)
            TL_PUSH(values, slots->values.items[groups.items[i]]);
        slots->slots.items[slot].statistics = tl_describe(values.items, values.count);
        slots->slots.items[slot].median_ns = tl_median(values.items, values.count);
    }
    TL_RELEASE(values);
    tl_groups_free(&groups);
    slots->order = tl_identity(count);
    tl_sort(slots->order, count, by_total, slots);
}

void tl_put_detail(tl_buffer *buffer, const char *key, tl_cell value) {
    tl_put_python_key(buffer, tl_text_of(key));
    tl_put_python_cell(buffer, value);
}

static void put_duration(tl_buffer *buffer, const char *key, double time_ns) {
    tl_put_detail(buffer, key, tl_number_cell(time_ns / 1e3));
}

void tl_put_duration_details(tl_buffer *buffer, const tl_statistics *durations_ns, tl_cell total_us,
                             double median_ns) {
    tl_put_detail(buffer, "count", tl_integer_cell((int64_t)durations_ns->count));
    tl_put_detail(buffer, "total_duration_us", total_us);
    put_duration(buffer, "mean_duration_us", durations_ns->mean);
    put_duration(buffer, "median_duration_us", median_ns);
    put_duration(buffer, "std_dev_duration_us", durations_ns->population_deviation);
    put_duration(buffer, "min_duration_us", durations_ns->min);
    put_duration(buffer, "max_duration_us", durations_ns->max);
}

static void put_slot(tl_buffer *buffer, const tl_trace *trace, const tl_slot *slot, bool brief,
                     tl_buffer *scratch) {
    tl_text name = tl_node_name(trace, slot->event);
    if (brief)
        name = tl_abridged(name, BRIEF_NAME_CHARACTERS, BRIEF_NAME_CHARACTERS, "...", scratch);
    tl_put_python_comma(buffer);
    tl_put_char(buffer, '{');
    tl_put_detail(buffer, "name", tl_text_cell(name));
    tl_put_detail(buffer, "stream",
                  tl_cell_from_json(tl_tag_find(tl_node_tags(trace, slot->event), "stream"),
                                    TL_AS_LISTS, scratch));
    if (!isnan(slot->overlap))
        tl_put_detail(buffer, "overlap_pct", tl_number_cell(slot->overlap));
    const tl_statistics *statistics = &slot->statistics;
    if (brief)
        tl_put_detail(buffer, "mean_duration_us",
                      tl_number_cell(rint(statistics->mean / 10) / 100));
    else
        tl_put_duration_details(buffer, statistics, tl_time_cell(slot->total_ns), slot->median_ns);
    tl_put_char(buffer, '}');
}

static void put_smallest(tl_buffer *buffer, const tl_slots *slots, size_t count) {
    size_t events = 0;
    int64_t total_ns = 0;
    for (size_t i = 0; i < count; i++) {
        events += slots->slots.items[slots->order[i]].statistics.count;
        total_ns = tl_add(total_ns, slots->slots.items[slots->order[i]].total_ns);
    }
    tl_put_format(buffer, "{'name': '(%zu smaller kernels)', 'count': %zu", count, events);
    tl_put_detail(buffer, "total_duration_us", tl_time_cell(total_ns));
    tl_put_char(buffer, '}');
}

void tl_put_slots(tl_buffer *buffer, const tl_slots *slots, bool brief) {
    size_t count = slots->slots.count;
    size_t unlisted = count > TL_MOST_SLOTS ? count - TL_MOST_SLOTS : 0;
    tl_buffer scratch = {0};
    tl_put_char(buffer, '[');
    if (unlisted)
        put_smallest(buffer, slots, unlisted);
    for (size_t i = unlisted; i < count; i++)
        put_slot(buffer, slots->trace, &slots->slots.items[slots->order[i]], brief, &scratch);
    tl_put_char(buffer, ']');
    tl_buffer_free(&scratch);
}
