#include "diff/op_map.h"

#include "base/sort.h"
#include "diff/sheets.h"
#include "json/quote.h"

enum { INDENT = 2 };

static void begin_item(tl_buffer *json, int depth) {
    char last = json->data[json->size - 1];
    tl_put_format(json, "%s\n%*s", last == '{' || last == '[' ? "" : ",", depth * INDENT, "");
}

static void begin_member(tl_buffer *json, int depth, tl_text key, char bracket) {
    begin_item(json, depth);
    tl_put_json_string(json, key);
    tl_put_format(json, ": %c", bracket);
}

static void end_container(tl_buffer *json, int depth, char bracket) {
    tl_put_format(json, "\n%*s%c%s", depth * INDENT, "", bracket, depth ? "" : "\n");
}

static int by_text(const void *strings, uint32_t a, uint32_t b) {
    return tl_text_compare(tl_string(strings, a), tl_string(strings, b));
}

/* The ids in the order of their texts; release with tl_free(). */
static uint32_t *sorted_ids(const tl_strings *strings) {
    uint32_t *ids = tl_identity(tl_strings_count(strings));
    tl_sort(ids, tl_strings_count(strings), by_text, strings);
    return ids;
}

/* A member that lists the distinct values of a column in these rows. */
static void put_distinct(tl_buffer *json, int depth, tl_text key, const tl_sheet *sheet,
                         tl_role role, tl_span rows) {
    uint32_t column = TL_COLUMN(sheet, role, TL_STATS);
    tl_strings values = {0};
    TL_EACH(row, rows)
        tl_intern(&values, tl_cell_text(tl_sheet_get(sheet, *row, column)));
    uint32_t *ids = sorted_ids(&values);
    begin_member(json, depth, key, '[');
    for (size_t i = 0; i < tl_strings_count(&values); i++) {
        begin_item(json, depth + 1);
        tl_put_json_string(json, tl_string(&values, ids[i]));
    }
    end_container(json, depth, ']');
    tl_free(ids);
    tl_strings_free(&values);
}

/* The rows of an op on a side are group `op * TL_SIDES + side`. */
static tl_groups group_rows(const tl_sheet *sheet, tl_strings *ops) {
    uint32_t op_column = TL_COLUMN(sheet, TL_IS_PARENT, TL_STATS);
    uint32_t source = TL_COLUMN(sheet, TL_IS_SOURCE, TL_STATS);
    uint32_t *numbers = TL_NEW(uint32_t, sheet->row_count);
    for (size_t row = 0; row < sheet->row_count; row++)
        numbers[row] =
            tl_intern(ops, tl_cell_text(tl_sheet_get(sheet, row, op_column))) * TL_SIDES +
            (uint32_t)tl_side_of_row(sheet, row, source);
    tl_groups groups =
        tl_group_by_number(numbers, tl_strings_count(ops) * TL_SIDES, NULL, sheet->row_count);
    tl_free(numbers);
    return groups;
}

void tl_put_side_op_map(tl_buffer *json, const tl_sheet *stats, size_t side) {
    tl_strings ops = {0};
    tl_groups groups = group_rows(stats, &ops);
    uint32_t *ids = sorted_ids(&ops);
    tl_put_char(json, '{');
    for (size_t i = 0; i < tl_strings_count(&ops); i++) {
        tl_span rows = tl_group_span(&groups, ids[i] * TL_SIDES + side);
        if (rows.count)
            put_distinct(json, 1, tl_string(&ops, ids[i]), stats, TL_IS_NAME, rows);
    }
    end_container(json, 0, '}');
    tl_free(ids);
    tl_groups_free(&groups);
    tl_strings_free(&ops);
}

void tl_put_op_map(tl_buffer *json, const tl_sheet *summary) {
    tl_strings ops = {0};
    tl_groups groups = group_rows(summary, &ops);
    tl_put_char(json, '{');
    for (tl_id op = 0; op < tl_strings_count(&ops); op++) {
        begin_member(json, 1, tl_string(&ops, op), '{');
        for (size_t side = 0; side < TL_SIDES; side++) {
            tl_span rows = tl_group_span(&groups, op * TL_SIDES + side);
            if (!rows.count)
                continue;
            begin_member(json, 2, tl_text_of(tl_side_names[side]), '{');
            put_distinct(json, 3, TL_TEXT("kernels"), summary, TL_IS_NAME, rows);
            put_distinct(json, 3, TL_TEXT("nn_module_parents"), summary, TL_IS_MODULE, rows);
            end_container(json, 2, '}');
        }
        end_container(json, 1, '}');
    }
    end_container(json, 0, '}');
    tl_groups_free(&groups);
    tl_strings_free(&ops);
}
