#include "formats/report/numerals.h"

/* The decimal marks with which a text is a number. */
enum { BY_POINT = 1, BY_COMMA = 2, BY_EITHER = 3 };

static const char *const no_values[] = {"nan",  "inf",   "-inf",    "none",   "n/a",
                                        "#n/a", "#num!", "#div/0!", "#value!"};

/* How each locale spells false and true. */
static const char *const flag_words[] = {"false", "true", "falsch", "wahr",
                                         "faux",  "vrai", "falso",  "verdadero"};

/* Thousands separators, besides whichever of point and comma is not the decimal mark. */
static const char *const group_marks[] = {" ", "'", "’", "\u00a0", "\u202f"};

static size_t find_word(tl_text text, const char *const *words, size_t count) {
    size_t place = 0;
    while (place < count && !tl_text_is_any_case(text, words[place]))
        place++;
    return place;
}

static size_t take_digits(tl_text *text, tl_buffer *plain) {
    size_t count = 0;
    while (count < text->size && tl_is_digit(text->data[count]))
        count++;
    tl_put(plain, tl_text_first(*text, count));
    *text = tl_text_after(*text, count);
    return count;
}

static bool take(tl_text *text, const char *mark) {
    bool found = tl_text_starts(*text, mark);
    *text = tl_text_after(*text, found ? strlen(mark) : 0);
    return found;
}

static bool take_group_mark(tl_text *text, int mark) {
    for (size_t i = 0; i < TL_COUNT_OF(group_marks); i++)
        if (take(text, group_marks[i]))
            return true;
    return take(text, mark == BY_POINT ? "," : ".");
}

/* Empty unless the text is a number with this decimal mark. */
static tl_cell read_number(tl_text text, int mark, tl_buffer *plain) {
    enum { GROUP = 3 };
    plain->size = 0;
    if (take(&text, "-") || take(&text, "−"))
        tl_put_char(plain, '-');
    bool from_zero = tl_text_starts(text, "0");
    size_t leading = take_digits(&text, plain);
    if (!leading)
        return TL_EMPTY;
    while (leading <= GROUP && !from_zero && take_group_mark(&text, mark))
        if (take_digits(&text, plain) != GROUP)
            return TL_EMPTY;
    if (take(&text, mark == BY_POINT ? "." : ","))
        tl_put_char(plain, '.');
    if (tl_text_starts(text, ".") ||
        (!tl_text_ends(tl_buffer_text(plain), ".") && text.size && tl_lower(text.data[0]) != 'e'))
        return TL_EMPTY;
    tl_put(plain, text);
    tl_cell cell = tl_cell_parse(tl_buffer_text(plain));
    return tl_cell_is_number(cell) ? cell : TL_EMPTY;
}

static int marks_of(tl_text text, tl_buffer *plain) {
    return (read_number(text, BY_POINT, plain).kind ? BY_POINT : 0) |
           (read_number(text, BY_COMMA, plain).kind ? BY_COMMA : 0);
}

typedef struct {
    tl_importer *importer;
    int proven; /* the marks that some number of the file must be read with */
    tl_buffer plain;
} converter;

static tl_text text_at(const converter *work, size_t row, uint32_t column) {
    return tl_text_trim(tl_cell_text(tl_sheet_get(work->importer->sheet, row, column)));
}

static bool survey_numbers(converter *work, uint32_t column) {
    int proven = 0;
    for (size_t row = 0; row < work->importer->sheet->row_count; row++) {
        tl_text text = text_at(work, row, column);
        int marks = marks_of(text, &work->plain);
        if (!marks && text.size &&
            find_word(text, no_values, TL_COUNT_OF(no_values)) == TL_COUNT_OF(no_values))
            return false;
        proven |= marks == BY_EITHER ? 0 : marks;
    }
    work->proven |= proven;
    return true;
}

/* The decimal mark for an ambiguous number such as 1,234; 0 if the file does not show it. */
static int settle_mark(const converter *work, tl_text text, char separator) {
    bool has_comma = tl_text_has(text, ",");
    if (!has_comma && !tl_text_has(text, "."))
        return BY_POINT;
    if (work->proven)
        return work->proven == BY_EITHER ? 0 : work->proven;
    return !has_comma ? BY_POINT : separator == ';' ? BY_COMMA : 0;
}

/* Returns the row that cannot be read, or TL_NONE. */
static uint32_t convert_numbers(converter *work, uint32_t column, char separator) {
    for (uint32_t row = 0; row < work->importer->sheet->row_count; row++) {
        tl_text text = text_at(work, row, column);
        int marks = marks_of(text, &work->plain);
        int mark = marks == BY_EITHER ? settle_mark(work, text, separator) : marks;
        if (marks && !mark)
            return row;
        tl_sheet_set(work->importer->sheet, row, column,
                     mark ? read_number(text, mark, &work->plain) : TL_EMPTY);
    }
    return TL_NONE;
}

static void convert_flags(converter *work, uint32_t column) {
    tl_sheet *sheet = work->importer->sheet;
    for (int converts = 0; converts < 2; converts++) {
        for (size_t row = 0; row < sheet->row_count; row++) {
            tl_text text = text_at(work, row, column);
            size_t word = find_word(text, flag_words, TL_COUNT_OF(flag_words));
            if (text.size && word == TL_COUNT_OF(flag_words))
                return;
            if (text.size && converts)
                tl_sheet_set(sheet, row, column, tl_flag_cell(word % 2));
        }
    }
}

bool tl_convert_numerals(tl_importer *importer, char separator, const char *file, tl_error *error) {
    converter work = {.importer = importer};
    tl_indices numeric = {0};
    for (uint32_t column = 0; importer->sheet && column < importer->sheet->columns.count;
         column++) {
        if (survey_numbers(&work, column))
            TL_PUSH(numeric, column);
        else
            convert_flags(&work, column);
    }
    TL_EACH(column, numeric) {
        uint32_t row = convert_numbers(&work, *column, separator);
        if (row != TL_NONE)
            tl_fail(error,
                    "%s:%u: '%.*s' may have a decimal mark or a thousands separator, and the "
                    "file's other numbers do not say which; save it with one decimal mark and no "
                    "thousands separators, or as .xlsx",
                    file, importer->lines.items[row], TL_BRIEF(text_at(&work, row, *column)));
    }
    TL_RELEASE(numeric);
    tl_buffer_free(&work.plain);
    return !error->failed;
}
