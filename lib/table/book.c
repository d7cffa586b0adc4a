#include "table/book.h"

#include "base/map.h"
#include "stream/escape.h"
#include "table/titles.h"

enum { INFERRED = TL_COUNT_OF(tl_column_type_names) };

/* What reading must remember of a sheet. */
typedef struct {
    tl_sheet *sheet;
    tl_indices columns; /* of the fields of its latest header */
    tl_indices types;   /* of those fields: a tl_column_type, or INFERRED */
    tl_indices sources; /* of its rows */
} progress;

struct tl_book_builder {
    tl_book *book;
    tl_strings names;
    TL_VECTOR(progress) sheets; /* by the id of the name */
    tl_indices ranks;           /* of the sources */
    tl_buffer scratch;
};

static void read_header(tl_book_builder *load, tl_text name, tl_text fields) {
    tl_id id = tl_intern(&load->names, name);
    if (id == load->sheets.count) {
        TL_PUSH(load->sheets, (progress){.sheet = tl_sheet_new(name)});
        tl_book_add(load->book, TL_LAST(load->sheets).sheet);
    }
    progress *target = &load->sheets.items[id];
    target->columns.count = target->types.count = 0;
    tl_map uses = {0};
    tl_arena arena = {0};
    for (tl_text field; tl_text_split(&fields, '\t', &field);) {
        tl_text title = tl_unescape(field, &load->scratch);
        uint32_t column = tl_sheet_column_for(target->sheet, title);
        uint32_t earlier = tl_map_get(&uses, column) + 1;
        tl_map_set(&uses, column, earlier);
        if (earlier) /* a repeated title gets a column of its own */
            column = tl_sheet_column_for(
                target->sheet, tl_arena_format(&arena, "%.*s.%u", TL_SPELL(title), earlier));
        TL_PUSH(target->columns, column);
        TL_PUSH(target->types, INFERRED);
    }
    tl_map_free(&uses);
    tl_arena_free(&arena);
}

static void read_types(progress *target, tl_text fields) {
    tl_indices types = {0};
    for (tl_text field; tl_text_split(&fields, '\t', &field);) {
        uint32_t type = 0;
        while (type < INFERRED && !tl_text_is(field, tl_column_type_names[type]))
            type++;
        TL_PUSH(types, type);
    }
    /* A filter may have appended columns to the header and rows alone. If it removed some, the
     * types no longer line up, and are inferred. */
    for (size_t i = 0; i < types.count && types.count <= target->types.count; i++)
        target->types.items[i] = types.items[i];
    TL_RELEASE(types);
}

/* Meanings go by title, so they hold whichever columns a filter has added, moved or removed. */
static void read_meanings(tl_book_builder *load, tl_sheet *sheet, tl_text fields) {
    for (tl_text field; tl_text_split(&fields, '\t', &field);) {
        const char *equals = memrchr(field.data, '=', field.size);
        if (!equals)
            continue;
        tl_text title = tl_unescape(tl_text_between(field.data, equals), &load->scratch);
        if (tl_strings_find(&sheet->titles, title) != TL_NONE)
            tl_sheet_describe(sheet, title,
                              tl_meaning_parse(tl_text_between(equals + 1, tl_text_end(field))));
    }
}

static bool read_row(tl_book_builder *load, progress *target, const tl_line *line, tl_text fields,
                     tl_error *error) {
    size_t row = tl_sheet_add_row(target->sheet);
    TL_PUSH(target->sources, (uint32_t)load->ranks.count - 1);
    size_t count = 0;
    for (tl_text field; tl_text_split(&fields, '\t', &field); count++) {
        if (!field.size)
            continue;
        if (count >= target->columns.count)
            return tl_line_fail(line,
                                "the row has more cells than its #sheet line has titles; "
                                "change both alike",
                                error);
        tl_text text = tl_unescape(field, &load->scratch);
        bool is_text = target->types.items[count] == TL_COLUMN_TEXT;
        tl_sheet_set(target->sheet, row, target->columns.items[count],
                     is_text ? tl_text_cell(text) : tl_cell_parse(text));
    }
    return true;
}

tl_text tl_sheet_name_in(tl_text line) {
    tl_text kind = TL_ABSENT;
    tl_text name = TL_ABSENT;
    tl_text_split(&line, '\t', &kind);
    tl_text_split(&line, '\t', &name);
    bool describes = tl_text_is(kind, "#types") || tl_text_is(kind, "#fields");
    return describes ? tl_text_after(name, strlen("sheet=")) : name;
}

static bool read_line(tl_book_builder *load, const tl_line *line, tl_error *error) {
    tl_text fields = line->text;
    tl_text kind = TL_ABSENT;
    tl_text name = TL_ABSENT;
    tl_text_split(&fields, '\t', &kind);
    tl_text_split(&fields, '\t', &name);
    bool is_types = tl_text_is(kind, "#types");
    bool describes = is_types || tl_text_is(kind, "#fields");
    name = tl_unescape(tl_sheet_name_in(line->text), &load->scratch);
    if (tl_text_is(kind, "#sheet")) {
        read_header(load, name, fields);
        return true;
    }
    tl_id id = tl_strings_find(&load->names, name);
    if (id >= load->sheets.count)
        return describes || tl_line_fail(line,
                                         "no #sheet line comes before this row; keep "
                                         "the header when filtering, and do not sort it",
                                         error);
    if (!describes)
        return read_row(load, &load->sheets.items[id], line, fields, error);
    if (is_types)
        read_types(&load->sheets.items[id], fields);
    else
        read_meanings(load, load->sheets.items[id].sheet, fields);
    return true;
}

static void add_origin(const tl_book_builder *load, const progress *target, tl_role role) {
    const char *title = tl_role_name(role);
    if (tl_sheet_find(target->sheet, title) != TL_NONE)
        return;
    uint32_t column =
        tl_sheet_describe(target->sheet, tl_text_of(title), (tl_meaning){role, TL_KEY});
    for (size_t row = 0; row < target->sources.count; row++) {
        uint32_t source = target->sources.items[row];
        tl_sheet_set(target->sheet, row, column,
                     tl_integer_cell(role == TL_IS_RANK ? load->ranks.items[source] : source + 1));
    }
    tl_sheet_move_column(target->sheet, column, 0);
}

static void tell_sources_apart(const tl_book_builder *load, const progress *target) {
    tl_map source_of_rank = {0};
    bool ranks_suffice = true;
    TL_EACH(source, target->sources) {
        uint32_t other = tl_map_set(&source_of_rank, load->ranks.items[*source], *source);
        ranks_suffice &= other == TL_NONE || other == *source;
    }
    if (source_of_rank.count > 1)
        add_origin(load, target, TL_IS_RANK);
    if (!ranks_suffice)
        add_origin(load, target, TL_IS_SOURCE);
    tl_map_free(&source_of_rank);
}

static bool take_line(void *context, const tl_line *line, tl_error *error) {
    tl_book_builder *load = context;
    if (line->kind == TL_LINE_BEGIN)
        TL_PUSH(load->ranks, line->rank);
    else if (line->kind == TL_LINE_FACT)
        tl_facts_add(&load->book->facts, line->text);
    return line->kind != TL_LINE_SHEET || read_line(load, line, error);
}

tl_book_builder *tl_book_builder_open(tl_book *book) {
    tl_book_builder *builder = TL_NEW(tl_book_builder, 1);
    builder->book = book;
    return builder;
}

tl_sink tl_book_sink(tl_book_builder *builder) {
    return (tl_sink){take_line, builder};
}

void tl_book_builder_close(tl_book_builder *builder) {
    TL_EACH(target, builder->sheets) {
        tell_sources_apart(builder, target);
        tl_describe_by_titles(target->sheet);
        TL_RELEASE(target->columns);
        TL_RELEASE(target->types);
        TL_RELEASE(target->sources);
    }
    TL_RELEASE(builder->sheets);
    TL_RELEASE(builder->ranks);
    tl_strings_free(&builder->names);
    tl_buffer_free(&builder->scratch);
    tl_free(builder);
}

tl_sheet *tl_book_find(const tl_book *book, const char *name) {
    TL_EACH(sheet, book->sheets)
        if (tl_text_is((*sheet)->name, name))
            return *sheet;
    return NULL;
}

tl_words tl_book_names(const tl_book *book) {
    tl_words names = {0};
    TL_EACH(sheet, book->sheets)
        TL_PUSH(names, (*sheet)->name.data);
    return names;
}

void tl_book_select(tl_book *book, const uint32_t *places, size_t count) {
    tl_book rest = {.sheets = book->sheets};
    *book = (tl_book){.facts = book->facts};
    for (size_t i = 0; i < count; i++) {
        TL_PUSH(book->sheets, rest.sheets.items[places[i]]);
        rest.sheets.items[places[i]] = NULL;
    }
    tl_book_free(&rest);
}

void tl_book_add(tl_book *book, tl_sheet *sheet) {
    TL_PUSH(book->sheets, sheet);
}

bool tl_book_write(const tl_book *book, uint32_t rank, tl_output *output, tl_error *error) {
    tl_put_begin(&output->buffer, rank);
    tl_put_facts(&output->buffer, &book->facts);
    TL_EACH(sheet, book->sheets)
        if (!tl_sheet_write(*sheet, output, error))
            return false;
    tl_put_string(&output->buffer, book->sheets.count ? "" : TL_NO_SHEET_LINE);
    tl_put_end(&output->buffer);
    return tl_output_drain(output, error);
}

void tl_book_free(tl_book *book) {
    TL_EACH(sheet, book->sheets)
        tl_sheet_free(*sheet);
    TL_RELEASE(book->sheets);
    tl_facts_free(&book->facts);
}
