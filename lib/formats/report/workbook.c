#include "formats/report/workbook.h"

#include "base/utf8.h"
#include "formats/report/importer.h"
#include "formats/report/package.h"
#include "table/source.h"

enum { MOST_ROWS = 1 << 20, MOST_COLUMNS = 1 << 14 };

typedef struct {
    const char *file;
    tl_package *package;
    tl_book *book;
    tl_error *error;
    tl_strings link_ids;
    TL_VECTOR(tl_text) worksheet_parts; /* by relationship id */
    tl_text strings_part;
    TL_VECTOR(tl_text) sheet_names, sheet_parts, strings;
    tl_arena arena;
    /* The string or the cell that is being read. */
    tl_buffer text;
    bool phonetic;
    char type; /* the letter of a cell's t attribute, or 'i' for any text that it holds itself */
    uint32_t row, column;
    tl_text sheet_name;
    tl_importer importer;
} reading;

bool tl_is_workbook(tl_text head) {
    static const char *const parts[] = {
        "xl/work", "xl/_rels/", "xl/theme/", "xl/styles.xml", "xl/sharedStrings.xml", NULL};
    return tl_text_starts(head, "PK\x03\x04") && tl_fits_any(head, parts, tl_text_has);
}

static void open_link(void *context, tl_text name, const char **attributes) {
    reading *in = context;
    tl_text type = tl_xml_attribute(attributes, "Type");
    tl_text target = tl_xml_attribute(attributes, "Target");
    if (!tl_text_is(name, "Relationship"))
        return;
    tl_text part = tl_text_starts(target, "/")
                       ? tl_arena_copy(&in->arena, tl_text_after(target, 1))
                       : tl_arena_format(&in->arena, "xl/%.*s", TL_SPELL(target));
    if (tl_text_ends(type, "/sharedStrings"))
        in->strings_part = part;
    else if (tl_text_ends(type, "/worksheet") &&
             tl_intern(&in->link_ids, tl_xml_attribute(attributes, "Id")) ==
                 in->worksheet_parts.count)
        TL_PUSH(in->worksheet_parts, part);
}

/* A sheet that is a chart has no link to a worksheet. */
static void open_listing(void *context, tl_text name, const char **attributes) {
    reading *in = context;
    tl_id link = tl_strings_find(&in->link_ids, tl_xml_attribute(attributes, "id"));
    if (!tl_text_is(name, "sheet") || link == TL_NONE)
        return;
    TL_PUSH(in->sheet_names, tl_arena_copy(&in->arena, tl_xml_attribute(attributes, "name")));
    TL_PUSH(in->sheet_parts, in->worksheet_parts.items[link]);
}

/* The character that a leading _xHHHH_ stands for; -1 if there is none. */
static int32_t escaped_character(tl_text text) {
    int32_t code = 0;
    if (!tl_text_matches(tl_text_first(text, strlen("_xHHHH_")), "_x????_"))
        return -1;
    for (size_t at = strlen("_x"); at < strlen("_xHHHH") && code >= 0; at++)
        code = tl_hex_value(text.data[at]) < 0 ? -1 : code << 4 | tl_hex_value(text.data[at]);
    return code;
}

static void put_unescaped(tl_buffer *buffer, tl_text text) {
    for (const char *mark; (mark = tl_text_find(text, "_x"));) {
        tl_put(buffer, tl_text_between(text.data, mark));
        text = tl_text_between(mark, tl_text_end(text));
        int32_t code = escaped_character(text);
        buffer->size += tl_utf8_encode(code < 0 ? '_' : (uint32_t)code,
                                       tl_buffer_reserve(buffer, TL_UTF8_LONGEST));
        text = tl_text_after(text, code < 0 ? 1 : strlen("_xHHHH_"));
    }
    tl_put(buffer, text);
}

/* A string is its runs of text, without the phonetic guides (rPh) of East Asian text. */
static void open_run(void *context, tl_text name, const char **attributes) {
    (void)attributes;
    ((reading *)context)->phonetic |= tl_text_is(name, "rPh");
}

static void close_run(reading *in, tl_text name, tl_text text) {
    if (tl_text_is(name, "rPh"))
        in->phonetic = false;
    else if ((tl_text_is(name, "t") || tl_text_is(name, "v")) && !in->phonetic)
        put_unescaped(&in->text, text);
}

static void close_shared(void *context, tl_text name, tl_text text) {
    reading *in = context;
    close_run(in, name, text);
    if (tl_text_is(name, "si")) {
        TL_PUSH(in->strings, tl_arena_copy(&in->arena, tl_buffer_text(&in->text)));
        in->text.size = 0;
    }
}

static void fail_in_row(reading *in, const char *problem) {
    tl_fail(in->error, "%s:sheet %.*s, row %u: %s", in->file, TL_BRIEF(in->sheet_name), in->row,
            problem);
}

/* The column of a reference such as AB12, from 1; 0 if it names none. */
static uint32_t column_of(tl_text reference) {
    enum { LETTERS = 26 };
    uint32_t column = 0;
    for (size_t at = 0; at < reference.size && column <= MOST_COLUMNS &&
                        reference.data[at] >= 'A' && reference.data[at] <= 'Z';
         at++)
        column = column * LETTERS + (uint32_t)(reference.data[at] - 'A') + 1;
    return column;
}

static void open_in_worksheet(void *context, tl_text name, const char **attributes) {
    reading *in = context;
    open_run(context, name, attributes);
    if (tl_text_is(name, "row")) {
        in->row = (uint32_t)tl_value_integer(tl_xml_attribute(attributes, "r"), in->row + 1);
        in->column = 0;
    } else if (tl_text_is(name, "c")) {
        tl_text type = tl_xml_attribute(attributes, "t");
        uint32_t column = column_of(tl_xml_attribute(attributes, "r"));
        in->column = TL_MAX(column, in->column + 1);
        in->type = (char)(type.size > 1 ? 'i' : type.size ? type.data[0] : 'n');
        in->text.size = 0;
        if (in->column > MOST_COLUMNS)
            fail_in_row(in, "a cell lies past the last column; save the workbook again");
    }
}

static tl_cell finished_cell(reading *in) {
    tl_text text = tl_buffer_text(&in->text);
    if (!text.size || in->type == 'e')
        return TL_EMPTY;
    if (in->type == 'b')
        return tl_flag_cell(tl_text_is(text, "1") || tl_text_is(text, "true"));
    if (in->type == 'n')
        return tl_cell_parse(tl_text_trim(text));
    if (in->type != 's')
        return tl_text_cell(text);
    uint64_t index = (uint64_t)tl_value_integer(text, -1);
    if (index < in->strings.count)
        return tl_text_cell(in->strings.items[index]);
    fail_in_row(in, "a cell refers to text that the workbook lacks; save it again");
    return TL_EMPTY;
}

static void close_in_worksheet(void *context, tl_text name, tl_text text) {
    reading *in = context;
    close_run(in, name, text);
    if (tl_text_is(name, "c")) {
        tl_importer_add(&in->importer, in->column - 1, finished_cell(in));
    } else if (tl_text_is(name, "row")) {
        const char *problem = tl_importer_end_row(&in->importer, in->row);
        if (problem)
            fail_in_row(in, problem);
    }
}

/* tl-xlsx continues a full worksheet in NAME~2. */
static bool continues(const tl_sheet *earlier, const tl_sheet *sheet, tl_text name) {
    bool same = earlier->row_count == MOST_ROWS - 1 && tl_text_has(name, "~") &&
                earlier->columns.count == sheet->columns.count;
    for (size_t i = 0; same && i < sheet->columns.count; i++)
        same = tl_text_equal(earlier->columns.items[i].title, sheet->columns.items[i].title);
    return same;
}

static void read_worksheet(reading *in, tl_text name, tl_text part) {
    const tl_xml_visitor cells = {open_in_worksheet, close_in_worksheet, in};
    in->sheet_name = name;
    in->row = 0;
    in->importer = (tl_importer){0};
    tl_package_read(in->package, part, &cells, in->error);
    tl_sheet *sheet = tl_importer_finish(&in->importer);
    if (in->book->sheets.count && continues(TL_LAST(in->book->sheets), sheet, name))
        name = TL_LAST(in->book->sheets)->name;
    sheet->name = tl_arena_copy(&sheet->titles.arena, name);
    tl_book_add(in->book, sheet);
}

/* tl-xlsx adds one only to a book that has a summary. */
static bool is_overview(const reading *in, size_t place) {
    bool has_summary = false;
    if (tl_text_is(in->sheet_names.items[place], TL_OVERVIEW))
        TL_EACH(name, in->sheet_names)
            has_summary |= tl_text_is(*name, "summary");
    return has_summary;
}

bool tl_read_workbook(tl_text bytes, const char *file, tl_book *book, tl_error *error) {
    reading in = {file, tl_package_open(bytes, file, error), book, error};
    if (!in.package)
        return false;
    const tl_xml_visitor links = {open_link, NULL, &in};
    const tl_xml_visitor listing = {open_listing, NULL, &in};
    const tl_xml_visitor strings = {open_run, close_shared, &in};
    if (tl_package_read(in.package, TL_TEXT("xl/_rels/workbook.xml.rels"), &links, error) &&
        tl_package_read(in.package, TL_TEXT("xl/workbook.xml"), &listing, error) &&
        in.strings_part.data)
        tl_package_read(in.package, in.strings_part, &strings, error);
    for (size_t i = 0; i < in.sheet_names.count && !error->failed; i++)
        if (!is_overview(&in, i))
            read_worksheet(&in, in.sheet_names.items[i], in.sheet_parts.items[i]);
    if (!book->sheets.count)
        tl_fail(error, "%s: the workbook has no worksheet; give a report", file);
    tl_package_close(in.package);
    tl_strings_free(&in.link_ids);
    TL_RELEASE(in.worksheet_parts);
    TL_RELEASE(in.sheet_names);
    TL_RELEASE(in.sheet_parts);
    TL_RELEASE(in.strings);
    tl_arena_free(&in.arena);
    tl_buffer_free(&in.text);
    return !error->failed;
}
