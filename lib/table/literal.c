#include "table/literal.h"

#include "base/utf8.h"
#include "json/quote.h"

void tl_put_python_string(tl_buffer *buffer, tl_text text) {
    char quote = tl_text_has(text, "'") && !tl_text_has(text, "\"") ? '"' : '\'';
    const char *end = tl_text_end(text);
    tl_put_char(buffer, quote);
    for (const char *at = text.data; at != end;) {
        const char *plain = at;
        while (at < end && *at >= ' ' && *at <= '~' && *at != quote && *at != '\\')
            at++;
        tl_put(buffer, tl_text_between(plain, at));
        if (at == end)
            break;
        size_t size = tl_utf8_printable(at, end);
        if (*at == quote || *at == '\\')
            tl_put_char(buffer, '\\');
        if (size)
            tl_put(buffer, (tl_text){at, size});
        else if (*at == '\n' || *at == '\t')
            tl_put_string(buffer, *at == '\n' ? "\\n" : "\\t");
        else
            tl_put_format(buffer, "\\x%02x", (unsigned char)*at);
        at += TL_MAX(size, 1);
    }
    tl_put_char(buffer, quote);
}

void tl_put_python_cell(tl_buffer *buffer, tl_cell cell) {
    if (cell.kind == TL_CELL_EMPTY)
        tl_put_string(buffer, "None");
    else if (cell.kind == TL_CELL_TEXT)
        tl_put_python_string(buffer, tl_cell_text(cell));
    else
        tl_put_cell(buffer, cell);
}

void tl_put_python_comma(tl_buffer *buffer) {
    if (buffer->size && !strchr("[({", buffer->data[buffer->size - 1]))
        tl_put_string(buffer, ", ");
}

void tl_put_python_key(tl_buffer *buffer, tl_text key) {
    tl_put_python_comma(buffer);
    tl_put_python_string(buffer, key);
    tl_put_string(buffer, ": ");
}

static tl_cell scalar_cell(tl_text json, tl_buffer *scratch) {
    if (tl_text_starts(json, "\""))
        return tl_text_cell(tl_json_unquote(json, scratch));
    if (tl_text_is(json, "true") || tl_text_is(json, "false"))
        return tl_flag_cell(json.data[0] == 't');
    return tl_text_is(json, "null") ? TL_EMPTY : tl_cell_parse(json);
}

static const char *scalar_end(const char *at, const char *end) {
    if (*at != '"') {
        do
            at++;
        while (at < end && *at != ',' && *at != ']' && *at != '}' && *at != ':');
        return at;
    }
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at + (at < end);
}

void tl_put_python_json(tl_buffer *buffer, tl_text json, tl_sequence_style style) {
    bool tuples = style == TL_AS_TUPLES;
    tl_buffer scratch = {0};
    tl_buffer has_comma = {0}; /* for each open container; a tuple of one needs a last comma */
    const char *end = tl_text_end(json);
    for (const char *at = json.data, *next; at != end; at = next) {
        next = at + 1;
        if (*at == '[' || *at == '{') {
            tl_put_char(buffer, (char)(*at == '[' && tuples ? '(' : *at));
            tl_put_char(&has_comma, false);
        } else if ((*at == ']' || *at == '}') && has_comma.size) {
            bool single = !has_comma.data[--has_comma.size] && at[-1] != '[';
            tl_put_string(buffer, *at == '}' ? "}" : !tuples ? "]" : single ? ",)" : ")");
        } else if ((*at == ',' || *at == ':') && has_comma.size) {
            has_comma.data[has_comma.size - 1] = true;
            tl_put_string(buffer, *at == ',' ? ", " : ": ");
        } else if (!tl_is_blank(*at)) {
            next = has_comma.size ? scalar_end(at, end) : end;
            tl_put_python_cell(buffer, scalar_cell(tl_text_between(at, next), &scratch));
        }
    }
    tl_buffer_free(&scratch);
    tl_buffer_free(&has_comma);
}

tl_cell tl_cell_from_json(tl_text json, tl_sequence_style style, tl_buffer *scratch) {
    if (!tl_text_starts(json, "[") && !tl_text_starts(json, "{"))
        return scalar_cell(json, scratch);
    scratch->size = 0;
    tl_put_python_json(scratch, json, style);
    return tl_literal_cell(tl_buffer_text(scratch));
}
