#include "render/markdown.h"

#include "render/overview.h"
#include "render/spell.h"
#include "render/views.h"
#include "table/source.h"

typedef struct {
    tl_output *output;
    tl_buffer text; /* what flush_text() writes next */
} document;

/* Only what could be markup is escaped, so that names and shapes can be read and searched for.
 * `in_word` says that a letter or digit comes before, with at most underscores between. */
static const char *escape_of(tl_text text, size_t at, bool in_word) {
    bool has_next = at + 1 < text.size;
    switch (text.data[at]) {
    case '\n': return "<br>";
    case '<': return "&lt;";
    case '&': return "&amp;";
    case '|': return "&#124;";
    case '\\': return "\\\\";
    case '`': return "\\`";
    case '*': return "\\*";
    case '~': return "\\~";
    case '$': return "\\$";
    case '>': return at && text.data[at - 1] != '-' ? NULL : "&gt;";
    case '#': return at ? NULL : "\\#";
    case ']': return has_next && strchr("([:", text.data[at + 1]) ? "\\]" : NULL;
    case '_': return in_word ? NULL : "\\_";
    default: return NULL;
    }
}

void tl_put_markdown(tl_buffer *page, tl_text text) {
    tl_buffer legible = {0};
    tl_put_legible(&legible, text, TL_KEEP_LINES);
    text = tl_buffer_text(&legible);
    bool in_word = false;
    for (size_t at = 0; at < text.size; at++) {
        char c = text.data[at];
        const char *escape = escape_of(text, at, in_word);
        tl_put(page, escape ? tl_text_of(escape) : (tl_text){&c, 1});
        in_word = c == '_' ? in_word : tl_is_letter(c) || tl_is_digit(c);
    }
    tl_buffer_free(&legible);
}

static void flush_text(document *page) {
    tl_put_markdown(&page->output->buffer, tl_buffer_text(&page->text));
    page->text.size = 0;
}

static void write_block(document *page, const char *mark) {
    if (!page->text.size)
        return;
    tl_put_string(&page->output->buffer, mark);
    flush_text(page);
    tl_put_string(&page->output->buffer, "\n\n");
}

static void write_cell(document *page) {
    tl_put_string(&page->output->buffer, "| ");
    flush_text(page);
    tl_put_char(&page->output->buffer, ' ');
}

static void write_table(document *page, const tl_sheet *sheet, size_t rows, tl_error *error) {
    tl_buffer *buffer = &page->output->buffer;
    tl_view view = tl_view_of(sheet);
    tl_number_style *styles = TL_NEW(tl_number_style, sheet->columns.count);
    TL_EACH(column, view.columns) {
        styles[*column] = tl_number_style_of(sheet, *column);
        tl_put(&page->text, sheet->columns.items[*column].title);
        write_cell(page);
    }
    tl_put_string(buffer, "|\n");
    TL_EACH(column, view.columns)
        tl_put_string(buffer, styles[*column].numeric ? "|--:" : "|---");
    tl_put_string(buffer, "|\n");
    for (size_t row = 0; row < rows && tl_output_drain(page->output, error); row++) {
        TL_EACH(column, view.columns) {
            tl_put_styled(&page->text, tl_sheet_get(sheet, row, *column), &styles[*column]);
            write_cell(page);
        }
        tl_put_string(buffer, "|\n");
    }
    tl_put_char(buffer, '\n');
    tl_free(styles);
    TL_RELEASE(view.columns);
}

static void write_sheet(document *page, const tl_sheet *sheet, size_t rows, tl_error *error) {
    if (tl_is_answer(sheet)) {
        for (size_t row = 0; row < sheet->row_count; row++) {
            tl_put_cell(&page->text, tl_sheet_get(sheet, row, 0));
            write_block(page, "");
        }
        return;
    }
    tl_put(&page->text, sheet->name);
    write_block(page, "## ");
    if (sheet->row_count && sheet->columns.count)
        write_table(page, sheet, TL_MIN(rows, sheet->row_count), error);
    else
        tl_put_string(&page->text, "No rows.");
    if (rows < sheet->row_count)
        tl_put_format(&page->text, "The first %zu of %zu rows.", rows, sheet->row_count);
    write_block(page, "");
}

bool tl_markdown_write(const tl_book *book, const tl_sheet *source, size_t rows, tl_output *output,
                       tl_error *error) {
    document page = {output};
    tl_put_source_item(&page.text, source, "file");
    write_block(&page, "# ");
    tl_put_source_line(&page.text, source);
    write_block(&page, "");
    TL_EACH(fact, book->facts) {
        if (fact->kind == TL_FACT_WARNING)
            tl_put_source_warning(&page.text, source, fact);
        write_block(&page, "> **Warning:** ");
    }
    const tl_sheet *findings = tl_book_find(book, "findings");
    if (findings)
        write_sheet(&page, findings, rows, error);
    for (size_t i = 0; i < book->sheets.count && !error->failed; i++)
        if (book->sheets.items[i] != findings)
            write_sheet(&page, book->sheets.items[i], rows, error);
    tl_buffer_free(&page.text);
    return !error->failed;
}
