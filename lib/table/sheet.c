#include "table/sheet.h"

#include "base/sort.h"
#include "stream/escape.h"

const char *const tl_column_type_names[3] = {"text", "number", "flag"};

tl_sheet *tl_sheet_new(tl_text name) {
    tl_sheet *sheet = TL_NEW(tl_sheet, 1);
    sheet->name = tl_arena_copy(&sheet->titles.arena, name);
    return sheet;
}

void tl_sheet_free(tl_sheet *sheet) {
    if (!sheet)
        return;
    TL_EACH(column, sheet->columns)
        TL_RELEASE(column->cells);
    TL_RELEASE(sheet->columns);
    TL_RELEASE(sheet->place_of_title);
    tl_strings_free(&sheet->titles);
    tl_arena_free(&sheet->arena);
    tl_free(sheet);
}

uint32_t tl_sheet_find(const tl_sheet *sheet, const char *title) {
    tl_id id = tl_strings_find(&sheet->titles, tl_text_of(title));
    return id == TL_NONE ? TL_NONE : sheet->place_of_title.items[id];
}

uint32_t tl_sheet_column_for(tl_sheet *sheet, tl_text title) {
    tl_id id = tl_intern(&sheet->titles, title);
    if (id == sheet->place_of_title.count)
        TL_PUSH(sheet->place_of_title, TL_NONE);
    uint32_t *place = &sheet->place_of_title.items[id];
    if (*place == TL_NONE) {
        *place = (uint32_t)sheet->columns.count;
        TL_PUSH(sheet->columns, (tl_sheet_column){.title = tl_string(&sheet->titles, id)});
    }
    return *place;
}

uint32_t tl_sheet_describe(tl_sheet *sheet, tl_text title, tl_meaning meaning) {
    uint32_t column = tl_sheet_column_for(sheet, title);
    sheet->columns.items[column].meaning = meaning;
    sheet->columns.items[column].described = true;
    return column;
}

static void note_place(tl_sheet *sheet, uint32_t column, uint32_t place) {
    tl_id id = tl_strings_find(&sheet->titles, sheet->columns.items[column].title);
    sheet->place_of_title.items[id] = place;
}

void tl_sheet_move_column(tl_sheet *sheet, uint32_t from, uint32_t to) {
    tl_sheet_column moved = sheet->columns.items[from];
    while (from != to) {
        uint32_t next = from < to ? from + 1 : from - 1;
        sheet->columns.items[from] = sheet->columns.items[next];
        note_place(sheet, from, from);
        from = next;
    }
    sheet->columns.items[to] = moved;
    note_place(sheet, to, to);
}

void tl_sheet_remove_column(tl_sheet *sheet, uint32_t column) {
    uint32_t last = (uint32_t)sheet->columns.count - 1;
    tl_sheet_move_column(sheet, column, last);
    note_place(sheet, last, TL_NONE);
    TL_RELEASE(sheet->columns.items[last].cells);
    sheet->columns.count--;
}

size_t tl_sheet_add_row(tl_sheet *sheet) {
    return sheet->row_count++;
}

void tl_sheet_set(tl_sheet *sheet, size_t row, uint32_t column, tl_cell cell) {
    if (tl_cell_is_text(cell))
        cell.data = tl_arena_copy(&sheet->arena, tl_cell_text(cell)).data;
    tl_sheet_set_borrowed(sheet, row, column, cell);
}

void tl_sheet_set_borrowed(tl_sheet *sheet, size_t row, uint32_t column, tl_cell cell) {
    tl_sheet_column *target = &sheet->columns.items[column];
    if (cell.kind == TL_CELL_EMPTY && row >= target->cells.count)
        return;
    TL_RESERVE(target->cells, sheet->expected_rows);
    while (target->cells.count <= row)
        TL_PUSH(target->cells, TL_EMPTY);
    target->cells.items[row] = cell;
}

void tl_sheet_put(tl_sheet *sheet, const char *title, tl_cell cell) {
    tl_sheet_set(sheet, sheet->row_count - 1, tl_sheet_column_for(sheet, tl_text_of(title)), cell);
}

typedef struct {
    const tl_sheet *sheet;
    const tl_sort_key *keys;
    tl_indices columns;
} row_order;

static int by_keys(const void *context, uint32_t a, uint32_t b) {
    const row_order *order = context;
    for (size_t i = 0; i < order->columns.count; i++) {
        tl_cell left = tl_sheet_get(order->sheet, a, order->columns.items[i]);
        tl_cell right = tl_sheet_get(order->sheet, b, order->columns.items[i]);
        int result = tl_cell_compare(left, right);
        bool filled = left.kind != TL_CELL_EMPTY && right.kind != TL_CELL_EMPTY;
        if (result)
            return order->keys[i].descending && filled ? -result : result;
    }
    return 0;
}

void tl_sheet_sort(tl_sheet *sheet, const tl_sort_key *keys) {
    row_order order = {sheet, keys, {0}};
    for (const tl_sort_key *key = keys; key->title; key++)
        TL_PUSH(order.columns, tl_sheet_find(sheet, key->title));
    uint32_t *rows = tl_identity(sheet->row_count);
    tl_sort(rows, sheet->row_count, by_keys, &order);
    tl_sheet_select(sheet, rows, sheet->row_count);
    tl_free(rows);
    TL_RELEASE(order.columns);
}

void tl_sheet_select(tl_sheet *sheet, const uint32_t *rows, size_t count) {
    for (uint32_t column = 0; column < sheet->columns.count; column++) {
        tl_sheet_column *target = &sheet->columns.items[column];
        tl_cell *cells = TL_NEW(tl_cell, count);
        for (size_t row = 0; row < count; row++)
            cells[row] = tl_sheet_get(sheet, rows[row], column);
        tl_free(target->cells.items);
        target->cells.items = cells;
        target->cells.count = target->cells.capacity = count;
    }
    sheet->row_count = sheet->expected_rows = count;
}

void tl_sheet_keep_first(tl_sheet *sheet, int64_t count) {
    if (count >= 0)
        sheet->row_count = TL_MIN(sheet->row_count, (size_t)count);
    TL_EACH(column, sheet->columns)
        column->cells.count = TL_MIN(column->cells.count, sheet->row_count);
}

void tl_sheet_add_shares(tl_sheet *sheet, const char *title) {
    uint32_t column = tl_sheet_find(sheet, title);
    uint32_t share = tl_sheet_describe(sheet, TL_TEXT(TL_SHARE_COLUMN),
                                       (tl_meaning){TL_IS_SHARE, .unit = TL_PERCENT});
    uint32_t running_share =
        tl_sheet_describe(sheet, TL_TEXT(TL_RUNNING_SHARE_COLUMN),
                          (tl_meaning){TL_IS_RUNNING_SHARE, .unit = TL_PERCENT});
    double total = 0;
    for (size_t row = 0; row < sheet->row_count; row++) {
        double value = tl_cell_number(tl_sheet_get(sheet, row, column));
        total += isnan(value) ? 0 : value;
    }
    double so_far = 0;
    for (size_t row = 0; row < sheet->row_count; row++) {
        double value = tl_cell_number(tl_sheet_get(sheet, row, column));
        so_far += isnan(value) ? 0 : value;
        tl_sheet_set(sheet, row, share, tl_number_cell(100 * tl_ratio(value, total)));
        tl_sheet_set(sheet, row, running_share, tl_number_cell(100 * tl_ratio(so_far, total)));
    }
}

tl_column_type tl_sheet_column_type(const tl_sheet *sheet, uint32_t column) {
    bool numbers = false;
    bool flags = false;
    TL_EACH(cell, sheet->columns.items[column].cells) {
        if (tl_cell_is_text(*cell))
            return TL_COLUMN_TEXT;
        numbers |= tl_cell_is_number(*cell);
        flags |= cell->kind == TL_CELL_FLAG;
    }
    return !flags ? TL_COLUMN_NUMBER : numbers ? TL_COLUMN_TEXT : TL_COLUMN_FLAG;
}

bool tl_sheet_write_rows(const tl_sheet *sheet, tl_output *output, tl_error *error) {
    tl_buffer *buffer = &output->buffer;
    for (size_t row = 0; row < sheet->row_count; row++) {
        tl_put_string(buffer, "row\t");
        tl_put_escaped(buffer, sheet->name);
        for (uint32_t column = 0; column < sheet->columns.count; column++) {
            tl_cell cell = tl_sheet_get(sheet, row, column);
            tl_put_char(buffer, '\t');
            if (tl_cell_is_text(cell))
                tl_put_escaped(buffer, tl_cell_text(cell));
            else
                tl_put_cell(buffer, cell);
        }
        tl_put_char(buffer, '\n');
        if (!tl_output_drain(output, error))
            return false;
    }
    return true;
}

bool tl_sheet_write(const tl_sheet *sheet, tl_output *output, tl_error *error) {
    tl_buffer *buffer = &output->buffer;
    tl_put_string(buffer, "#sheet\t");
    tl_put_escaped(buffer, sheet->name);
    TL_EACH(column, sheet->columns) {
        tl_put_char(buffer, '\t');
        tl_put_escaped(buffer, column->title);
    }
    tl_put_string(buffer, "\n#types\tsheet=");
    tl_put_escaped(buffer, sheet->name);
    for (uint32_t column = 0; column < sheet->columns.count; column++) {
        tl_put_char(buffer, '\t');
        tl_put_string(buffer, tl_column_type_names[tl_sheet_column_type(sheet, column)]);
    }
    tl_put_string(buffer, "\n#fields\tsheet=");
    tl_put_escaped(buffer, sheet->name);
    TL_EACH(column, sheet->columns) {
        if (!column->described)
            continue;
        tl_put_char(buffer, '\t');
        tl_put_escaped(buffer, column->title);
        tl_put_char(buffer, '=');
        tl_put_meaning(buffer, column->meaning);
    }
    tl_put_char(buffer, '\n');
    return tl_sheet_write_rows(sheet, output, error);
}
