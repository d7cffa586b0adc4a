#include "render/json.h"

#include "stream/escape.h"
#include "tree/load.h"
#include "json/quote.h"
#include "json/repair.h"

static const char *const event_keys[] = {"kind", "rank",     "uid",    "parent", "pid",
                                         "tid",  "start_ns", "dur_ns", "name",   NULL};
static const char *const fact_keys[] = {"fact", "rank", NULL};

typedef struct {
    tl_output output;
    bool facts;
    tl_strings keys;          /* of all tags so far */
    TL_VECTOR(tl_text) value; /* by key: its last value on the current line */
    tl_indices line_keys;
    tl_buffer key, scratch, clean;
} writer;

static void put_key(tl_buffer *line, tl_text key) {
    tl_put_char(line, ',');
    tl_put_json_string(line, key);
    tl_put_char(line, ':');
}

static bool is_json(tl_text text, writer *state) {
    /* The repairer reads a value only up to what must follow one. */
    state->scratch.size = 0;
    tl_put(&state->scratch, text);
    tl_put_char(&state->scratch, ']');
    tl_repair check = {tl_buffer_text(&state->scratch), .is_all = true, .is_item = true};
    return tl_json_repair(&check, &state->clean) == TL_JSON_READ && !check.repaired &&
           check.size == text.size;
}

/* A filter may have written anything, so what is not JSON goes out as a string. */
static void put_tag_value(writer *state, tl_text value) {
    if (is_json(value, state))
        tl_put(&state->output.buffer, tl_buffer_text(&state->clean));
    else
        tl_put_json_string(&state->output.buffer, value);
}

static tl_id key_of(writer *state, tl_text written, const char *const *taken) {
    tl_text key = tl_unescape(written, &state->scratch);
    state->key.size = 0;
    tl_put_string(&state->key, tl_fits_any(key, taken, tl_text_is) ? "arg." : "");
    tl_put(&state->key, key);
    tl_id id = tl_intern(&state->keys, tl_buffer_text(&state->key));
    if (id == state->value.count)
        TL_PUSH(state->value, TL_ABSENT);
    return id;
}

/* Ends the object. Each key goes out once, since readers differ on what a repeated one means. */
static void put_tags(writer *state, tl_text tags, const char *const *taken) {
    state->line_keys.count = 0;
    for (tl_tag tag; tl_tags_next(&tags, &tag);) {
        tl_id id = key_of(state, tag.key, taken);
        if (!state->value.items[id].data)
            TL_PUSH(state->line_keys, id);
        state->value.items[id] = tag.value;
    }
    TL_EACH(id, state->line_keys) {
        put_key(&state->output.buffer, tl_string(&state->keys, *id));
        put_tag_value(state, state->value.items[*id]);
        state->value.items[*id] = TL_ABSENT;
    }
    tl_put_string(&state->output.buffer, "}\n");
}

static void put_scalar(tl_buffer *line, tl_cell cell) {
    if (cell.kind == TL_CELL_EMPTY)
        tl_put_string(line, "null");
    else if (cell.kind == TL_CELL_FLAG)
        tl_put_string(line, cell.integer ? "true" : "false");
    else if (tl_cell_is_text(cell))
        tl_put_json_string(line, tl_cell_text(cell));
    else
        tl_put_cell(line, cell);
}

static void put_member(tl_buffer *line, const char *key, tl_cell cell) {
    put_key(line, tl_text_of(key));
    put_scalar(line, cell);
}

static tl_cell uid_cell(uint32_t uid) {
    return uid < TL_ROOT ? tl_integer_cell(uid) : TL_EMPTY;
}

static tl_cell id_cell(tl_text id) {
    tl_cell cell = tl_cell_parse(id);
    return cell.kind == TL_CELL_INTEGER ? cell : tl_text_cell(id);
}

static void put_event(writer *state, const tl_event *event) {
    tl_buffer *line = &state->output.buffer;
    tl_put_string(line, "{\"kind\":");
    tl_put_json_string(line, event->unknown_kind.data ? event->unknown_kind
                                                      : tl_text_of(tl_kind_name(event->kind)));
    put_member(line, "rank", tl_integer_cell(event->rank));
    put_member(line, "uid", uid_cell(event->uid));
    put_member(line, "parent", uid_cell(event->parent));
    put_member(line, "pid", id_cell(event->pid));
    put_member(line, "tid", id_cell(event->tid));
    put_member(line, "start_ns", tl_integer_cell(event->start_ns));
    put_member(line, "dur_ns", tl_integer_cell(event->dur_ns));
    put_member(line, "name", tl_text_cell(event->name));
    put_tags(state, event->tags, event_keys);
}

static void put_fact(writer *state, const tl_fact *fact) {
    if (!state->facts || fact->kind == TL_FACT_OTHER)
        return;
    tl_text rest = tl_text_after(fact->line, 1);
    tl_text kind = TL_ABSENT;
    tl_text_split(&rest, '\t', &kind);
    tl_put_string(&state->output.buffer, "{\"fact\":");
    tl_put_json_string(&state->output.buffer, kind);
    put_member(&state->output.buffer, "rank", tl_integer_cell(fact->rank));
    put_tags(state, fact->tags, fact_keys);
}

static bool take_line(void *context, const tl_line *line, tl_error *error) {
    writer *state = context;
    if (line->kind == TL_LINE_EVENT)
        put_event(state, &line->event);
    else if (line->kind == TL_LINE_FACT)
        put_fact(state, &line->fact);
    return tl_output_drain(&state->output, error);
}

/* Reads the quoted string that begins `rest` into `plain`. False if it does not end. */
static bool take_python_string(tl_text *rest, tl_buffer *plain) {
    plain->size = 0;
    for (size_t at = 1; at < rest->size; at++) {
        if (rest->data[at] == rest->data[0]) {
            *rest = tl_text_after(*rest, at + 1);
            return true;
        }
        /* But for those of quotes, a literal's escapes are those of a stream's fields. */
        if (rest->data[at] == '\\' && ++at < rest->size && rest->data[at] != rest->data[0])
            tl_put_char(plain, '\\');
        tl_put(plain, tl_text_first(tl_text_after(*rest, at), at < rest->size));
    }
    return false;
}

/* Reads the number, None, True or False that begins `rest`. False if there is none. */
static bool take_python_word(tl_text *rest, tl_cell *cell) {
    size_t size = 0;
    while (size < rest->size && !strchr(",:)]} ", rest->data[size]))
        size++;
    tl_text word = tl_text_first(*rest, size);
    *rest = tl_text_after(*rest, size);
    bool is_missing = tl_fits_any(word, TL_LIST("None", "nan", "inf", "-inf"), tl_text_is);
    *cell = is_missing ? TL_EMPTY : tl_cell_parse(word);
    return size && !tl_cell_is_text(*cell);
}

/* Respells a Python literal token by token; is_json() then judges its grammar. */
static bool respell_literal(tl_text rest, tl_buffer *json, writer *state) {
    int64_t open_tuples = 0; /* an interval such as (0, 5] is no literal */
    for (tl_cell cell; (rest = tl_text_trim(rest)).size;) {
        char first = rest.data[0];
        if (first == '\'' || first == '"') {
            if (!take_python_string(&rest, &state->scratch))
                return false;
            tl_put_json_string(json, tl_unescape(tl_buffer_text(&state->scratch), &state->clean));
        } else if (first && strchr("()[]{},:", first)) {
            rest = tl_text_after(rest, 1);
            open_tuples += (first == '(') - (first == ')');
            if (first != ',' || !tl_text_starts(rest, ")"))
                tl_put_char(json, (char)(first == '(' ? '[' : first == ')' ? ']' : first));
        } else if (take_python_word(&rest, &cell)) {
            const char *key_quote = tl_text_starts(rest, ":") ? "\"" : "";
            tl_put_string(json, key_quote);
            put_scalar(json, cell);
            tl_put_string(json, key_quote);
        } else {
            return false;
        }
    }
    return !open_tuples;
}

/* A name is text whatever it looks like. Other text may spell a literal, or be a number in a
 * column that also holds words. */
static void put_cell(writer *state, tl_cell cell, tl_meaning meaning) {
    tl_text text = tl_cell_text(cell);
    if (text.size && meaning.role != TL_IS_NAME) {
        state->key.size = 0;
        if (tl_fits_any(text, TL_LIST("(", "[", "{"), tl_text_starts) &&
            respell_literal(text, &state->key, state) &&
            is_json(tl_buffer_text(&state->key), state)) {
            tl_put(&state->output.buffer, tl_buffer_text(&state->key));
            return;
        }
        if (meaning.unit || !meaning.role || meaning.role == TL_IS_PARAMETER)
            cell = tl_cell_parse(text);
    }
    put_scalar(&state->output.buffer, cell);
}

static tl_text title_of(const tl_sheet_column *column) {
    return tl_text_is(column->title, "sheet") ? TL_TEXT("column.sheet") : column->title;
}

static void put_titles(tl_buffer *line, const tl_sheet *sheet) {
    tl_put_string(line, "{\"fact\":\"sheet\"");
    put_member(line, "name", tl_text_cell(sheet->name));
    tl_put_string(line, ",\"columns\":[");
    TL_EACH(column, sheet->columns) {
        tl_put_string(line, column == sheet->columns.items ? "" : ",");
        tl_put_json_string(line, title_of(column));
    }
    tl_put_string(line, "]}\n");
}

static void put_sheet(writer *state, const tl_sheet *sheet, tl_error *error) {
    tl_buffer *line = &state->output.buffer;
    if (state->facts)
        put_titles(line, sheet);
    for (size_t row = 0; row < sheet->row_count && tl_output_drain(&state->output, error); row++) {
        tl_put_string(line, "{\"sheet\":");
        tl_put_json_string(line, sheet->name);
        for (uint32_t place = 0; place < sheet->columns.count; place++) {
            const tl_sheet_column *column = &sheet->columns.items[place];
            put_key(line, title_of(column));
            put_cell(state, tl_sheet_get(sheet, row, place), column->meaning);
        }
        tl_put_string(line, "}\n");
    }
}

static void put_book(writer *state, const tl_book *book, tl_error *error) {
    TL_EACH(fact, book->facts)
        put_fact(state, fact);
    for (size_t i = 0; i < book->sheets.count && !error->failed; i++)
        put_sheet(state, book->sheets.items[i], error);
}

static bool close_writer(writer *state, tl_error *error) {
    tl_strings_free(&state->keys);
    TL_RELEASE(state->value);
    TL_RELEASE(state->line_keys);
    tl_buffer_free(&state->key);
    tl_buffer_free(&state->scratch);
    tl_buffer_free(&state->clean);
    return tl_output_close(&state->output, error);
}

static bool write_book(const tl_book *book, const void *context, const char *path,
                       tl_error *error) {
    const tl_json_settings *settings = context;
    writer state = {.facts = settings->facts};
    if (tl_output_open(&state.output, path, error))
        put_book(&state, book, error);
    return close_writer(&state, error);
}

bool tl_json_lines(tl_words files, const tl_json_settings *settings, tl_error *error) {
    const tl_render_settings *render = &settings->render;
    if (render->sheets.count || render->pass || render->book)
        return tl_render(files, render, &(tl_renderer){write_book, settings}, error);
    writer state = {.facts = settings->facts};
    tl_book book = {0};
    tl_book_builder *builder = tl_book_builder_open(&book);
    tl_load_settings load = tl_load_defaults(render->filter.partial);
    load.sheets = tl_book_sink(builder);
    if (tl_output_open(&state.output, render->filter.output, error))
        tl_load_events(files, &load, (tl_sink){take_line, &state}, error);
    tl_book_builder_close(builder);
    if (!error->failed)
        put_book(&state, &book, error);
    tl_book_free(&book);
    return close_writer(&state, error);
}
