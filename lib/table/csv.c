#include "table/csv.h"

#include <csv.h>
#include <unistd.h>

#include "table/legible.h"
#include "table/source.h"

typedef struct {
    tl_output *output;
    tl_buffer field;
    bool guard, terminal;
} writer;

/* A spreadsheet skips a tab or a return before a formula. A column that mixes numbers and words is
 * text throughout, but its -1.5 is no formula. */
static bool looks_like_formula(tl_text text) {
    return text.size && text.data[0] && strchr("=+-@\t\r", text.data[0]) &&
           !tl_cell_is_number(tl_cell_parse(text));
}

static bool needs_quotes(tl_text text) {
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (c == ',' || c == '"' || c == '\n' || c == '\r')
            return true;
    }
    return tl_text_trim(text).size != text.size;
}

static void put_text(writer *csv, tl_text text) {
    tl_buffer *buffer = &csv->output->buffer;
    csv->field.size = 0;
    if (csv->guard && looks_like_formula(text))
        tl_put_char(&csv->field, '\'');
    tl_put_legible(&csv->field, text, csv->terminal ? TL_KEEP_PRINTABLE : TL_KEEP_VALID);
    text = tl_buffer_text(&csv->field);
    if (!needs_quotes(text)) {
        tl_put(buffer, text);
        return;
    }
    size_t room = 2 * text.size + 2;
    buffer->size += csv_write(tl_buffer_reserve(buffer, room), room, text.data, text.size);
}

static void put_row(writer *csv, const tl_sheet *sheet, size_t row) {
    tl_buffer *buffer = &csv->output->buffer;
    size_t start = buffer->size;
    for (uint32_t column = 0; column < sheet->columns.count; column++) {
        tl_cell cell = tl_sheet_get(sheet, row, column);
        if (column)
            tl_put_char(buffer, ',');
        if (tl_cell_is_text(cell))
            put_text(csv, tl_cell_text(cell));
        else
            tl_put_cell(buffer, cell);
    }
    /* Readers skip a blank line. */
    tl_put_string(buffer, buffer->size == start ? "\"\"\n" : "\n");
}

static bool write_sheet(writer *csv, const tl_sheet *sheet, tl_error *error) {
    for (uint32_t column = 0; column < sheet->columns.count; column++) {
        if (column)
            tl_put_char(&csv->output->buffer, ',');
        put_text(csv, sheet->columns.items[column].title);
    }
    tl_put_char(&csv->output->buffer, '\n');
    for (size_t row = 0; row < sheet->row_count; row++) {
        put_row(csv, sheet, row);
        if (!tl_output_drain(csv->output, error))
            return false;
    }
    return true;
}

bool tl_csv_write_sheet(const tl_sheet *sheet, bool guard, tl_output *output, tl_error *error) {
    writer csv = {output, .guard = guard, .terminal = isatty(output->descriptor)};
    write_sheet(&csv, sheet, error);
    tl_buffer_free(&csv.field);
    return !error->failed;
}

static void write_into(tl_folder *folder, const tl_sheet *sheet, bool guard, tl_error *error) {
    tl_output output;
    if (tl_folder_begin_file(folder, sheet->name, ".csv", &output, error))
        tl_csv_write_sheet(sheet, guard, &output, error);
    tl_folder_end_file(folder, &output, error);
}

bool tl_csv_fill_folder(tl_folder *folder, const tl_book *book, bool with_source, bool guard,
                        tl_error *error) {
    tl_sheet *source = tl_source_sheet(&book->facts);
    if (with_source && source->row_count)
        write_into(folder, source, guard, error);
    tl_sheet_free(source);
    TL_EACH(sheet, book->sheets)
        write_into(folder, *sheet, guard, error);
    return !error->failed;
}
