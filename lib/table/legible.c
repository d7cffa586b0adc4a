#include "table/legible.h"

#include "base/utf8.h"

/* Bidirectional overrides and isolates, and the two characters that XML forbids. */
static bool is_unsafe_to_show(uint32_t code) {
    return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069) ||
           code == 0xFFFE || code == 0xFFFF;
}

static size_t kept_size(const char *at, const char *end, tl_kept_characters kept) {
    uint32_t code = 0;
    size_t size = tl_utf8_decode(at, end, &code);
    if (kept == TL_KEEP_VALID)
        return code ? size : 0;
    if (kept == TL_KEEP_LINES && (code == '\n' || code == '\t'))
        return size;
    return is_unsafe_to_show(code) ? 0 : tl_utf8_printable(at, end);
}

void tl_put_legible(tl_buffer *buffer, tl_text text, tl_kept_characters kept) {
    const char *run = text.data;
    const char *end = tl_text_end(text);
    for (const char *at = run; at < end;) {
        size_t size = *at >= ' ' && *at <= '~' ? 1 : kept_size(at, end, kept);
        if (!size) {
            tl_put(buffer, tl_text_between(run, at));
            if (*at == '\n' || *at == '\t')
                tl_put_string(buffer, *at == '\n' ? "\\n" : "\\t");
            else
                tl_put_format(buffer, "\\x%02x", (unsigned char)*at);
            run = at + 1;
        }
        at += TL_MAX(size, 1);
    }
    tl_put(buffer, tl_text_between(run, end));
}
