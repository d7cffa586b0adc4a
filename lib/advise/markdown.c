#include "advise/markdown.h"

#include "render/spell.h"

void tl_put_markdown_command(tl_buffer *page, tl_text command) {
    tl_put_string(page, "    ");
    tl_put_legible(page, command, TL_KEEP_PRINTABLE);
    tl_put_string(page, "\n\n");
}

void tl_put_table_head(tl_buffer *page, const tl_sheet *sheet) {
    TL_EACH(column, sheet->columns)
        tl_put_format(page, "| %.*s ", TL_SPELL(column->title));
    tl_put_string(page, "|\n");
    for (size_t i = 0; i < sheet->columns.count; i++)
        tl_put_string(page, "|---");
    tl_put_string(page, "|\n");
}

void tl_put_table_row(tl_buffer *page, const tl_sheet *sheet, size_t row) {
    for (uint32_t column = 0; column < sheet->columns.count; column++) {
        tl_cell cell = tl_sheet_get(sheet, row, column);
        tl_put_string(page, "| ");
        if (cell.kind == TL_CELL_EMPTY)
            tl_put_string(page, "—");
        else if (tl_cell_is_text(cell))
            tl_put_markdown(page, tl_cell_text(cell));
        else if (cell.kind == TL_CELL_TIME)
            tl_put_time(page, cell.integer);
        else if (cell.kind == TL_CELL_NUMBER)
            tl_put_format(page, "%.2f", cell.number);
        else
            tl_put_cell(page, cell);
        tl_put_char(page, ' ');
    }
    tl_put_char(page, '|');
}

void tl_put_table(tl_buffer *page, const tl_sheet *sheet) {
    tl_put_table_head(page, sheet);
    for (size_t row = 0; row < sheet->row_count; row++) {
        tl_put_table_row(page, sheet, row);
        tl_put_char(page, '\n');
    }
    tl_put_char(page, '\n');
}
