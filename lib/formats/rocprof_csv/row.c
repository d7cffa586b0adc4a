#include "formats/rocprof_csv/row.h"

#include "base/digits.h"

/* A spreadsheet may have saved the file with either of the last two. */
static const char separators[] = ",;\t";

enum { GROWTH_BYTES = 1 << 16 };

void tl_csv_row_open(tl_csv_row *row) {
    *row = (tl_csv_row){.separator = ','};
    csv_init(&row->parser, CSV_STRICT | CSV_STRICT_FINI);
}

void tl_csv_row_close(tl_csv_row *row) {
    csv_free(&row->parser);
    TL_RELEASE(row->cells);
    tl_buffer_free(&row->text);
}

/* There is room in `text` for the whole line, so earlier cells do not move. */
static void add_cell(void *data, size_t size, void *context) {
    tl_csv_row *row = context;
    TL_PUSH(row->cells, (tl_csv_cell){{row->text.data + row->text.size, size}, TL_MISSING});
    tl_put(&row->text, (tl_text){data, size});
}

static int is_space(unsigned char c) {
    return c == ' ';
}

bool tl_csv_split_strictly(tl_csv_row *row, tl_text line) {
    row->cells.count = row->text.size = 0;
    tl_buffer_reserve(&row->text, line.size);
    csv_set_delim(&row->parser, (unsigned char)row->separator);
    csv_set_space_func(&row->parser, is_space);
    csv_set_blk_size(&row->parser, TL_MAX(line.size, GROWTH_BYTES));
    if (csv_parse(&row->parser, line.data, line.size, add_cell, NULL, row) == line.size &&
        csv_fini(&row->parser, add_cell, NULL, row) == 0)
        return true;
    /* The parser keeps its error state until it is made anew. */
    csv_free(&row->parser);
    csv_init(&row->parser, CSV_STRICT | CSV_STRICT_FINI);
    return false;
}

/* Returns the end of the cell that starts at `at`, or NULL if its quote is not closed. */
static const char *take_plain_cell(const char *at, const char *end, char separator,
                                   tl_csv_cell *cell) {
    const char *start = at;
    cell->number = TL_MISSING;
    if (at < end && *at == '"') {
        at = tl_text_find_byte(tl_text_between(start + 1, end), '"');
        if (at)
            cell->text = tl_text_between(start + 1, at++);
        return at;
    }
    uint64_t number;
    at = tl_read_digits(at, end, &number);
    if (at > start && at - start <= TL_SAFE_DIGITS && (at == end || *at == separator))
        cell->number = (int64_t)number;
    else
        while (at != end && *at != separator && *at > '"')
            at++;
    cell->text = tl_text_between(start, at);
    return at;
}

bool tl_csv_split_plainly(tl_csv_row *row, tl_text line) {
    const char *at = line.data;
    const char *end = tl_text_end(line);
    char separator = row->separator;
    for (size_t count = 1; line.size; count++, at++) {
        TL_RESERVE(row->cells, count);
        row->cells.count = count;
        at = take_plain_cell(at, end, separator, &row->cells.items[count - 1]);
        if (!at || at == end || *at != separator)
            break;
    }
    return line.size && at == end;
}

bool tl_csv_split_header(tl_csv_row *row, tl_text line) {
    size_t most = 0;
    for (const char *separator = separators; *separator; separator++) {
        size_t count = 0;
        for (size_t at = 0; at < line.size; at++)
            count += line.data[at] == *separator;
        if (count > most) {
            most = count;
            row->separator = *separator;
        }
    }
    return tl_csv_split_strictly(row, line);
}

static bool is_quoted(tl_text cell) {
    return cell.size >= 2 && cell.data[0] == '"' && cell.data[cell.size - 1] == '"';
}

static tl_csv_cell unquoted(tl_text cell) {
    cell = tl_text_trim(cell);
    return (tl_csv_cell){is_quoted(cell) ? (tl_text){cell.data + 1, cell.size - 2} : cell,
                         TL_MISSING};
}

static bool split_from_both_ends(tl_csv_row *row, tl_text rest, size_t count, size_t free_text) {
    TL_RESERVE(row->cells, count);
    row->cells.count = count;
    for (size_t cell = 0; cell < free_text; cell++) {
        tl_text part;
        if (!tl_text_split(&rest, row->separator, &part) || !rest.data)
            return false;
        row->cells.items[cell] = unquoted(part);
    }
    for (size_t cell = count - 1; cell > free_text; cell--) {
        const char *separator = memrchr(rest.data, row->separator, rest.size);
        if (!separator)
            return false;
        row->cells.items[cell] = unquoted(tl_text_between(separator + 1, tl_text_end(rest)));
        rest = tl_text_between(rest.data, separator);
    }
    row->cells.items[free_text] = unquoted(rest);
    return is_quoted(rest);
}

bool tl_csv_split(tl_csv_row *row, tl_text line, size_t count, size_t free_text) {
    if ((tl_csv_split_plainly(row, line) || tl_csv_split_strictly(row, line)) &&
        row->cells.count == count)
        return true;
    return split_from_both_ends(row, line, count, free_text);
}
