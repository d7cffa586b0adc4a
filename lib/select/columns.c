#include "select/columns.h"

#include "stream/escape.h"
#include "json/quote.h"

/* The fixed fields in the order of a line, and one that follows from them. */
static const char *const field_names[] = {"kind", "rank",  "uid", "parent", "pid",
                                          "tid",  "start", "dur", "name",   "end"};

enum { END = TL_COUNT_OF(field_names) - 1, TAG };

struct tl_plain_column {
    const char *name;
    size_t field;
};

bool tl_plain_columns_parse(tl_plain_columns *plain, const char *list, tl_error *error) {
    tl_text rest = tl_text_of(list);
    for (tl_text name; tl_text_split(&rest, ',', &name);) {
        name = tl_text_trim(name);
        if (!name.size)
            return tl_fail_usage(error,
                                 "--fields takes names with commas between, such as name,dur");
        size_t field = 0;
        while (field < TAG && !tl_text_is(name, field_names[field]))
            field++;
        TL_PUSH(plain->columns,
                (struct tl_plain_column){tl_arena_copy(&plain->arena, name).data, field});
    }
    return true;
}

void tl_plain_columns_free(tl_plain_columns *plain) {
    TL_RELEASE(plain->columns);
    tl_buffer_free(&plain->scratch);
    tl_arena_free(&plain->arena);
}

void tl_put_plain_header(tl_buffer *buffer, const tl_plain_columns *plain) {
    TL_EACH(column, plain->columns) {
        tl_put_escaped(buffer, tl_text_of(column->name));
        tl_put_char(buffer, column == &TL_LAST(plain->columns) ? '\n' : '\t');
    }
}

void tl_put_plain_row(tl_buffer *buffer, tl_plain_columns *plain, tl_text line,
                      const tl_event *event) {
    tl_text fields[END] = {{0}};
    for (size_t i = 0; i < END; i++)
        tl_text_split(&line, '\t', &fields[i]);
    TL_EACH(column, plain->columns) {
        if (column->field < END)
            tl_put_escaped(buffer, tl_unescape(fields[column->field], &plain->scratch));
        else if (column->field == TAG)
            tl_put_escaped(
                buffer, tl_json_unquote(tl_tag_find(event->tags, column->name), &plain->scratch));
        else if (event->start_ns == TL_MISSING)
            tl_put_char(buffer, '.');
        else
            tl_put_time(buffer, event->start_ns + event->dur_ns);
        tl_put_char(buffer, column == &TL_LAST(plain->columns) ? '\n' : '\t');
    }
}
