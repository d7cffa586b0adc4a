#include "comm/sheets.h"

#include "base/sort.h"

enum { CELLS_IN_A_BATCH = 1 << 18 };

tl_groups tl_row_for_each(const uint32_t *items, size_t count) {
    tl_groups rows = {tl_identity(count), tl_identity(count + 1), count};
    if (items)
        memcpy(rows.items, items, count * sizeof *items);
    return rows;
}

/* A metric that lib/stream does not work out. A TL_CUSTOM column's field is its place. */
typedef struct {
    const tl_metric *metric;
    int field;
} custom_metric;

typedef struct {
    tl_fields fields;
    TL_VECTOR(custom_metric) customs;
    tl_doubles values;
    tl_columns columns;
    tl_arena titles;
} row_writer;

static tl_cell of_item(void *context, uint32_t item, int field) {
    const row_writer *writer = context;
    return writer->fields.of_item(writer->fields.context, item, field);
}

static tl_cell of_group(void *context, const uint32_t *items, size_t count, int field) {
    row_writer *writer = context;
    custom_metric custom = writer->customs.items[field];
    writer->values.count = 0;
    for (size_t i = 0; i < count; i++) {
        double value = tl_cell_number(of_item(writer, items[i], custom.field));
        if (!isnan(value))
            TL_PUSH(writer->values, value);
    }
    return custom.metric->finish(&writer->values);
}

static void add_metrics(row_writer *writer, const tl_comm_report *report, const tl_column *column) {
    TL_EACH(metric, report->metrics) {
        tl_column added = *column;
        added.title = tl_arena_format(&writer->titles, "%s_%s", column->title, metric->name).data;
        added.how = metric->how;
        if (metric->how == TL_CUSTOM) {
            added.field = (int)writer->customs.count;
            TL_PUSH(writer->customs, (custom_metric){metric, column->field});
        }
        TL_PUSH(writer->columns, added);
    }
}

static void write_batches(tl_comm_report *report, row_writer *writer, tl_sheet *sheet,
                          tl_groups rest) {
    tl_fields fields = {writer, of_item, of_group, writer->fields.features};
    size_t batch_size = CELLS_IN_A_BATCH / writer->columns.count + 1;
    for (bool first = true; (first || rest.count) && !report->error->failed; first = false) {
        tl_groups batch = {rest.items, rest.starts, TL_MIN(rest.count, batch_size)};
        tl_summarize_groups(sheet, writer->columns.items, &fields, &batch);
        if (first) {
            tl_sheet_write(sheet, report->output, report->error);
            tl_sheet_keep_first(sheet, 0);
        } else {
            tl_sheet_flush_rows(sheet, report->output, report->error);
        }
        rest.starts += batch.count;
        rest.count -= batch.count;
    }
}

void tl_write_rows(tl_comm_report *report, const char *name, const tl_column *columns,
                   tl_fields fields, tl_groups rows) {
    row_writer writer = {fields};
    for (const tl_column *column = columns; column->title; column++)
        if (column->how == TL_STATS)
            add_metrics(&writer, report, column);
        else
            TL_PUSH(writer.columns, *column);
    TL_PUSH(writer.columns, (tl_column){0});
    if (report->top >= 0)
        rows.count = TL_MIN(rows.count, (size_t)report->top);
    tl_sheet *sheet = tl_sheet_new(tl_text_of(name));
    write_batches(report, &writer, sheet, rows);
    tl_sheet_free(sheet);
    tl_groups_free(&rows);
    TL_RELEASE(writer.customs);
    TL_RELEASE(writer.values);
    TL_RELEASE(writer.columns);
    tl_arena_free(&writer.titles);
}

void tl_write_summary(tl_comm_report *report, const char *name, const tl_column *columns,
                      tl_fields fields, const uint32_t *items, size_t count, int sort_field) {
    tl_groups rows = tl_group(columns, &fields, items, count);
    tl_groups_sort_by_sum(&rows, &fields, sort_field);
    tl_write_rows(report, name, columns, fields, rows);
}
