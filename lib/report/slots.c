#include "report/slots.h"

#include "base/sort.h"
#include "report/names.h"
#include "table/literal.h"

enum { BRIEF_NAME_CHARACTERS = 64 };

/* How far the latest instance has got along the slots of one name. */
struct tl_slot_cursor {
    uint32_t first, current, instance;
};

static void end_adding(tl_slots *slots) {
    tl_map_free(&slots->cursor_of_name);
    TL_RELEASE(slots->cursors);
    TL_RELEASE(slots->slot_of_value);
    TL_RELEASE(slots->values);
}

void tl_slots_free(tl_slots *slots) {
    end_adding(slots);
    TL_RELEASE(slots->slots);
    tl_groups_free(&slots->by_row);
}

void tl_slots_add(tl_slots *slots, uint32_t row, uint32_t instance, uint32_t event, int64_t dur_ns,
                  double overlap) {
    uint64_t key = tl_pair(row, tl_node_at(slots->trace, event)->name);
    uint32_t place = tl_map_get(&slots->cursor_of_name, key);
    if (place == TL_NONE) {
        place = (uint32_t)slots->cursors.count;
        tl_map_set(&slots->cursor_of_name, key, place);
        TL_PUSH(slots->cursors, (struct tl_slot_cursor){TL_NONE, TL_NONE, TL_NONE});
    }
    struct tl_slot_cursor *cursor = &slots->cursors.items[place];
    TL_RESERVE(slots->slots, slots->slots.count + 1);
    uint32_t *next = cursor->instance == instance
                         ? &slots->slots.items[cursor->current].next_of_name
                         : &cursor->first;
    if (*next == TL_NONE) {
        *next = (uint32_t)slots->slots.count;
        TL_PUSH(slots->slots, (tl_slot){row, event, instance, overlap, .next_of_name = TL_NONE});
    }
    cursor->current = *next;
    cursor->instance = instance;
    tl_slot *slot = &slots->slots.items[*next];
    slot->total_ns = tl_add(slot->total_ns, dur_ns);
    slot->statistics.count++;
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

static void describe_slots(tl_slots *slots) {
    double *values = tl_resize(NULL, slots->values.count, sizeof *values);
    size_t count = 0;
    TL_EACH(slot, slots->slots) {
        slot->next_value = count;
        count += slot->statistics.count;
    }
    for (size_t i = 0; i < count; i++)
        values[slots->slots.items[slots->slot_of_value.items[i]].next_value++] =
            slots->values.items[i];
    TL_EACH(slot, slots->slots) {
        double *its = values + slot->next_value - slot->statistics.count;
        slot->statistics = tl_describe(its, slot->statistics.count);
        slot->median_ns = tl_median(its, slot->statistics.count);
    }
    tl_free(values);
}

void tl_slots_finish(tl_slots *slots, size_t row_count) {
    describe_slots(slots);
    end_adding(slots);
    uint32_t *rows = TL_NEW(uint32_t, slots->slots.count);
    for (size_t slot = 0; slot < slots->slots.count; slot++)
        rows[slot] = slots->slots.items[slot].row;
    slots->by_row = tl_group_by_number(rows, row_count, NULL, slots->slots.count);
    tl_free(rows);
    for (size_t row = 0; row < row_count; row++)
        tl_sort(slots->by_row.items + slots->by_row.starts[row],
                tl_group_span(&slots->by_row, row).count, by_total, slots);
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

static void put_smallest(tl_buffer *buffer, tl_row_slots slots, size_t count) {
    size_t events = 0;
    int64_t total_ns = 0;
    for (size_t i = 0; i < count; i++) {
        events += slots.all[slots.order.items[i]].statistics.count;
        total_ns = tl_add(total_ns, slots.all[slots.order.items[i]].total_ns);
    }
    tl_put_format(buffer, "{'name': '(%zu smaller kernels)', 'count': %zu", count, events);
    tl_put_detail(buffer, "total_duration_us", tl_time_cell(total_ns));
    tl_put_char(buffer, '}');
}

void tl_put_slots(tl_buffer *buffer, tl_row_slots slots, bool brief) {
    size_t count = slots.order.count;
    size_t unlisted = count > TL_MOST_SLOTS ? count - TL_MOST_SLOTS : 0;
    tl_buffer scratch = {0};
    tl_put_char(buffer, '[');
    if (unlisted)
        put_smallest(buffer, slots, unlisted);
    for (size_t i = unlisted; i < count; i++)
        put_slot(buffer, slots.trace, &slots.all[slots.order.items[i]], brief, &scratch);
    tl_put_char(buffer, ']');
    tl_buffer_free(&scratch);
}
