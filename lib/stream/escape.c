#include "stream/escape.h"

#include "base/utf8.h"

static bool is_plain_byte(char c) {
    return c >= ' ' && c <= '~' && c != '\\';
}

/* The same for eight at once. */
static bool is_plain_word(const char *at) {
    const uint64_t ones = UINT64_MAX / 0xFF;
    uint64_t word;
    memcpy(&word, at, sizeof word);
    uint64_t below_space = word - ones * ' ';
    uint64_t above_tilde = (word + ones) | word;
    uint64_t backslash = (word ^ (ones * '\\')) - ones;
    return !((below_space | above_tilde | backslash) & (ones * 0x80));
}

static __attribute__((noinline)) char *write_escaping(char *to, tl_text text) {
    static const char hex[] = "0123456789abcdef";
    const char *end = tl_text_end(text);
    for (const char *at = text.data; at != end;) {
        while (at < end && is_plain_byte(*at))
            *to++ = *at++;
        if (at == end)
            break;
        size_t size = tl_utf8_printable(at, end);
        unsigned char byte = (unsigned char)*at;
        if (byte == '\\' || byte == '\t' || byte == '\n')
            to = mempcpy(to, byte == '\\' ? "\\\\" : byte == '\t' ? "\\t" : "\\n", 2);
        else if (size)
            to = mempcpy(to, at, size);
        else
            to = mempcpy(to, (char[]){'\\', 'x', hex[byte >> 4], hex[byte & 0xF]}, 4);
        at += TL_MAX(size, 1);
    }
    return to;
}

/* Nearly every text is plain. Its last word may overlap the one before. */
char *tl_write_escaped(char *to, tl_text text) {
    enum { WORD = sizeof(uint64_t) };
    bool is_plain = true;
    if (text.size < WORD) {
        for (size_t at = 0; at < text.size; at++) {
            is_plain &= is_plain_byte(text.data[at]);
            to[at] = text.data[at];
        }
    } else {
        for (size_t at = 0; at < text.size; at += WORD) {
            size_t from = TL_MIN(at, text.size - WORD);
            is_plain &= is_plain_word(text.data + from);
            memcpy(to + from, text.data + from, WORD);
        }
    }
    return is_plain ? to + text.size : write_escaping(to, text);
}

void tl_put_escaped(tl_buffer *buffer, tl_text text) {
    char *end = tl_write_escaped(tl_buffer_reserve(buffer, TL_LONGEST_ESCAPE * text.size), text);
    buffer->size = (size_t)(end - buffer->data);
}

tl_text tl_unescape(tl_text field, tl_buffer *scratch) {
    if (!field.size || !memchr(field.data, '\\', field.size))
        return field;
    scratch->size = 0;
    const char *end = field.data + field.size;
    for (const char *at = field.data; at < end;) {
        char byte = *at++;
        char letter = (char)(byte == '\\' && at < end ? *at : 0);
        if (letter == '\\' || letter == 't' || letter == 'n') {
            byte = (char)(letter == '\\' ? '\\' : letter == 't' ? '\t' : '\n');
            at++;
        } else if (letter == 'x' && end - at >= 3 && tl_hex_value(at[1]) >= 0 &&
                   tl_hex_value(at[2]) >= 0) {
            byte = (char)(tl_hex_value(at[1]) * 16 + tl_hex_value(at[2]));
            at += 3;
        }
        tl_put_char(scratch, byte);
    }
    return tl_buffer_text(scratch);
}
