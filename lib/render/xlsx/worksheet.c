#include "render/xlsx/worksheet.h"

#include "base/sort.h"
#include "render/views.h"
#include "table/source.h"
#include "json/value.h"

enum {
    LONGEST_NAME = LXW_SHEETNAME_MAX,
    MOST_ROWS = LXW_ROW_MAX - 1,
    MOST_COLUMNS = LXW_COL_MAX,
    LONGEST_TEXT = 32767, /* in UTF-16 units */
    ROOM_FOR_MARK = 64,
};

/* In characters. */
enum { LEAST_WIDTH = 8, WIDEST_TEXT = 50, WIDEST_PROSE = 70, WIDEST_TITLE = 34, BUTTON_WIDTH = 3 };

/* With an overview, so that a name, its shapes and its time share a screen. */
enum { NARROW_TEXT = 40, NARROW_TITLE = 16 };

enum { TITLE_COLOUR = 0xE4EAF2, BAR_COLOUR = 0x9CC3EE };

/* Their cells are sentences, which wrap. */
static const char *const prose_sheets[] = {"source", "findings", "answer", NULL};

/* The part of a sheet that one worksheet holds. */
typedef struct {
    const tl_sheet *sheet;
    lxw_worksheet *worksheet;
    size_t first_row, row_count;
    uint32_t first_column, column_count;
    bool prose;
    const bool *hidden;    /* by the column of the sheet */
    const uint32_t *order; /* the columns of the sheet, as they are written */
} tile;

lxw_format *tl_new_format(tl_workbook *book, const char *numbers) {
    lxw_format *format = workbook_add_format(book->workbook);
    if (!format)
        tl_out_of_memory();
    if (numbers)
        format_set_num_format(format, numbers);
    return format;
}

lxw_format *tl_title_format(tl_workbook *book) {
    lxw_format *format = tl_new_format(book, NULL);
    format_set_bold(format);
    format_set_bg_color(format, TITLE_COLOUR);
    format_set_bottom(format, LXW_BORDER_THIN);
    format_set_text_wrap(format);
    return format;
}

static void add_formats(tl_workbook *book) {
    static const char *const fixed[TL_MOST_DECIMALS + 1] = {"#,##0", "#,##0.0", "#,##0.00",
                                                            "#,##0.000"};
    book->text_title = tl_title_format(book);
    book->number_title = tl_title_format(book);
    format_set_align(book->number_title, LXW_ALIGN_RIGHT);
    format_set_indent(book->number_title, 2); /* clear of the filter's button */
    book->wrapped = tl_new_format(book, NULL);
    format_set_text_wrap(book->wrapped);
    book->exponent = tl_new_format(book, "0.00E+00");
    for (size_t i = 0; i < TL_COUNT_OF(fixed); i++)
        book->fixed[i] = tl_new_format(book, fixed[i]);
}

void tl_workbook_begin(tl_workbook *book, lxw_workbook *workbook, const tl_facts *facts, bool plain,
                       bool has_overview) {
    *book = (tl_workbook){workbook, facts, plain, has_overview,
                          .namer = {"[]:*?/\\", '\'', LONGEST_NAME}};
    tl_namer_next(&book->namer, TL_TEXT("History")); /* which Excel keeps for itself */
    if (plain)
        return;
    tl_namer_next(&book->namer, TL_TEXT("source"));
    if (has_overview)
        tl_namer_next(&book->namer, TL_TEXT(TL_OVERVIEW));
    add_formats(book);
}

void tl_workbook_end(tl_workbook *book) {
    tl_namer_free(&book->namer);
    tl_buffer_free(&book->text);
    tl_buffer_free(&book->escaped);
}

/* Excel reads _x0041_ as the letter A, unless its first underscore is spelled that way too. */
static bool begins_escape(const char *at) {
    if (at[0] != '_' || at[1] != 'x')
        return false;
    size_t size = 2;
    while (size < 6 && tl_hex_value(at[size]) >= 0)
        size++;
    return size == 6 && at[size] == '_';
}

/* libxlsxwriter takes text between <r> and </r> for markup of its own, and writes it raw. */
static bool is_markup(const char *text) {
    return strncmp(text, "<r>", 3) == 0;
}

/* Escapes the text, and cuts it with a mark if it is too long for a cell. */
static const char *within_limit(tl_workbook *book, const char *text, size_t whole_size) {
    tl_buffer *escaped = &book->escaped;
    size_t units = 0;
    size_t safe_size = 0;
    escaped->size = 0;
    for (const char *at = text; *at && units <= LONGEST_TEXT; at++) {
        unsigned char byte = (unsigned char)*at;
        tl_text spelling = begins_escape(at)               ? TL_TEXT("_x005F_")
                           : at == text && is_markup(text) ? TL_TEXT("_x003C_")
                                                           : (tl_text){at, 1};
        bool continues = (byte & 0xC0) == 0x80;
        if (!continues && units <= LONGEST_TEXT - ROOM_FOR_MARK)
            safe_size = escaped->size;
        units += continues ? 0 : byte >= 0xF0 ? 2 : spelling.size;
        tl_put(escaped, spelling);
    }
    if (units > LONGEST_TEXT) {
        escaped->size = safe_size;
        tl_put_format(escaped, "… [cut; %zu bytes in all]", whole_size);
    }
    return tl_buffer_string(escaped);
}

void tl_write_text(tl_workbook *book, lxw_worksheet *worksheet, lxw_row_t row, lxw_col_t column,
                   tl_text text, lxw_format *format) {
    book->text.size = 0;
    tl_put_legible(&book->text, tl_text_first(text, 4 * (size_t)LONGEST_TEXT), TL_KEEP_LINES);
    const char *string = tl_buffer_string(&book->text);
    if (book->text.size > LONGEST_TEXT || strstr(string, "_x") || is_markup(string))
        string = within_limit(book, string, text.size);
    if (worksheet_write_string(worksheet, row, column, string, format) != LXW_NO_ERROR)
        tl_out_of_memory();
}

static lxw_format *number_format(tl_workbook *book, const tl_number_style *style, double value) {
    if (!style->numeric || (style->identifier && fabs(value) < 1e9))
        return NULL;
    return tl_needs_exponent(style, value) ? book->exponent : book->fixed[style->decimals];
}

static void write_row(tl_workbook *book, const tile *part, lxw_row_t row,
                      const tl_number_style *styles) {
    for (lxw_col_t column = 0; column < part->column_count; column++) {
        tl_cell cell = tl_sheet_get(part->sheet, part->first_row + row - 1,
                                    part->order[part->first_column + column]);
        double value = tl_cell_number(cell);
        if (tl_cell_is_text(cell))
            tl_write_text(book, part->worksheet, row, column, tl_cell_text(cell),
                          part->prose ? book->wrapped : NULL);
        else if (cell.kind == TL_CELL_FLAG)
            worksheet_write_boolean(part->worksheet, row, column, cell.integer != 0, NULL);
        else if (!isnan(value))
            worksheet_write_number(part->worksheet, row, column, value,
                                   number_format(book, &styles[column], value));
    }
}

static double fitted_width(tl_workbook *book, const tile *part, uint32_t column,
                           const tl_number_style *style) {
    const tl_sheet_column *cells = &part->sheet->columns.items[column];
    size_t width = 0;
    double greatest = 0;
    TL_EACH(cell, cells->cells) {
        width = TL_MAX(width, tl_cell_text(*cell).size);
        greatest = fmax(greatest, fabs(tl_cell_number(*cell)));
    }
    width = TL_MIN(width, part->prose          ? WIDEST_PROSE
                          : book->has_overview ? NARROW_TEXT
                                               : WIDEST_TEXT);
    book->text.size = 0;
    if (style->numeric && !tl_needs_exponent(style, greatest))
        tl_put_grouped(&book->text, greatest, style->decimals);
    width = TL_MAX(width, book->text.size + 1);
    width =
        TL_MAX(width, TL_MIN(cells->title.size, book->has_overview ? NARROW_TITLE : WIDEST_TITLE) +
                          BUTTON_WIDTH);
    return (double)TL_MAX(width, LEAST_WIDTH) + 2;
}

static void add_bars(const tile *part, lxw_col_t column, double full_share) {
    lxw_conditional_format bars = {
        .type = LXW_CONDITIONAL_DATA_BAR,
        .bar_color = BAR_COLOUR,
        .bar_solid = true,
        .bar_no_border = true,
        .min_rule_type = LXW_CONDITIONAL_RULE_TYPE_NUMBER,
        .max_rule_type = LXW_CONDITIONAL_RULE_TYPE_NUMBER,
        .max_value = full_share,
    };
    worksheet_conditional_format_range(part->worksheet, 1, column, (lxw_row_t)part->row_count,
                                       column, &bars);
}

static void begin_column(tl_workbook *book, const tile *part, lxw_col_t column,
                         const tl_number_style *style) {
    uint32_t place = part->order[part->first_column + column];
    tl_write_text(book, part->worksheet, 0, column, part->sheet->columns.items[place].title,
                  style->numeric ? book->number_title : book->text_title);
    if (!book->plain || part->hidden[place])
        worksheet_set_column_opt(part->worksheet, column, column,
                                 fitted_width(book, part, place, style), NULL,
                                 &(lxw_row_col_options){.hidden = part->hidden[place]});
    if (!book->plain && style->full_share > 0 && part->row_count)
        add_bars(part, column, style->full_share);
}

/* The columns up to the row's name stay in sight, if they are few. */
static lxw_col_t frozen_columns(const tl_workbook *book, const tile *part) {
    enum { FIT_ON_SCREEN = 8, MOST_FROZEN = 3 };
    uint32_t name =
        book->has_overview && !part->prose ? TL_COLUMN(part->sheet, TL_IS_NAME) : TL_NONE;
    if (part->column_count <= FIT_ON_SCREEN)
        return 0;
    for (uint32_t column = 0; column < MOST_FROZEN; column++)
        if (part->order[part->first_column + column] == name)
            return (lxw_col_t)(column + 1);
    return 1;
}

/* Not every spreadsheet makes room for titles that wrap. */
static void fit_titles(const tile *part) {
    enum { MOST_LINES = 3 };
    size_t lines = 1;
    TL_EACH(column, part->sheet->columns)
        lines = TL_MAX(lines, (column->title.size + NARROW_TITLE - 1) / NARROW_TITLE);
    worksheet_set_row(part->worksheet, 0, LXW_DEF_ROW_HEIGHT * (double)TL_MIN(lines, MOST_LINES),
                      NULL);
}

static void write_tile(tl_workbook *book, const tile *part) {
    if (book->has_overview)
        fit_titles(part);
    tl_number_style *styles = TL_NEW(tl_number_style, part->column_count);
    for (lxw_col_t column = 0; column < part->column_count; column++) {
        styles[column] = tl_number_style_of(part->sheet, part->order[part->first_column + column]);
        begin_column(book, part, column, &styles[column]);
    }
    for (lxw_row_t row = 1; row <= part->row_count; row++)
        write_row(book, part, row, styles);
    tl_free(styles);
    if (book->plain || !part->column_count)
        return;
    worksheet_freeze_panes(part->worksheet, 1, frozen_columns(book, part));
    worksheet_autofilter(part->worksheet, 0, 0, (lxw_row_t)part->row_count,
                         (lxw_col_t)(part->column_count - 1));
    worksheet_set_landscape(part->worksheet);
}

/* Which columns the "#hide" lines name; release with tl_free(). */
static bool *hidden_columns(const tl_facts *facts, const tl_sheet *sheet) {
    bool *hidden = TL_NEW(bool, sheet->columns.count);
    tl_json_document document = {0};
    tl_arena arena = {0};
    TL_EACH(fact, *facts) {
        if (!tl_text_starts(fact->line, "#hide\t") ||
            !tl_text_equal(tl_tag_text(fact->tags, "sheet", &arena), sheet->name))
            continue;
        TL_JSON_EACH(title, tl_json_parse(&document, tl_tag_find(fact->tags, "columns"))) {
            uint32_t column = tl_sheet_find(sheet, tl_json_text(title, &arena).data);
            if (column != TL_NONE)
                hidden[column] = true;
        }
    }
    tl_json_free(&document);
    tl_arena_free(&arena);
    return hidden;
}

/* Release with tl_free(). */
static uint32_t *order_of(const tl_workbook *book, const tl_sheet *sheet) {
    return book->has_overview ? tl_view_of(sheet).columns.items : tl_identity(sheet->columns.count);
}

lxw_col_t tl_worksheet_column(const tl_workbook *book, const tl_sheet *sheet, uint32_t column) {
    uint32_t *order = order_of(book, sheet);
    lxw_col_t place = 0;
    while (order[place] != column)
        place++;
    tl_free(order);
    return place;
}

lxw_worksheet *tl_worksheet_add(tl_workbook *book, const tl_sheet *sheet, bool is_source) {
    lxw_worksheet *first = NULL;
    bool *hidden = hidden_columns(book->facts, sheet);
    uint32_t *order = order_of(book, sheet);
    tile part = {sheet, .prose = tl_matches_any(sheet->name, prose_sheets), .hidden = hidden,
                 .order = order};
    do {
        part.row_count = TL_MIN(sheet->row_count - part.first_row, MOST_ROWS);
        part.column_count =
            (uint32_t)TL_MIN(sheet->columns.count - part.first_column, MOST_COLUMNS);
        part.worksheet = workbook_add_worksheet(
            book->workbook,
            is_source && !first ? "source" : tl_namer_next(&book->namer, sheet->name));
        if (!part.worksheet)
            tl_out_of_memory();
        write_tile(book, &part);
        first = first ? first : part.worksheet;
        part.first_column += part.column_count;
        if (part.first_column == sheet->columns.count) {
            part.first_column = 0;
            part.first_row += part.row_count;
        }
    } while (part.first_column || part.first_row < sheet->row_count);
    tl_free(hidden);
    tl_free(order);
    return first;
}
