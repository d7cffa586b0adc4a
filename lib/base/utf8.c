#include "base/utf8.h"

#include <stdbool.h>

static bool is_surrogate(uint32_t code) {
    return code >= 0xD800 && code <= 0xDFFF;
}

size_t tl_utf8_decode(const char *at, const char *end, uint32_t *code) {
    static const uint32_t least_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)*at;
    *code = lead;
    if (lead < 0x80)
        return 1;
    size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || (size_t)(end - at) < size)
        return 0;
    uint32_t value = lead & (0xFFU >> (size + 1));
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (at[i] & 0x3F);
    }
    if (value < least_of_size[size] || value > 0x10FFFF || is_surrogate(value))
        return 0;
    *code = value;
    return size;
}

size_t tl_utf8_printable(const char *at, const char *end) {
    uint32_t code;
    size_t size = tl_utf8_decode(at, end, &code);
    return code < 0x20 || (code >= 0x7F && code < 0xA0) ? 0 : size;
}

size_t tl_utf8_encode(uint32_t code, char *out) {
    static const unsigned char lead_of_size[] = {0, 0, 0xC0, 0xE0, 0xF0};
    if (is_surrogate(code) || code > 0x10FFFF)
        code = TL_REPLACEMENT_CHARACTER;
    size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3F));
    out[0] = (char)(lead_of_size[size] | code);
    return size;
}

uint32_t tl_utf16_pair(uint32_t high, uint32_t low) {
    if (high < 0xD800 || high > 0xDBFF || low < 0xDC00 || low > 0xDFFF)
        return 0;
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}
