#include "render/html/sections.h"
#include "render/spell.h"
#include "render/views.h"

enum { MOST_ROWS = 5000, LONGEST_CELL = 1000 };

/* Rows past these are hidden until they are asked for, which keeps the page quick. */
enum { FIRST_ROWS = 100, BYTES_AROUND_CELL = 12, WIDEST_TITLE = 30 };

typedef struct {
    tl_buffer *html;
    const tl_sheet *sheet;
    tl_view view;
    tl_number_style *styles; /* by column */
    size_t longest_cell;
} table;

static bool is_drawn(const tl_sheet *sheet) {
    return tl_matches_any(sheet->name, TL_LIST(TL_DRAWN_SHEETS));
}

static size_t estimated_size(const tl_sheet *sheet) {
    size_t size = 0;
    for (size_t row = 0; !is_drawn(sheet) && row < TL_MIN(sheet->row_count, MOST_ROWS); row++)
        for (uint32_t column = 0; column < sheet->columns.count; column++)
            size += BYTES_AROUND_CELL +
                    TL_MIN(tl_cell_text(tl_sheet_get(sheet, row, column)).size, LONGEST_CELL);
    return size;
}

/* The size to which large sheets are cut, after the small ones have taken what they need. */
static size_t allowance_for(const tl_book *book, size_t most_bytes) {
    size_t *sizes = TL_NEW(size_t, book->sheets.count);
    for (size_t i = 0; i < book->sheets.count; i++)
        sizes[i] = estimated_size(book->sheets.items[i]);
    size_t allowance = most_bytes;
    for (;; allowance -= allowance / 16 + 1) {
        size_t total = 0;
        for (size_t i = 0; i < book->sheets.count; i++)
            total += TL_MIN(sizes[i], allowance);
        if (total <= most_bytes)
            break;
    }
    tl_free(sizes);
    return allowance;
}

/* A title may wrap after an underscore. */
static void put_title(const table *shown, tl_text title) {
    tl_text rest = tl_text_characters(title, shown->longest_cell);
    for (tl_text word; tl_text_split(&rest, '_', &word);) {
        tl_put_markup_text(shown->html, word, SIZE_MAX);
        tl_put_string(shown->html, rest.data ? "_<wbr>" : "");
    }
}

static void put_titles(table *shown) {
    tl_put_string(shown->html, "<thead><tr>");
    TL_EACH(column, shown->view.columns) {
        shown->styles[*column] = tl_number_style_of(shown->sheet, *column);
        tl_put_format(shown->html, "<th scope=\"col\" style=\"min-width:%zuch\"%s><button>",
                      TL_MIN(shown->sheet->columns.items[*column].title.size / 2 + 5, WIDEST_TITLE),
                      shown->styles[*column].numeric ? " class=\"n\"" : "");
        put_title(shown, shown->sheet->columns.items[*column].title);
        tl_put_string(shown->html, "</button>");
    }
    tl_put_string(shown->html, "<tbody>\n");
}

static void put_row(const table *shown, size_t row) {
    tl_put_string(shown->html, row < FIRST_ROWS ? "<tr>" : "<tr hidden>");
    TL_EACH(column, shown->view.columns) {
        tl_cell cell = tl_sheet_get(shown->sheet, row, *column);
        const tl_number_style *style = &shown->styles[*column];
        double share = 100 * tl_cell_number(cell) / style->full_share;
        if (style->full_share > 0 && share >= 0.5)
            tl_put_format(shown->html, "<td class=\"n bar\" style=\"--share:%.0f%%\">",
                          fmin(share, 100));
        else
            tl_put_string(shown->html, tl_cell_is_number(cell) ? "<td class=n>" : "<td>");
        if (tl_cell_is_text(cell))
            tl_put_markup_text(shown->html, tl_cell_text(cell), shown->longest_cell);
        else
            tl_put_styled(shown->html, cell, style);
    }
    tl_put_char(shown->html, '\n');
}

static void write_table(tl_output *output, const tl_sheet *sheet, size_t allowance,
                        tl_error *error) {
    tl_buffer *html = &output->buffer;
    bool all = allowance == SIZE_MAX;
    table shown = {html, sheet, tl_view_of(sheet), TL_NEW(tl_number_style, sheet->columns.count),
                   all ? SIZE_MAX : LONGEST_CELL};
    tl_put_string(html, "<div class=\"scroll\" tabindex=\"0\"><table>");
    put_titles(&shown);
    size_t row = 0;
    size_t rows = all ? sheet->row_count : TL_MIN(sheet->row_count, MOST_ROWS);
    for (size_t size = 0; row < rows && size <= allowance && tl_output_drain(output, error);
         row++) {
        size_t start = html->size;
        put_row(&shown, row);
        size += html->size - start;
    }
    tl_put_string(html, "</table></div>\n");
    if (row < sheet->row_count)
        tl_put_format(html,
                      "<p class=\"note\">Only the first %zu rows are on this page. "
                      "<code>tl-html --all</code> keeps them all.</p>",
                      row);
    tl_free(shown.styles);
    TL_RELEASE(shown.view.columns);
}

/* The sheet that a reader most likely wants. */
static const tl_sheet *sheet_to_open(const tl_book *book) {
    static const char *const prose[] = {"answer", "findings", "gpu_timeline", "*_by_category",
                                        NULL};
    TL_EACH(sheet, book->sheets)
        if ((*sheet)->row_count && !is_drawn(*sheet) && !tl_matches_any((*sheet)->name, prose))
            return *sheet;
    return book->sheets.count ? book->sheets.items[0] : NULL;
}

bool tl_html_write_sheets(tl_output *output, const tl_book *book, size_t most_bytes,
                          tl_error *error) {
    tl_buffer *html = &output->buffer;
    size_t allowance = most_bytes == SIZE_MAX ? SIZE_MAX : allowance_for(book, most_bytes);
    const tl_sheet *open = sheet_to_open(book);
    tl_put_string(html,
                  "<section id=\"sheets\"><h2>Sheets</h2>\n<div class=\"controls\">"
                  "<input id=\"search\" type=\"search\" aria-label=\"Search every sheet\" "
                  "placeholder=\"Search every sheet (press /)\">"
                  "<label><input id=\"wrap\" type=\"checkbox\"> Wrap long cells</label></div>\n");
    for (size_t i = 0; i < book->sheets.count && !error->failed; i++) {
        const tl_sheet *sheet = book->sheets.items[i];
        if (is_drawn(sheet))
            continue;
        tl_put_format(html, "<details class=\"sheet\"%s><summary><span class=\"name\">",
                      sheet == open ? " open" : "");
        tl_put_markup_text(html, sheet->name, LONGEST_CELL);
        tl_put_string(html, "</span> <span class=\"count\">");
        tl_put_grouped(html, (double)sheet->row_count, 0);
        tl_put_format(html, " row%s</span></summary>\n", sheet->row_count == 1 ? "" : "s");
        write_table(output, sheet, allowance, error);
        tl_put_string(html, "</details>\n");
    }
    tl_put_string(html, "</section>\n");
    return !error->failed;
}
