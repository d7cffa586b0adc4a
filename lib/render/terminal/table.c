#include "render/terminal/table.h"

#include "render/spell.h"
#include "render/views.h"

enum {
    GAP = 2,
    LEAST_NAME_WIDTH = 28, /* of the first column of text, which says what a row is */
    LEAST_TEXT_WIDTH = 14,
    WIDEST_TITLE = 30,
    WIDEST_PADDING = 100, /* so that one huge cell does not pad every line of a whole table */
};

typedef struct {
    uint32_t column;
    tl_number_style style;
    size_t natural_width, width;
} field;

typedef struct {
    tl_screen *screen;
    const tl_sheet *sheet;
    size_t rows;
    bool whole;
    TL_VECTOR(field) fields;
    size_t width;
} table;

static void put_title(const table *shown, uint32_t column) {
    tl_text title = shown->sheet->columns.items[column].title;
    if (shown->whole)
        tl_put(&shown->screen->text, title);
    else
        tl_put_short_title(&shown->screen->text, title);
}

static field measure(const table *shown, uint32_t column) {
    field next = {column, tl_number_style_of(shown->sheet, column)};
    put_title(shown, column);
    next.natural_width = tl_screen_measure(shown->screen);
    if (!shown->whole)
        next.natural_width = TL_MIN(next.natural_width, WIDEST_TITLE);
    for (size_t row = 0; row < shown->rows; row++) {
        tl_put_styled(&shown->screen->text, tl_sheet_get(shown->sheet, row, column), &next.style);
        size_t width = tl_screen_measure(shown->screen);
        next.natural_width = TL_MAX(next.natural_width, width);
    }
    next.width = next.natural_width;
    return next;
}

/* False if there is no room. The first field always has room. */
static bool add_field(table *shown, field next) {
    size_t start = shown->fields.count ? shown->width + GAP : 0;
    if (!shown->whole && start + next.width > shown->screen->width) {
        if (shown->fields.count)
            return false;
        next.width = shown->screen->width;
    }
    TL_PUSH(shown->fields, next);
    shown->width = start + next.width;
    return true;
}

/* Shares the spare room equally among the fields that are cut. */
static void widen(table *shown) {
    for (bool grew = true; grew;) {
        grew = false;
        TL_EACH(cut, shown->fields) {
            if (cut->width < cut->natural_width && shown->width < shown->screen->width) {
                cut->width++;
                shown->width++;
                grew = true;
            }
        }
    }
}

static void choose_fields(table *shown, const tl_view *view) {
    size_t least_width = TL_MIN(LEAST_NAME_WIDTH, shown->screen->width / 3);
    size_t place = 0;
    bool fits = true;
    for (; place < view->chosen && fits; place++) {
        field next = measure(shown, view->columns.items[place]);
        if (!next.style.numeric) {
            next.width = TL_MIN(next.width, least_width);
            least_width = LEAST_TEXT_WIDTH;
        }
        fits = add_field(shown, next);
    }
    widen(shown);
    for (; place < view->useful && fits; place++)
        fits = add_field(shown, measure(shown, view->columns.items[place]));
}

static void lay_out(table *shown) {
    tl_view view = tl_view_of(shown->sheet);
    if (!shown->whole)
        choose_fields(shown, &view);
    for (size_t place = 0; shown->whole && place < view.columns.count; place++) {
        field next = measure(shown, view.columns.items[place]);
        next.width = next.style.numeric ? next.width : TL_MIN(next.width, WIDEST_PADDING);
        add_field(shown, next);
    }
    TL_RELEASE(view.columns);
}

static void print_field(const table *shown, const field *next, tl_ink ink) {
    bool is_path = tl_text_starts(tl_buffer_text(&shown->screen->text), "/");
    tl_fit fit = next->style.numeric ? TL_FIT_RIGHT
                 : shown->whole      ? TL_FIT_OVERFLOW
                 : is_path           ? TL_FIT_TAIL
                                     : TL_FIT_LEFT;
    tl_screen_field(shown->screen, next->width, fit, ink);
    tl_screen_blanks(shown->screen, GAP);
}

static void print_omissions(const table *shown) {
    tl_buffer *text = &shown->screen->text;
    size_t rows = shown->sheet->row_count - shown->rows;
    size_t columns = shown->sheet->columns.count - shown->fields.count;
    if (rows)
        tl_put_format(text, "%zu more row%s%s", rows, rows == 1 ? "" : "s", columns ? ", " : "");
    if (columns)
        tl_put_format(text, "%zu more column%s", columns, columns == 1 ? "" : "s");
    if (rows || columns)
        tl_put_string(text, " (--all)");
    tl_screen_paragraph(shown->screen, "", TL_INK_FAINT);
}

bool tl_show_table(tl_screen *screen, const tl_sheet *sheet, size_t rows, bool whole,
                   tl_error *error) {
    tl_screen_gap(screen);
    tl_put(&screen->text, sheet->name);
    tl_put_string(&screen->text, sheet->row_count ? "" : ": no rows");
    tl_screen_paragraph(screen, "", TL_INK_BOLD);
    if (!sheet->row_count)
        return true;
    table shown = {screen, sheet, TL_MIN(rows, sheet->row_count), whole};
    lay_out(&shown);
    TL_EACH(next, shown.fields) {
        put_title(&shown, next->column);
        print_field(&shown, next, TL_INK_FAINT);
    }
    tl_screen_end_line(screen);
    for (size_t row = 0; row < shown.rows && tl_output_drain(&screen->output, error); row++) {
        TL_EACH(next, shown.fields) {
            tl_put_styled(&screen->text, tl_sheet_get(sheet, row, next->column), &next->style);
            print_field(&shown, next, TL_INK_PLAIN);
        }
        tl_screen_end_line(screen);
    }
    print_omissions(&shown);
    TL_RELEASE(shown.fields);
    return !error->failed;
}
