#include "render/csv.h"

#include <csv.h>

#include "base/folder.h"
#include "render/source.h"
#include "render/spell.h"
#include "stream/choice.h"

typedef struct {
    tl_output output;
    tl_buffer field;
    bool guard, terminal;
} writer;

/* A column that mixes numbers and words is text throughout, but its -1.5 is no formula. */
static bool looks_like_formula(tl_text text) {
    return text.size && text.data[0] && strchr("=+-@", text.data[0]) &&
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
    tl_buffer *buffer = &csv->output.buffer;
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
    tl_buffer *buffer = &csv->output.buffer;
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
            tl_put_char(&csv->output.buffer, ',');
        put_text(csv, sheet->columns.items[column].title);
    }
    tl_put_char(&csv->output.buffer, '\n');
    for (size_t row = 0; row < sheet->row_count; row++) {
        put_row(csv, sheet, row);
        if (!tl_output_drain(&csv->output, error))
            return false;
    }
    return true;
}

static void write_into(writer *csv, tl_folder *folder, const tl_sheet *sheet, tl_error *error) {
    if (error->failed)
        return;
    if (tl_folder_begin_file(folder, sheet->name, ".csv", &csv->output, error))
        write_sheet(csv, sheet, error);
    tl_folder_end_file(folder, &csv->output, error);
}

static void write_folder(writer *csv, const tl_book *book, const tl_csv_settings *settings,
                         tl_error *error) {
    tl_folder folder;
    tl_folder_open(&folder, settings->folder, error);
    if (settings->source) {
        tl_sheet *source = tl_source_sheet(&book->facts);
        write_into(csv, &folder, source, error);
        tl_sheet_free(source);
    }
    TL_EACH(sheet, book->sheets)
        write_into(csv, &folder, *sheet, error);
    tl_folder_close(&folder, error);
}

static void write_file(writer *csv, const tl_book *book, const char *path, tl_error *error) {
    if (book->sheets.count != 1) {
        tl_words names = tl_book_names(book);
        tl_put_names(&csv->field, names);
        TL_RELEASE(names);
        tl_fail(error,
                "a CSV file holds one sheet, and the input has %zu; choose one with --sheet NAME, "
                "or write them all with -d DIR. The sheets: %s",
                book->sheets.count, tl_buffer_string(&csv->field));
        return;
    }
    csv->terminal = tl_output_is_terminal(path);
    if (tl_output_open(&csv->output, path, error))
        write_sheet(csv, book->sheets.items[0], error);
    tl_output_close(&csv->output, error);
}

bool tl_csv_write(const tl_book *book, const tl_csv_settings *settings, const char *path,
                  tl_error *error) {
    writer csv = {.guard = !settings->no_guard};
    if (settings->folder)
        write_folder(&csv, book, settings, error);
    else
        write_file(&csv, book, path, error);
    tl_buffer_free(&csv.field);
    return !error->failed;
}

static bool write_book(const tl_book *book, const void *settings, const char *path,
                       tl_error *error) {
    return tl_csv_write(book, settings, path, error);
}

bool tl_csv(tl_words files, const tl_csv_settings *settings, tl_error *error) {
    if (settings->folder && settings->render.filter.output)
        return tl_fail_usage(error, "--dir and --output exclude each other; give one of them");
    if (settings->source && !settings->folder)
        return tl_fail_usage(error, "--source adds a file to a folder; name one with -d DIR");
    tl_renderer renderer = {write_book, settings, .only_to_folder = settings->folder != NULL};
    return tl_render(files, &settings->render, &renderer, error);
}
