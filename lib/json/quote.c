#include "json/quote.h"

#include "base/utf8.h"

enum { UNICODE_ESCAPE_BYTES = 6 };

static const char escape_letters[] = "\"\\/bfnrt";
static const char escaped_bytes[] = "\"\\/\b\f\n\r\t";

void tl_put_json_string(tl_buffer *buffer, tl_text text) {
    tl_put_char(buffer, '"');
    const char *end = tl_text_end(text);
    for (const char *at = text.data; at != end;) {
        const char *plain = at;
        while (at < end && *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
            at++;
        tl_put(buffer, tl_text_between(plain, at));
        if (at == end)
            break;
        uint32_t code;
        size_t size = tl_utf8_decode(at, end, &code);
        const char *special = *at ? strchr(escaped_bytes, *at) : NULL;
        if (special)
            tl_put(buffer, (tl_text){(char[]){'\\', escape_letters[special - escaped_bytes]}, 2});
        else if (tl_utf8_printable(at, end))
            tl_put(buffer, (tl_text){at, size});
        else
            tl_put_format(buffer, "\\u%04x", size ? code : TL_REPLACEMENT_CHARACTER);
        at += TL_MAX(size, 1);
    }
    tl_put_char(buffer, '"');
}

/* The UTF-16 unit of a \uXXXX escape, or -1. */
static int32_t unit_at(const char *at, const char *end) {
    if (end - at < UNICODE_ESCAPE_BYTES || at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (int i = 2; i < UNICODE_ESCAPE_BYTES; i++) {
        if (tl_hex_value(at[i]) < 0)
            return -1;
        unit = unit * 16 + tl_hex_value(at[i]);
    }
    return unit;
}

size_t tl_json_escape_size(const char *at, const char *end) {
    if (end - at >= 2 && at[1] && strchr(escape_letters, at[1]))
        return 2;
    return unit_at(at, end) >= 0 ? UNICODE_ESCAPE_BYTES : 0;
}

static const char *put_unicode(tl_buffer *buffer, const char *at, const char *end) {
    uint32_t unit = (uint32_t)unit_at(at, end);
    at += UNICODE_ESCAPE_BYTES;
    uint32_t paired = tl_utf16_pair(unit, (uint32_t)unit_at(at, end));
    char *out = tl_buffer_reserve(buffer, TL_UTF8_LONGEST);
    buffer->size += tl_utf8_encode(paired ? paired : unit, out);
    return paired ? at + UNICODE_ESCAPE_BYTES : at;
}

tl_text tl_json_unquote(tl_text value, tl_buffer *scratch) {
    if (value.size < 2 || value.data[0] != '"' || value.data[value.size - 1] != '"')
        return value;
    const char *at = value.data + 1;
    const char *end = value.data + value.size - 1;
    if (!memchr(at, '\\', (size_t)(end - at)))
        return tl_text_between(at, end);
    scratch->size = 0;
    while (at < end) {
        size_t size = *at == '\\' ? tl_json_escape_size(at, end) : 0;
        if (size == UNICODE_ESCAPE_BYTES) {
            at = put_unicode(scratch, at, end);
        } else if (size) {
            tl_put_char(scratch, escaped_bytes[strchr(escape_letters, at[1]) - escape_letters]);
            at += size;
        } else {
            tl_put_char(scratch, *at++);
        }
    }
    return tl_buffer_text(scratch);
}
