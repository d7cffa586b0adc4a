/* tl-parse on any bytes: what it makes of JSON is a valid stream, however the bytes arrive. */
#include "../unit/parse_bytes.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tl_text text = {(const char *)data, size};
    tl_parse_settings settings = {
        .frames = size & 1, .raw = size % 3 == 0, .rank = -1, .threads = 1};
    tl_buffer whole = {0};
    tl_buffer piecemeal = {0};
    if (parse_bytes(text, 0, &settings, &whole) && tl_text_starts(text, "{") &&
        tl_text_has(tl_buffer_text(&whole), "format=kineto")) {
        parse_bytes(text, 16 + size % 97, &settings, &piecemeal);
        check_lines(tl_buffer_text(&whole));
        if (!tl_text_equal(tl_buffer_text(&whole), tl_buffer_text(&piecemeal)))
            abort();
    }
    tl_buffer_free(&whole);
    tl_buffer_free(&piecemeal);
    return 0;
}
