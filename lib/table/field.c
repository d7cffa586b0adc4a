#include "table/field.h"

#include "base/map.h"
#include "table/tally.h"

static const tl_statistic usual_statistics[] = {
    {"mean", TL_MEAN}, {"median", TL_MEDIAN}, {"std", TL_STD},
    {"min", TL_LEAST}, {"max", TL_GREATEST},  {0},
};

/* One column that a field makes. */
typedef struct {
    const tl_field *field;
    uint32_t repeat;
    tl_statistic statistic; /* named by the column's title */
    uint32_t place;
    bool is_filled;
} column;

typedef struct {
    const tl_items *items;
    TL_VECTOR(column) columns;
    tl_buffer name;
    tl_arena titles;
} maker;

static void add_columns(maker *make, const tl_field *field, uint32_t repeat, bool named) {
    const char *title = field->title;
    const char *star = named ? strchr(title, '*') : NULL;
    if (star)
        title = tl_arena_format(&make->titles, "%.*s%s%s", (int)(star - title), title,
                                tl_buffer_string(&make->name), star + 1)
                    .data;
    if (field->how != TL_STATS) {
        TL_PUSH(make->columns, (column){field, repeat, {title, field->how}});
        return;
    }
    const tl_statistic *each = make->items->statistics ? make->items->statistics : usual_statistics;
    for (; each->name; each++) {
        TL_PUSH(make->columns, (column){field, repeat, *each});
        TL_LAST(make->columns).statistic.name =
            tl_arena_format(&make->titles, "%s_%s", title, each->name).data;
    }
}

/* Lists include each other only as the source code has it, so the recursion is shallow. */
// NOLINTNEXTLINE(misc-no-recursion)
static void expand(maker *make, const tl_field *field, uint32_t repeat, bool named) {
    for (; field->title; field++) {
        tl_at at = {make->items->context, .argument = field->read.argument,
                    .repeat = field->names ? 0 : repeat};
        for (bool more = !(field->needs & ~make->items->features); more; at.repeat++) {
            more = field->names != NULL;
            if (more) {
                tl_cell name = field->names(&at);
                if (name.kind == TL_CELL_EMPTY)
                    break;
                make->name.size = 0;
                tl_put_cell(&make->name, name);
            }
            if (field->read.kind == TL_READ_FIELDS)
                expand(make, field->read.fields, at.repeat, named || more);
            else
                add_columns(make, field, at.repeat, named || more);
        }
    }
}

static maker open_maker(const tl_field *fields, const tl_items *items) {
    maker make = {items};
    expand(&make, fields, 0, false);
    return make;
}

static void close_maker(maker *make) {
    TL_RELEASE(make->columns);
    tl_buffer_free(&make->name);
    tl_arena_free(&make->titles);
}

static inline tl_cell read_member(const tl_field *field, const void *member) {
    switch (field->read.kind) {
    case TL_READ_INT64:
        return field->unit >= TL_NS && field->unit <= TL_SECONDS
                   ? tl_time_cell(*(const int64_t *)member)
                   : tl_integer_cell(*(const int64_t *)member);
    case TL_READ_UINT32: return tl_integer_cell(*(const uint32_t *)member);
    case TL_READ_SIZE: return tl_integer_cell((int64_t) * (const size_t *)member);
    case TL_READ_DOUBLE: return tl_number_cell(*(const double *)member);
    case TL_READ_FLAG: return tl_flag_cell(*(const bool *)member);
    case TL_READ_TEXT: return tl_text_cell(*(const tl_text *)member);
    case TL_READ_STRING: return tl_string_cell(*(const char *const *)member);
    case TL_READ_CELL: return *(const tl_cell *)member;
    default: return TL_EMPTY;
    }
}

static inline tl_cell read_item(const maker *make, const column *source, tl_span group,
                                uint32_t row, uint32_t index) {
    const tl_items *items = make->items;
    const tl_read *how = &source->field->read;
    const char *item = items->array ? (const char *)items->array + index * items->item_size : NULL;
    tl_cell cell = how->get ? how->get(&(tl_at){items->context, item, index, group, how->argument,
                                                source->repeat, row})
                   : item   ? read_member(source->field, item + how->argument)
                            : TL_EMPTY;
    return cell.kind == TL_CELL_TIME && source->field->unit == TL_NS ? tl_integer_cell(cell.integer)
                                                                     : cell;
}

static uint32_t index_at(const tl_items *items, size_t place) {
    return items->indices ? items->indices[place] : (uint32_t)place;
}

/* A text that stays where it is need be read only once. */
typedef struct {
    tl_strings strings;
    tl_map by_address;
} text_numbers;

static void put_text_number(tl_buffer *key, text_numbers *texts, tl_text text) {
    tl_id id = tl_map_get(&texts->by_address, (uintptr_t)text.data);
    if (id == TL_NONE || tl_string(&texts->strings, id).size != text.size)
        tl_map_set(&texts->by_address, (uintptr_t)text.data, id = tl_intern(&texts->strings, text));
    tl_put_char(key, TL_CELL_TEXT);
    tl_put(key, TL_BYTES_OF(id));
}

uint32_t *tl_number_items(const tl_field *fields, const tl_items *items, size_t *group_count) {
    maker make = open_maker(fields, items);
    size_t key_count = 0;
    TL_EACH(each, make.columns)
        if (each->field->how == TL_KEY)
            make.columns.items[key_count++] = *each;
    make.columns.count = key_count;
    tl_strings keys = {0};
    tl_buffer key = {0};
    text_numbers texts = {0};
    uint32_t *numbers = TL_NEW(uint32_t, items->count);
    for (size_t i = 0; i < items->count; i++) {
        key.size = 0;
        TL_EACH(each, make.columns) {
            tl_cell cell = read_item(&make, each, (tl_span){0}, 0, index_at(items, i));
            if (items->texts_last && tl_cell_is_text(cell))
                put_text_number(&key, &texts, tl_cell_text(cell));
            else
                tl_put_cell_key(&key, cell);
        }
        numbers[i] = tl_intern(&keys, tl_buffer_text(&key));
    }
    *group_count = tl_strings_count(&keys);
    tl_buffer_free(&key);
    tl_strings_free(&keys);
    tl_strings_free(&texts.strings);
    tl_map_free(&texts.by_address);
    close_maker(&make);
    return numbers;
}

tl_groups tl_group_items(const tl_field *fields, const tl_items *items) {
    size_t count;
    uint32_t *numbers = tl_number_items(fields, items, &count);
    tl_groups groups = tl_group_by_number(numbers, count, items->indices, items->count);
    tl_free(numbers);
    return groups;
}

static bool read_alike(const column *a, const column *b) {
    const tl_read *x = &a->field->read;
    const tl_read *y = &b->field->read;
    return x->kind == y->kind && x->get == y->get && x->argument == y->argument &&
           a->repeat == b->repeat && a->field->unit == b->field->unit;
}

/* `timed` says that a plain number is in microseconds, being a statistic of times. */
static tl_cell in_unit(tl_cell cell, bool timed, tl_unit unit) {
    if (unit != TL_MS && unit != TL_SECONDS)
        return cell;
    if (cell.kind == TL_CELL_TIME)
        return tl_number_cell((double)cell.integer / tl_unit_factor(unit, TL_NS));
    return timed ? tl_number_cell(tl_cell_number(cell) / tl_unit_factor(unit, TL_US)) : cell;
}

/* Whether a column's cells come from the values of all the items of their rows. */
static bool is_tallied(const column *source) {
    tl_aggregate how = source->statistic.how;
    return source->place != TL_NONE &&
           (source->statistic.finish ||
            (source->field->read.kind != TL_READ_ROW && how >= TL_SUM && how <= TL_GREATEST));
}

static void fill_column(tl_sheet *sheet, size_t first_row, column *target, tl_tallies *tallies) {
    for (uint32_t group = 0; group < tallies->groups->count; group++) {
        if (!tl_group_span(tallies->groups, group).count)
            continue;
        tl_doubles values = tl_tallied_values(tallies, group);
        tl_cell cell = target->statistic.finish
                           ? target->statistic.finish(&values)
                           : in_unit(tl_tallied(tallies, group, target->statistic.how),
                                     tl_tally_is_timed(tallies, group), target->field->unit);
        tl_sheet_set(sheet, first_row++, target->place, cell);
    }
    target->is_filled = true;
}

/* Fills all the columns that show the same values as `source`. */
static void fill_alike(maker *make, tl_sheet *sheet, const column *source, const tl_groups *groups,
                       tl_group_members members) {
    const tl_items *items = make->items;
    bool keeps_values = false;
    TL_EACH(each, make->columns)
        keeps_values |= is_tallied(each) && read_alike(each, source) &&
                        (each->statistic.finish || tl_needs_values(each->statistic.how));
    tl_tallies tallies = tl_tallies_new(groups, keeps_values);
    for (size_t i = 0; i < members.count; i++) {
        if (items->array && i + TL_FETCH_AHEAD < members.count)
            __builtin_prefetch((const char *)items->array +
                               members.items[i + TL_FETCH_AHEAD].item * items->item_size);
        tl_group_member member = members.items[i];
        tl_tally_add(&tallies, member.group,
                     read_item(make, source, tl_group_span(groups, member.group), member.group,
                               member.item));
    }
    /* Finding a median puts the values out of order. */
    for (int medians = 0; medians < 2; medians++)
        TL_EACH(each, make->columns)
            if (is_tallied(each) && read_alike(each, source) &&
                (each->statistic.how == TL_MEDIAN) == medians)
                fill_column(sheet, sheet->row_count, each, &tallies);
    tl_tallies_free(&tallies);
}

/* For the rows that are about to be added. */
static void fill_statistics(maker *make, tl_sheet *sheet, const tl_groups *groups) {
    tl_group_members members = {0};
    TL_EACH(each, make->columns) {
        if (each->is_filled || !is_tallied(each))
            continue;
        members = members.items ? members : tl_interleave_groups(groups);
        fill_alike(make, sheet, each, groups, members);
    }
    TL_RELEASE(members);
}

static tl_cell read_row(maker *make, const column *source, tl_span group, uint32_t row) {
    tl_aggregate how = source->statistic.how;
    if (how == TL_COUNT && source->field->read.kind == TL_READ_NOTHING)
        return tl_integer_cell((int64_t)group.count);
    tl_cell cell = TL_EMPTY;
    size_t tries = how == TL_FIRST && source->field->read.kind != TL_READ_ROW ? group.count : 1;
    for (size_t i = 0; i < tries && cell.kind == TL_CELL_EMPTY; i++)
        cell = read_item(make, source, group, row, group.items[i]);
    return in_unit(cell, false, source->field->unit);
}

static uint32_t describe(tl_sheet *sheet, const column *source) {
    return tl_sheet_describe(
        sheet, tl_text_of(source->statistic.name),
        (tl_meaning){source->field->role, source->statistic.how, source->field->unit});
}

/* Without groups, each item is a row. */
void tl_add_group_rows(tl_sheet *sheet, const tl_field *fields, const tl_items *items,
                       const tl_groups *groups) {
    maker make = open_maker(fields, items);
    TL_EACH(each, make.columns)
        each->place = each->statistic.name[0] ? describe(sheet, each) : TL_NONE;
    size_t count = groups ? groups->count : items->count;
    sheet->expected_rows = sheet->row_count + count;
    if (groups)
        fill_statistics(&make, sheet, groups);
    for (size_t i = 0; i < count; i++) {
        uint32_t index = groups ? 0 : index_at(items, i);
        tl_span group = groups ? tl_group_span(groups, i) : (tl_span){&index, 1};
        if (!group.count)
            continue;
        size_t row = tl_sheet_add_row(sheet);
        TL_EACH(each, make.columns)
            if (each->place != TL_NONE && !each->is_filled)
                (items->texts_last ? tl_sheet_set_borrowed : tl_sheet_set)(
                    sheet, row, each->place, read_row(&make, each, group, (uint32_t)i));
    }
    close_maker(&make);
}

void tl_add_item_rows(tl_sheet *sheet, const tl_field *fields, const tl_items *items) {
    tl_add_group_rows(sheet, fields, items, NULL);
}

void tl_describe_columns(tl_sheet *sheet, const tl_field *fields) {
    const tl_items items = {.features = ~0U};
    maker make = open_maker(fields, &items);
    TL_EACH(each, make.columns)
        if (tl_sheet_find(sheet, each->statistic.name) != TL_NONE)
            describe(sheet, each);
    close_maker(&make);
}

tl_sheet *tl_finish_sheet(const tl_sheet_def *def, tl_sheet *sheet) {
    if (def->order)
        tl_sheet_sort(sheet, (const tl_sort_key[]){{def->order, true}, {0}});
    if (def->shares_of)
        tl_sheet_add_shares(sheet, def->shares_of);
    return sheet;
}

tl_sheet *tl_empty_sheet(const tl_sheet_def *def) {
    tl_sheet *sheet = tl_sheet_new(tl_text_of(def->name));
    tl_add_item_rows(sheet, def->fields, &(tl_items){0});
    return sheet;
}

tl_sheet *tl_list_sheet(const tl_sheet_def *def, const tl_items *items) {
    tl_sheet *sheet = tl_sheet_new(tl_text_of(def->name));
    tl_add_item_rows(sheet, def->fields, items);
    return tl_finish_sheet(def, sheet);
}

tl_sheet *tl_group_sheet(const tl_sheet_def *def, const tl_items *items) {
    tl_sheet *sheet = tl_sheet_new(tl_text_of(def->name));
    tl_groups groups = tl_group_items(def->fields, items);
    tl_add_group_rows(sheet, def->fields, items, &groups);
    tl_groups_free(&groups);
    return tl_finish_sheet(def, sheet);
}
