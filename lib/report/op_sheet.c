#include "report/op_sheet.h"

/* Where a group of instances goes. */
typedef struct {
    int64_t time_ns;
    uint32_t first;     /* instance */
    uint32_t plain_row; /* in a twin: the row of the plain sheet that it is part of */
} standing;

typedef struct {
    const tl_op_sheet *layout;
    const tl_instance_reader *reader;
    standing *groups;
} ranking;

static int by_key(const ranking *rank, uint32_t a, uint32_t b) {
    const tl_fields *fields = &rank->reader->fields;
    int field = rank->layout->columns[0].field;
    return tl_cell_compare(fields->of_item(fields->context, a, field),
                           fields->of_item(fields->context, b, field));
}

static int by_standing(const void *context, uint32_t a, uint32_t b) {
    const ranking *rank = context;
    const standing *left = &rank->groups[a];
    const standing *right = &rank->groups[b];
    const tl_instance *instances = rank->reader->list->items;
    int order = TL_COMPARE(left->plain_row, right->plain_row);
    if (!order && rank->layout->backward_first)
        order = TL_COMPARE(instances[right->first].backward, instances[left->first].backward);
    if (!order)
        order = TL_COMPARE(right->time_ns, left->time_ns);
    if (!order && rank->layout->ties_by_key)
        order = by_key(rank, left->first, right->first);
    return order ? order : TL_COMPARE(instances[left->first].uid, instances[right->first].uid);
}

/* Everything that an instance's key cells are made from, overlaps apart. */
typedef struct {
    uintptr_t priced;
    uint32_t name, category, thread, tags, module, event_count, flags, backward;
} likeness;

static likeness likeness_of(tl_report *report, const tl_instance *instance) {
    const tl_node *host = tl_node_at(report->trace, instance->host);
    uint32_t module =
        report->settings->by_module ? tl_report_nearest_module(report, instance->host) : TL_NONE;
    return (likeness){(uintptr_t)instance->priced,
                      instance->name,
                      instance->category,
                      host->thread,
                      host->tags,
                      module == TL_NONE ? TL_NONE : tl_node_at(report->trace, module)->name,
                      instance->event_count,
                      host->flags,
                      instance->backward};
}

/* Keys are long texts and instances mostly repeat, so only one of each likeness is asked for its.
 */
static tl_groups group_by_keys(const tl_column *columns, tl_instance_reader *reader) {
    const tl_instances *list = reader->list;
    if (reader->fields.features & TL_IF_TWIN)
        return tl_group(columns, &reader->fields, NULL, list->count);
    tl_strings seen = {0};
    tl_indices examples = {0};
    uint32_t *example_of = TL_NEW(uint32_t, list->count);
    for (uint32_t item = 0; item < list->count; item++) {
        likeness key = likeness_of(reader->report, &list->items[item]);
        tl_id id = tl_intern(&seen, TL_BYTES_OF(key));
        if (id == examples.count)
            TL_PUSH(examples, item);
        example_of[item] = examples.items[id];
    }
    tl_groups few = tl_group(columns, &reader->fields, examples.items, examples.count);
    uint32_t *numbers = TL_NEW(uint32_t, list->count);
    for (uint32_t group = 0; group < few.count; group++)
        for (size_t i = few.starts[group]; i < few.starts[group + 1]; i++)
            numbers[few.items[i]] = group;
    for (size_t item = 0; item < list->count; item++)
        numbers[item] = numbers[example_of[item]];
    tl_groups groups = tl_group_by_number(numbers, few.count, NULL, list->count);
    tl_groups_free(&few);
    free(numbers);
    free(example_of);
    TL_RELEASE(examples);
    tl_strings_free(&seen);
    return groups;
}

/* The row of each instance. `plain_rows` is NULL, or the same for the plain sheet. */
static uint32_t *assign_rows(const tl_op_sheet *layout, tl_instance_reader *reader,
                             const uint32_t *plain_rows, size_t *row_count) {
    const tl_instances *list = reader->list;
    tl_groups groups = group_by_keys(layout->columns, reader);
    ranking rank = {layout, reader, TL_NEW(standing, groups.count)};
    for (size_t group = 0; group < groups.count; group++) {
        standing *own = &rank.groups[group];
        own->first = groups.items[groups.starts[group]];
        own->plain_row = plain_rows ? plain_rows[own->first] : 0;
        for (size_t i = groups.starts[group]; i < groups.starts[group + 1]; i++)
            own->time_ns = tl_add(own->time_ns, list->items[groups.items[i]].time_ns);
    }
    uint32_t *order = tl_identity(groups.count);
    tl_sort(order, groups.count, by_standing, &rank);
    uint32_t *rows = TL_NEW(uint32_t, list->count);
    for (uint32_t row = 0; row < groups.count; row++)
        for (size_t i = groups.starts[order[row]]; i < groups.starts[order[row] + 1]; i++)
            rows[groups.items[i]] = row;
    *row_count = groups.count;
    free(order);
    free(rank.groups);
    tl_groups_free(&groups);
    return rows;
}

static void set_twin(tl_instance_reader *reader, bool twin) {
    reader->fields.features &= ~(unsigned)(TL_IF_TWIN | TL_IF_NOT_TWIN);
    reader->fields.features |= twin ? TL_IF_TWIN : TL_IF_NOT_TWIN;
}

tl_groups tl_op_sheet_rows(const tl_op_sheet *layout, tl_instance_reader *reader) {
    size_t row_count;
    uint32_t *plain_rows = NULL;
    if (reader->fields.features & TL_IF_TWIN && !layout->keeps_twins_apart) {
        set_twin(reader, false);
        plain_rows = assign_rows(layout, reader, NULL, &row_count);
        set_twin(reader, true);
    }
    uint32_t *rows = assign_rows(layout, reader, plain_rows, &row_count);
    tl_groups groups = tl_group_by_number(rows, row_count, NULL, reader->list->count);
    free(plain_rows);
    free(rows);
    reader->slots_of = NULL;
    return groups;
}

/* As in TraceLens, these twins round their overlap figures, and give one value a deviation of 0. */
static void round_overlaps(tl_sheet *sheet) {
    uint32_t mean = tl_sheet_find(sheet, "overlap_pct_mean");
    for (size_t row = 0; row < sheet->row_count && mean != TL_NONE; row++) {
        if (tl_sheet_get(sheet, row, mean).kind == TL_CELL_EMPTY)
            continue;
        for (uint32_t column = mean; column <= mean + TL_GREATEST - TL_MEAN; column++) {
            double value = tl_cell_number(tl_sheet_get(sheet, row, column));
            tl_sheet_set(sheet, row, column, tl_number_cell(isnan(value) ? 0 : tl_round(value, 2)));
        }
    }
}

tl_sheet *tl_op_sheet_make(const char *name, const tl_op_sheet *layout, tl_instance_reader *reader,
                           int64_t top) {
    set_twin(reader, tl_text_ends(tl_text_of(name), TL_TWIN_SUFFIX));
    tl_sheet *sheet = tl_sheet_new(tl_text_of(name));
    tl_groups rows = tl_op_sheet_rows(layout, reader);
    tl_summarize_groups(sheet, layout->columns, &reader->fields, &rows);
    tl_groups_free(&rows);
    if (!layout->keeps_twins_apart)
        round_overlaps(sheet);
    if (layout->shares_of)
        tl_sheet_add_shares(sheet, layout->shares_of);
    tl_sheet_keep_first(sheet, top);
    return sheet;
}

void tl_report_add_op_sheet(tl_report *report, const char *name, const tl_op_sheet *layout,
                            const tl_instances *list, int64_t top) {
    tl_instance_reader reader;
    tl_instance_reader_open(&reader, report, list);
    tl_report_add(report, tl_op_sheet_make(name, layout, &reader, top));
    tl_instance_reader_close(&reader);
}
