/* A saved report, back to sheets: a workbook, a folder of CSV files, or one CSV file. */
#include "formats/report/folder.h"
#include "formats/report/known.h"
#include "formats/report/workbook.h"
#include "formats/source.h"
#include "table/source.h"

static const struct {
    const char *pattern, *what;
} other_spreadsheets[] = {
    {"PK\x03\x04*mimetypeapplication/vnd.oasis.opendocument.spreadsheet*",
     "an OpenDocument (.ods)"},
    {"\xD0\xCF\x11\xE0*", "an old (.xls) or password-protected"},
};

static const char *other_spreadsheet(tl_text head) {
    enum { SIGNATURE_BYTES = 128 };
    for (size_t i = 0; i < TL_COUNT_OF(other_spreadsheets); i++)
        if (tl_text_matches(tl_text_first(head, SIGNATURE_BYTES), other_spreadsheets[i].pattern))
            return other_spreadsheets[i].what;
    return NULL;
}

/* CSV is claimed only as a last resort, so that a profiler's own CSV goes to its reader. */
static tl_claim claim(tl_source *source, tl_text head) {
    if (!source->input)
        return tl_is_report_folder(source->path) ? TL_CLAIM_LAST_RESORT : TL_CLAIM_NONE;
    if (tl_is_workbook(head) || other_spreadsheet(head))
        return TL_CLAIM_SURE;
    bool is_json = tl_text_starts(tl_text_trim(head), "{") ||
                   tl_text_starts(tl_text_trim(head), "[") || tl_text_has(head, "\"traceEvents\"");
    return !is_json && tl_report_header_line(head).data ? TL_CLAIM_LAST_RESORT : TL_CLAIM_NONE;
}

static void put_cell_tag(tl_buffer *buffer, const char *key, tl_cell cell) {
    if (tl_cell_is_text(cell) && tl_cell_is_number(tl_cell_parse(tl_cell_text(cell))))
        cell = tl_cell_parse(tl_cell_text(cell));
    if (tl_cell_is_text(cell)) {
        tl_put_tag_text(buffer, key, tl_cell_text(cell));
    } else if (tl_cell_is_number(cell)) {
        tl_put_tag(buffer, key, TL_TEXT(""));
        tl_put_cell(buffer, cell);
    }
}

/* The sheet gives a warning as "CAUSE (DETAIL)". A known cause gives back its code and unit. */
static void put_warning(tl_source *source, const tl_sheet *sheet, size_t row) {
    tl_buffer *buffer = &source->feed.text.buffer;
    tl_cell value = tl_cell_under(sheet, row, "value");
    double rank = tl_number_under(sheet, row, "rank");
    double time_ms = tl_number_under(sheet, row, "time ms");
    tl_put_fact(buffer, TL_FACT_WARNING,
                rank >= 0 && rank < TL_ROOT ? (uint32_t)rank : source->rank);
    const tl_warning_type *type = NULL;
    for (tl_fault what = 0; what < TL_FAULT_COUNT; what++)
        if (tl_text_starts(tl_cell_text(value), tl_fault_warnings[what].cause))
            type = &tl_fault_warnings[what];
    if (type) {
        tl_text detail = tl_text_after(tl_cell_text(value), strlen(type->cause) + strlen(" ("));
        tl_put_tag(buffer, "code", tl_text_of(type->code));
        value = tl_string_cell(type->cause);
        if (type->unit)
            tl_put_tag_text(buffer, "unit", tl_text_of(type->unit));
        if (detail.size)
            tl_put_tag_text(buffer, "detail", tl_text_without(detail, ")"));
    }
    put_cell_tag(buffer, "cause", value);
    put_cell_tag(buffer, "count", tl_cell_under(sheet, row, "count"));
    put_cell_tag(buffer, "time", tl_number_cell(tl_round(time_ms * 1e3, 3)));
    put_cell_tag(buffer, "remedy", tl_cell_under(sheet, row, "remedy"));
    tl_put_char(buffer, '\n');
}

static void put_item(tl_source *source, const tl_source_item *what, const tl_sheet *sheet,
                     size_t row) {
    enum { MOST_GPUS = 1 << 17 };
    double count = what->is_counted ? tl_number_under(sheet, row, "count") : 1;
    for (int64_t id = 0; id < (count > 1 && count < MOST_GPUS ? (int64_t)count : 1); id++) {
        tl_buffer *buffer = tl_source_begin_fact(source, what->kind);
        put_cell_tag(buffer, what->key, tl_cell_under(sheet, row, "value"));
        if (count > 1)
            tl_put_tag_integer(buffer, "id", id);
        tl_put_char(buffer, '\n');
    }
}

static void put_source_facts(tl_source *source, const tl_sheet *sheet) {
    for (size_t row = 0; row < sheet->row_count; row++) {
        tl_text item = tl_cell_text(tl_cell_under(sheet, row, "item"));
        if (tl_text_is(item, "warning"))
            put_warning(source, sheet, row);
        for (const tl_source_item *what = tl_source_items; what->item; what++)
            if (what->is_read_back && tl_text_is(item, what->item))
                put_item(source, what, sheet, row);
    }
}

static bool is_source_sheet(const tl_sheet *sheet) {
    return tl_text_is(sheet->name, "source") && tl_sheet_find(sheet, "item") != TL_NONE;
}

static bool read_book(tl_source *source, tl_book *book, tl_error *error) {
    if (!source->input)
        return tl_read_report_folder(source->path, book, error);
    tl_text head = tl_source_head(source);
    if (other_spreadsheet(head))
        return tl_fail(error, "%s: this is %s spreadsheet; save it as plain .xlsx", source->name,
                       other_spreadsheet(head));
    if (!tl_is_workbook(head))
        return tl_read_lone_csv(source->input, book, error);
    tl_text bytes;
    return tl_input_map(source->input, &bytes, error) &&
           tl_read_workbook(bytes, source->name, book, error);
}

static bool read_report(tl_source *source, tl_error *error) {
    tl_book book = {0};
    if (read_book(source, &book, error)) {
        tl_source_begin(source, -1);
        TL_EACH(sheet, book.sheets)
            if (is_source_sheet(*sheet))
                put_source_facts(source, *sheet);
        TL_EACH(sheet, book.sheets)
            if (!is_source_sheet(*sheet) && !error->failed)
                tl_sheet_write(*sheet, &source->feed.text, error);
    }
    tl_book_free(&book);
    return !error->failed;
}

const tl_format tl_format_report = {"report", claim, read_report, .gives_sheets = true};
