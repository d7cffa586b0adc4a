#include "table/summary.h"

#include "base/statistics.h"

static const char *const statistic_suffixes[] = {
    [TL_MEAN] = "_mean", [TL_MEDIAN] = "_median", [TL_STD] = "_std",
    [TL_LEAST] = "_min", [TL_GREATEST] = "_max",
};

static bool applies(const tl_column *column, const tl_fields *fields) {
    return (column->needs & fields->features) == column->needs;
}

tl_groups tl_group(const tl_column *columns, const tl_fields *fields, const uint32_t *items,
                   size_t count) {
    TL_VECTOR(int) key_fields = {0};
    for (const tl_column *column = columns; column->title; column++)
        if (column->how == TL_KEY && applies(column, fields))
            TL_PUSH(key_fields, column->field);
    tl_strings keys = {0};
    tl_buffer key = {0};
    uint32_t *numbers = TL_NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        key.size = 0;
        TL_EACH(field, key_fields)
            tl_put_cell_key(
                &key, fields->of_item(fields->context, items ? items[i] : (uint32_t)i, *field));
        numbers[i] = tl_intern(&keys, tl_buffer_text(&key));
    }
    tl_groups groups = tl_group_by_number(numbers, tl_strings_count(&keys), items, count);
    free(numbers);
    tl_buffer_free(&key);
    tl_strings_free(&keys);
    TL_RELEASE(key_fields);
    return groups;
}

/* The statistics of one field over one group. */
typedef struct {
    int field;
    tl_cell results[TL_GREATEST + 1];
} described;

typedef struct {
    const tl_fields *fields;
    const uint32_t *items;
    size_t count;
    TL_VECTOR(described) known;
    tl_doubles values;
} group_reader;

static described describe(group_reader *group, int field) {
    described result = {.field = field};
    tl_cell *cells = result.results;
    /* Exact while every value is an integer, or every value a time. */
    tl_cell sum = tl_integer_cell(0);
    group->values.count = 0;
    for (size_t i = 0; i < group->count; i++) {
        tl_cell cell = group->fields->of_item(group->fields->context, group->items[i], field);
        if (!tl_cell_is_number(cell))
            continue;
        if (!group->values.count)
            sum = cells[TL_LEAST] = cells[TL_GREATEST] = cell;
        else if (sum.kind == cell.kind && cell.kind != TL_CELL_NUMBER)
            sum.integer = tl_add(sum.integer, cell.integer);
        else
            sum = tl_number_cell(tl_cell_number(sum) + tl_cell_number(cell));
        if (tl_cell_compare(cell, cells[TL_LEAST]) < 0)
            cells[TL_LEAST] = cell;
        else if (tl_cell_compare(cell, cells[TL_GREATEST]) > 0)
            cells[TL_GREATEST] = cell;
        TL_PUSH(group->values, tl_cell_number(cell));
    }
    size_t count = group->values.count;
    tl_statistics statistics = tl_describe(group->values.items, count);
    double median = tl_median(group->values.items, count);
    bool timed = sum.kind == TL_CELL_TIME;
    cells[TL_SUM] = sum;
    cells[TL_MEAN] =
        tl_number_cell(timed ? (double)sum.integer / ((double)count * 1e3) : statistics.mean);
    /* The median of times is a whole or half nanosecond. */
    cells[TL_MEDIAN] = tl_number_cell(timed ? rint(median * 2e3) / 2e3 : median);
    cells[TL_STD] = tl_number_cell(statistics.deviation);
    return result;
}

static tl_cell aggregate(group_reader *group, tl_aggregate how, int field) {
    const tl_fields *fields = group->fields;
    tl_cell cell = TL_EMPTY;
    switch (how) {
    case TL_KEY: return fields->of_item(fields->context, group->items[0], field);
    case TL_COUNT: return tl_integer_cell((int64_t)group->count);
    case TL_CUSTOM: return fields->of_group(fields->context, group->items, group->count, field);
    case TL_FIRST:
        for (size_t i = 0; i < group->count && cell.kind == TL_CELL_EMPTY; i++)
            cell = fields->of_item(fields->context, group->items[i], field);
        return cell;
    default: break;
    }
    TL_EACH(known, group->known)
        if (known->field == field)
            return known->results[how];
    described fresh = describe(group, field);
    TL_PUSH(group->known, fresh);
    return fresh.results[how];
}

static tl_cell divide(tl_cell cell, double divisor) {
    if (divisor == 0 || !tl_cell_is_number(cell))
        return cell;
    return tl_number_cell(cell.kind == TL_CELL_TIME ? (double)cell.integer / (divisor * 1e3)
                                                    : tl_cell_number(cell) / divisor);
}

/* One column of the sheet; TL_STATS makes five. */
typedef struct {
    const tl_column *column;
    tl_aggregate how;
    uint32_t place;
} target;

void tl_summarize_groups(tl_sheet *sheet, const tl_column *columns, const tl_fields *fields,
                         const tl_groups *groups) {
    TL_VECTOR(target) targets = {0};
    tl_buffer title = {0};
    for (const tl_column *column = columns; column->title; column++) {
        if (!applies(column, fields) || !column->title[0])
            continue;
        bool five = column->how == TL_STATS;
        for (tl_aggregate how = five ? TL_MEAN : column->how;
             how <= (five ? TL_GREATEST : column->how); how++) {
            title.size = 0;
            tl_put_format(&title, "%s%s", column->title, five ? statistic_suffixes[how] : "");
            TL_PUSH(targets,
                    (target){column, how, tl_sheet_column_for(sheet, tl_buffer_text(&title))});
        }
    }
    group_reader group = {.fields = fields};
    for (size_t number = 0; number < groups->count; number++) {
        group.items = groups->items + groups->starts[number];
        group.count = groups->starts[number + 1] - groups->starts[number];
        group.known.count = 0;
        if (!group.count)
            continue;
        size_t row = tl_sheet_add_row(sheet);
        TL_EACH(each, targets) {
            tl_cell cell = aggregate(&group, each->how, each->column->field);
            tl_sheet_set(sheet, row, each->place, divide(cell, each->column->divisor));
        }
    }
    TL_RELEASE(group.known);
    TL_RELEASE(group.values);
    TL_RELEASE(targets);
    tl_buffer_free(&title);
}

tl_sheet *tl_summarize(const char *name, const tl_column *columns, const tl_fields *fields,
                       const uint32_t *items, size_t count) {
    tl_sheet *sheet = tl_sheet_new(tl_text_of(name));
    tl_groups groups = tl_group(columns, fields, items, count);
    tl_summarize_groups(sheet, columns, fields, &groups);
    tl_groups_free(&groups);
    return sheet;
}
