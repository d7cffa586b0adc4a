#include "table/field.h"

#include "base/map.h"
#include "base/statistics.h"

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
    bool has_median; /* some column shows that of the same values */
} column;

/* The statistics of one field over the current row. */
typedef struct {
    const column *of;
    bool timed;
    tl_cell results[TL_GREATEST + 1];
} summary;

typedef struct {
    const tl_items *items;
    TL_VECTOR(column) columns;
    TL_VECTOR(summary) summaries;
    tl_doubles values;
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
    TL_RELEASE(make->summaries);
    TL_RELEASE(make->values);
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
                                uint32_t index) {
    const tl_items *items = make->items;
    const tl_read *how = &source->field->read;
    const char *item = items->array ? (const char *)items->array + index * items->item_size : NULL;
    tl_cell cell =
        how->get
            ? how->get(&(tl_at){items->context, item, index, group, how->argument, source->repeat})
        : item ? read_member(source->field, item + how->argument)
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
            tl_cell cell = read_item(&make, each, (tl_span){0}, index_at(items, i));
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

/* Leaves the row's numbers in `values`, in order, and gives the sum and the extremes. */
static summary gather(maker *make, const column *source, tl_span group) {
    summary result = {source};
    tl_cell *cells = result.results;
    /* Exact while every value is an integer, or every value a time. */
    tl_cell sum = tl_integer_cell(0);
    make->values.count = 0;
    TL_RESERVE(make->values, group.count);
    const tl_items *items = make->items;
    TL_EACH(index, group) {
        if (items->array && index + TL_FETCH_AHEAD < group.items + group.count)
            __builtin_prefetch((const char *)items->array +
                               index[TL_FETCH_AHEAD] * items->item_size);
        tl_cell cell = read_item(make, source, group, *index);
        if (!tl_cell_is_number(cell))
            continue;
        if (!make->values.count)
            sum = cells[TL_LEAST] = cells[TL_GREATEST] = cell;
        else if (sum.kind == cell.kind && cell.kind != TL_CELL_NUMBER)
            sum.integer = tl_add(sum.integer, cell.integer);
        else
            sum = tl_number_cell(tl_cell_number(sum) + tl_cell_number(cell));
        if (tl_compare_numbers(cell, cells[TL_LEAST]) < 0)
            cells[TL_LEAST] = cell;
        else if (tl_compare_numbers(cell, cells[TL_GREATEST]) > 0)
            cells[TL_GREATEST] = cell;
        TL_PUSH(make->values, tl_cell_number(cell));
    }
    cells[TL_SUM] = sum;
    result.timed = sum.kind == TL_CELL_TIME;
    return result;
}

static bool read_alike(const column *a, const column *b) {
    const tl_read *x = &a->field->read;
    const tl_read *y = &b->field->read;
    return x->kind == y->kind && x->get == y->get && x->argument == y->argument &&
           a->repeat == b->repeat && a->field->unit == b->field->unit;
}

static const summary *summarize(maker *make, const column *source, tl_span group) {
    TL_EACH(known, make->summaries)
        if (read_alike(known->of, source))
            return known;
    summary fresh = gather(make, source, group);
    size_t count = make->values.count;
    tl_statistics statistics = tl_describe(make->values.items, count);
    double median = source->has_median ? tl_median(make->values.items, count) : NAN;
    fresh.results[TL_MEAN] =
        tl_number_cell(fresh.timed ? (double)fresh.results[TL_SUM].integer / ((double)count * 1e3)
                                   : statistics.mean);
    /* The median of times is a whole or half nanosecond. */
    fresh.results[TL_MEDIAN] = tl_number_cell(fresh.timed ? rint(median * 2e3) / 2e3 : median);
    fresh.results[TL_STD] = tl_number_cell(statistics.deviation);
    TL_PUSH(make->summaries, fresh);
    return &TL_LAST(make->summaries);
}

/* `timed` says that a plain number is in microseconds, being a statistic of times. */
static tl_cell in_unit(tl_cell cell, bool timed, tl_unit unit) {
    if (unit != TL_MS && unit != TL_SECONDS)
        return cell;
    if (cell.kind == TL_CELL_TIME)
        return tl_number_cell((double)cell.integer / tl_unit_factor(unit, TL_NS));
    return timed ? tl_number_cell(tl_cell_number(cell) / tl_unit_factor(unit, TL_US)) : cell;
}

static tl_cell aggregate(maker *make, const column *source, tl_span group, bool grouped) {
    tl_aggregate how = source->statistic.how;
    tl_unit unit = source->field->unit;
    if (how == TL_COUNT && source->field->read.kind == TL_READ_NOTHING)
        return tl_integer_cell((int64_t)group.count);
    if (source->statistic.finish) {
        gather(make, source, group);
        return source->statistic.finish(&make->values);
    }
    grouped &= source->field->read.kind != TL_READ_ROW;
    if (grouped && how >= TL_SUM && how <= TL_GREATEST) {
        const summary *known = summarize(make, source, group);
        return in_unit(known->results[how], known->timed, unit);
    }
    tl_cell cell = TL_EMPTY;
    size_t tries = grouped && how == TL_FIRST ? group.count : 1;
    for (size_t i = 0; i < tries && cell.kind == TL_CELL_EMPTY; i++)
        cell = read_item(make, source, group, group.items[i]);
    return in_unit(cell, false, unit);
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
    TL_EACH(each, make.columns) {
        each->place = each->statistic.name[0] ? describe(sheet, each) : TL_NONE;
        if (groups && each->statistic.how == TL_MEDIAN)
            TL_EACH(other, make.columns)
                other->has_median |= read_alike(other, each);
    }
    for (size_t i = 0; i < (groups ? groups->count : items->count); i++) {
        uint32_t index = groups ? 0 : index_at(items, i);
        tl_span group = groups ? tl_group_span(groups, i) : (tl_span){&index, 1};
        if (!group.count)
            continue;
        size_t row = tl_sheet_add_row(sheet);
        make.summaries.count = 0;
        TL_EACH(each, make.columns)
            if (each->place != TL_NONE)
                (items->texts_last ? tl_sheet_set_borrowed : tl_sheet_set)(
                    sheet, row, each->place, aggregate(&make, each, group, groups != NULL));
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
