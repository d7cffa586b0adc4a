#include "formats/report/table.h"

#include "formats/report/known.h"

/* A workbook can say in a few bytes what takes gigabytes to spell out. */
enum {
    EMPTY_CELLS_A_CELL = 100,
    FREE_CELLS = 1 << 22,
    MOST_TEXT_GIB = 4,
    ROW_TEXT_BYTES = 1 << 20
};

void tl_table_add(tl_table *table, uint32_t place, tl_cell cell) {
    if (cell.kind == TL_CELL_EMPTY ||
        (tl_cell_is_text(cell) && !tl_text_trim(tl_cell_text(cell)).size))
        return;
    if (tl_cell_is_text(cell))
        cell.data = tl_arena_copy(&table->row_text, tl_cell_text(cell)).data;
    TL_PUSH(table->row, (tl_placed_cell){place, cell});
}

/* Mends the µ of a file that was opened in the wrong encoding, retyped in Greek, or capitalised. */
static void put_title(tl_buffer *title, tl_cell cell) {
    static const char *const misspellings[] = {"Âµ", "¬µ", "μ", "Μ"};
    if (!tl_cell_is_text(cell))
        tl_put_cell(title, cell);
    for (tl_text text = tl_text_trim(tl_cell_text(cell)); text.size;) {
        size_t size = 0;
        for (size_t i = 0; i < TL_COUNT_OF(misspellings); i++)
            if (tl_text_starts(text, misspellings[i]))
                size = strlen(misspellings[i]);
        tl_put(title, size ? TL_TEXT("µ") : tl_text_first(text, 1));
        text = tl_text_after(text, TL_MAX(size, 1));
    }
}

/* A title that is taken gets the column's number. */
static uint32_t add_column(tl_table *table, uint32_t place, tl_cell cell) {
    tl_buffer title = {0};
    put_title(&title, cell);
    tl_respell_title(table->family, &title);
    size_t known = table->sheet->columns.count;
    uint32_t column;
    while ((column = tl_sheet_column_for(table->sheet, tl_buffer_text(&title))) < known)
        tl_put_format(&title, " (%u)", place + 1);
    tl_map_set(&table->column_of_place, place, column);
    tl_buffer_free(&title);
    return column;
}

static bool row_is_known_header(const tl_table *table) {
    TL_EACH(each, table->row)
        if (tl_has_report_title(tl_cell_text(each->cell)))
            return table->row.count > 1;
    return false;
}

static const tl_title_family *family_of_row(const tl_table *table) {
    const tl_title_family *family = NULL;
    tl_buffer title = {0};
    for (size_t i = 0; i < table->row.count && !family; i++) {
        title.size = 0;
        put_title(&title, table->row.items[i].cell);
        family = tl_title_family_of(tl_buffer_text(&title));
    }
    tl_buffer_free(&title);
    return family;
}

static void take_header(tl_table *table) {
    tl_sheet_free(table->sheet);
    tl_map_free(&table->column_of_place);
    table->sheet = tl_sheet_new(TL_TEXT(""));
    table->lines.count = 0;
    table->header_known = row_is_known_header(table);
    table->family = family_of_row(table);
    TL_EACH(each, table->row)
        add_column(table, each->place, each->cell);
}

static void take_row(tl_table *table, uint32_t line) {
    size_t row = tl_sheet_add_row(table->sheet);
    TL_PUSH(table->lines, line);
    TL_EACH(each, table->row) {
        uint32_t column = tl_map_get(&table->column_of_place, each->place);
        if (column == TL_NONE)
            column = add_column(table, each->place, tl_string_cell("untitled"));
        tl_sheet_set(table->sheet, row, column, each->cell);
    }
}

const char *tl_table_end_row(tl_table *table, uint32_t line) {
    if (!table->row.count)
        return NULL;
    table->cell_count += table->row.count;
    size_t rows = table->lines.count + 1;
    size_t width = table->row.count + (table->sheet ? table->sheet->columns.count : 0);
    if (rows * width > FREE_CELLS + EMPTY_CELLS_A_CELL * table->cell_count)
        return "over 99% of the sheet's cells are empty, so it is no report; delete the sheet";
    if (!table->sheet ||
        (!table->header_known && rows <= TL_HEADER_ROWS && row_is_known_header(table)))
        take_header(table);
    else
        take_row(table, line);
    table->row.count = 0;
    if (table->row_text.total > ROW_TEXT_BYTES)
        tl_arena_free(&table->row_text);
    return table->sheet->arena.total >> 30 < MOST_TEXT_GIB
               ? NULL
               : "the sheet holds more text than the limit of 4 GiB; delete the sheet";
}

tl_sheet *tl_table_finish(tl_table *table) {
    tl_sheet *sheet = table->sheet ? table->sheet : tl_sheet_new(TL_TEXT(""));
    TL_RELEASE(table->lines);
    tl_map_free(&table->column_of_place);
    TL_RELEASE(table->row);
    tl_arena_free(&table->row_text);
    return sheet;
}
