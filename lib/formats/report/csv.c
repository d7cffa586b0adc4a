#include "formats/report/csv.h"

#include <csv.h>

#include "base/utf8.h"
#include "formats/report/known.h"
#include "formats/report/numerals.h"

/* A file of one column is split at a byte that text does not have. */
enum { NO_SEPARATOR = 0x1F };

typedef struct {
    tl_importer importer;
    const char *file;
    tl_error *error;
    uint32_t line;
    uint32_t field_count,
        filled_count; /* fields in this row; and those up to its last that has text */
    uint32_t header_width;
    tl_buffer field;
} reading;

/* The commonest candidate in the header, outside quotes. */
static char find_separator(tl_text text) {
    static const char candidates[] = ",;\t|";
    tl_text header = tl_report_header_line(text);
    while (!tl_text_trim(header).size && text.size)
        header = tl_report_take_line(&text);
    char separator = NO_SEPARATOR;
    size_t most = 0;
    for (const char *candidate = candidates; *candidate; candidate++) {
        size_t count = 0;
        bool quoted = false;
        for (size_t at = 0; at < header.size; at++) {
            quoted ^= header.data[at] == '"';
            count += !quoted && header.data[at] == *candidate;
        }
        if (count > most) {
            most = count;
            separator = *candidate;
        }
    }
    return separator;
}

/* Bytes that are not UTF-8 are taken as Latin-1, in which Excel on Windows writes µ. */
static tl_text as_utf8(tl_text text, tl_buffer *converted) {
    converted->size = 0;
    const char *run = text.data;
    for (const char *at = run, *end = tl_text_end(text); at < end;) {
        uint32_t code;
        size_t size = (unsigned char)*at < 0x80 ? 1 : tl_utf8_decode(at, end, &code);
        if (!size) {
            tl_put(converted, tl_text_between(run, at));
            converted->size +=
                tl_utf8_encode((unsigned char)*at, tl_buffer_reserve(converted, TL_UTF8_LONGEST));
            run = at + 1;
        }
        at += TL_MAX(size, 1);
    }
    if (run == text.data)
        return text;
    tl_put(converted, tl_text_between(run, tl_text_end(text)));
    return tl_buffer_text(converted);
}

/* tl-csv puts an apostrophe before text that a spreadsheet would take for a formula. */
static tl_text without_guard(tl_text text) {
    bool guarded =
        text.size > 1 && text.data[0] == '\'' && text.data[1] && strchr("=+-@\t\r", text.data[1]);
    return tl_text_after(text, guarded);
}

static void take_field(void *bytes, size_t size, void *context) {
    reading *csv = context;
    tl_text text = {bytes, size};
    uint32_t place = csv->field_count++;
    if (!tl_text_trim(text).size)
        return;
    csv->filled_count = csv->field_count;
    tl_importer_add(&csv->importer, place, tl_text_cell(without_guard(as_utf8(text, &csv->field))));
}

static const char *misfit(const reading *csv, bool has_newline) {
    if (csv->filled_count > csv->header_width)
        return "the row has more cells than the header; a number with a decimal comma, or text "
               "with a separator in it, needs quotes";
    if (csv->field_count < csv->header_width && !has_newline)
        return "the file is truncated: its last row is short; copy it again";
    return NULL;
}

static void take_row(int terminator, void *context) {
    reading *csv = context;
    const char *problem = tl_importer_end_row(&csv->importer, csv->line);
    if (csv->filled_count && !csv->importer.lines.count)
        csv->header_width = csv->field_count;
    else if (csv->filled_count && !problem &&
             (csv->importer.header_known || csv->importer.lines.count > TL_HEADER_ROWS))
        problem = misfit(csv, terminator >= 0);
    if (problem)
        tl_fail(csv->error, "%s:%u: %s", csv->file, csv->line, problem);
    csv->field_count = csv->filled_count = 0;
}

static int is_never_blank(unsigned char c) {
    (void)c;
    return 0;
}

static int is_space(unsigned char c) {
    return c == ' ';
}

static bool is_padded(tl_text header, char separator) {
    tl_text first = TL_ABSENT;
    tl_text_split(&header, separator, &first);
    return tl_text_starts(header, " ");
}

static void split_rows(reading *csv, tl_text text, char separator) {
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)separator);
    /* Blanks are part of a cell, unless the header shows that they pad the separator. */
    bool padded = is_padded(tl_report_header_line(text), separator);
    csv_set_space_func(&parser, padded ? is_space : is_never_blank);
    uint32_t row_start = 0;
    while (text.size && !csv->error->failed) {
        tl_text line = tl_report_take_line(&text);
        csv->line++;
        if (!csv->field_count && !parser.quoted)
            row_start = csv->line;
        /* libcsv grows a field by a fixed amount, which would be quadratic. */
        csv_set_blk_size(&parser, csv_get_buffer_size(&parser) + line.size);
        if (csv_parse(&parser, line.data, line.size, take_field, take_row, csv) != line.size)
            tl_out_of_memory();
    }
    /* A stray quote within a row is text. One that never closes is an error: it hides later rows.
     */
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser, take_field, take_row, csv) != 0)
        tl_fail(csv->error,
                "%s:%u: a quote is never closed, so the file is truncated or was "
                "edited; copy it again, or close the quote",
                csv->file, row_start);
    csv_free(&parser);
}

tl_sheet *tl_read_csv_sheet(tl_text text, const char *file, tl_error *error) {
    reading csv = {.file = file, .error = error};
    char separator = find_separator(text);
    if (tl_text_starts(text, "sep=")) { /* Excel's line that names the separator */
        tl_report_take_line(&text);
        csv.line++;
    }
    split_rows(&csv, text, separator);
    if (!error->failed)
        tl_convert_numerals(&csv.importer, separator, file, error);
    tl_buffer_free(&csv.field);
    tl_sheet *sheet = tl_importer_finish(&csv.importer);
    if (!error->failed)
        return sheet;
    tl_sheet_free(sheet);
    return NULL;
}
