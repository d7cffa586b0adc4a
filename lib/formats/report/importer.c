#include "formats/report/importer.h"

#include "formats/report/known.h"

/* A workbook can say in a few bytes what takes gigabytes to spell out. */
enum {
    EMPTY_CELLS_A_CELL = 100,
    FREE_CELLS = 1 << 22,
    MOST_TEXT_GIB = 4,
    ROW_TEXT_BYTES = 1 << 20
};

void tl_importer_add(tl_importer *importer, uint32_t place, tl_cell cell) {
    if (cell.kind == TL_CELL_EMPTY ||
        (tl_cell_is_text(cell) && !tl_text_trim(tl_cell_text(cell)).size))
        return;
    if (tl_cell_is_text(cell))
        cell.data = tl_arena_copy(&importer->row_text, tl_cell_text(cell)).data;
    TL_PUSH(importer->row, (tl_placed_cell){place, cell});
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
static uint32_t add_column(tl_importer *importer, uint32_t place, tl_cell cell) {
    tl_buffer title = {0};
    put_title(&title, cell);
    tl_respell_title(importer->family, &title);
    size_t known = importer->sheet->columns.count;
    uint32_t column;
    while ((column = tl_sheet_column_for(importer->sheet, tl_buffer_text(&title))) < known)
        tl_put_format(&title, " (%u)", place + 1);
    tl_map_set(&importer->column_of_place, place, column);
    tl_buffer_free(&title);
    return column;
}

static bool row_is_known_header(const tl_importer *importer) {
    TL_EACH(each, importer->row)
        if (tl_has_report_title(tl_cell_text(each->cell)))
            return importer->row.count > 1;
    return false;
}

static unsigned family_of_row(const tl_importer *importer) {
    unsigned family = 0;
    tl_buffer title = {0};
    for (size_t i = 0; i < importer->row.count && !family; i++) {
        title.size = 0;
        put_title(&title, importer->row.items[i].cell);
        family = tl_title_family(tl_buffer_text(&title));
    }
    tl_buffer_free(&title);
    return family;
}

static void take_header(tl_importer *importer) {
    tl_sheet_free(importer->sheet);
    tl_map_free(&importer->column_of_place);
    importer->sheet = tl_sheet_new(TL_TEXT(""));
    importer->lines.count = 0;
    importer->header_known = row_is_known_header(importer);
    importer->family = family_of_row(importer);
    TL_EACH(each, importer->row)
        add_column(importer, each->place, each->cell);
}

static void take_row(tl_importer *importer, uint32_t line) {
    size_t row = tl_sheet_add_row(importer->sheet);
    TL_PUSH(importer->lines, line);
    TL_EACH(each, importer->row) {
        uint32_t column = tl_map_get(&importer->column_of_place, each->place);
        if (column == TL_NONE)
            column = add_column(importer, each->place, tl_string_cell("untitled"));
        tl_sheet_set(importer->sheet, row, column, each->cell);
    }
}

const char *tl_importer_end_row(tl_importer *importer, uint32_t line) {
    if (!importer->row.count)
        return NULL;
    importer->cell_count += importer->row.count;
    size_t rows = importer->lines.count + 1;
    size_t width = importer->row.count + (importer->sheet ? importer->sheet->columns.count : 0);
    if (rows * width > FREE_CELLS + EMPTY_CELLS_A_CELL * importer->cell_count)
        return "over 99% of the sheet's cells are empty, so it is no report; delete the sheet";
    if (!importer->sheet ||
        (!importer->header_known && rows <= TL_HEADER_ROWS && row_is_known_header(importer)))
        take_header(importer);
    else
        take_row(importer, line);
    importer->row.count = 0;
    if (importer->row_text.total > ROW_TEXT_BYTES)
        tl_arena_free(&importer->row_text);
    return importer->sheet->arena.total >> 30 < MOST_TEXT_GIB
               ? NULL
               : "the sheet holds more text than the limit of 4 GiB; delete the sheet";
}

tl_sheet *tl_importer_finish(tl_importer *importer) {
    tl_sheet *sheet = importer->sheet ? importer->sheet : tl_sheet_new(TL_TEXT(""));
    TL_RELEASE(importer->lines);
    tl_map_free(&importer->column_of_place);
    TL_RELEASE(importer->row);
    tl_arena_free(&importer->row_text);
    return sheet;
}
