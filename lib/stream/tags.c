#include "stream/tags.h"

#include <math.h>

#include "stream/escape.h"
#include "json/quote.h"

/* tl-stream(5) says what each means. */
static const char *const reserved_keys[] = {
    "annotation", "bleeds", "cat",    "category", "corr",      "dims",  "ext",   "family",
    "flops",      "fwd",    "gpu",    "inferred", "last",      "model", "moved", "op",
    "ph",         "place",  "pseudo", "raw",      "recompute", "seq",   "spec",  "step",
    "strides",    "types",  "values", "class",    "work",      "phase", "range", "module",
    "collective", "group",  "layer",  NULL,
};
static const char *const reserved_prefixes[] = {"arg.", "bwd.", "model.", "param.", NULL};

/* Of a repeated key the last wins, so the search goes backwards. */
tl_text tl_tag_find(tl_text tags, const char *key) {
    size_t key_size = strlen(key);
    while (tags.size) {
        const char *tab = memrchr(tags.data, '\t', tags.size);
        tl_text field = tl_text_between(tab ? tab + 1 : tags.data, tl_text_end(tags));
        if (field.size > key_size && field.data[key_size] == '=' &&
            memcmp(field.data, key, key_size) == 0)
            return tl_text_after(field, key_size + 1);
        tags.size = tab ? (size_t)(tab - tags.data) : 0;
    }
    return TL_ABSENT;
}

tl_text tl_tag_text(tl_text tags, const char *key, tl_arena *arena) {
    tl_buffer scratch = {0};
    tl_text text = tl_json_unquote(tl_tag_find(tags, key), &scratch);
    if (scratch.data)
        text = tl_arena_copy(arena, text);
    tl_buffer_free(&scratch);
    return text;
}

static tl_text without_quotes(tl_text value) {
    bool quoted = value.size >= 2 && value.data[0] == '"';
    return quoted ? (tl_text){value.data + 1, value.size - 2} : value;
}

int64_t tl_value_integer(tl_text value, int64_t fallback) {
    int64_t integer;
    if (!value.size || tl_parse_integer(value, &integer))
        return value.size ? integer : fallback;
    return tl_parse_whole(without_quotes(value), &integer) ? integer : fallback;
}

int64_t tl_tag_integer(tl_text tags, const char *key, int64_t fallback) {
    return tl_value_integer(tl_tag_find(tags, key), fallback);
}

double tl_tag_double(tl_text tags, const char *key, double fallback) {
    double number;
    return tl_parse_double(without_quotes(tl_tag_find(tags, key)), &number) ? number : fallback;
}

static void put_key(tl_buffer *buffer, const char *key) {
    size_t size = strlen(key);
    char *at = tl_buffer_reserve(buffer, size + 2);
    *at = '\t';
    *(char *)mempcpy(at + 1, key, size) = '=';
    buffer->size += size + 2;
}

void tl_put_tag(tl_buffer *buffer, const char *key, tl_text json) {
    put_key(buffer, key);
    tl_put(buffer, json);
}

void tl_put_tag_text(tl_buffer *buffer, const char *key, tl_text text) {
    put_key(buffer, key);
    tl_put_json_string(buffer, text);
}

void tl_put_tag_integer(tl_buffer *buffer, const char *key, int64_t value) {
    put_key(buffer, key);
    tl_put_integer(buffer, value);
}

void tl_put_tag_double(tl_buffer *buffer, const char *key, double value) {
    put_key(buffer, key);
    if (!isfinite(value))
        tl_put_string(buffer, "null");
    else if (fabs(value) < 0x1p63 && value == floor(value))
        tl_put_integer(buffer, (int64_t)value);
    else
        tl_put_double(buffer, value);
}

void tl_put_tag_time(tl_buffer *buffer, const char *key, int64_t time_ns) {
    put_key(buffer, key);
    tl_put_time(buffer, time_ns);
}

static bool is_reserved(tl_text key) {
    if (tl_fits_any(key, reserved_keys, tl_text_is))
        return true;
    return tl_fits_any(key, reserved_prefixes, tl_text_starts);
}

void tl_put_foreign_key(tl_buffer *buffer, tl_text key) {
    tl_put_string(buffer, is_reserved(key) ? "\targ." : "\t");
    for (tl_text part; tl_text_split(&key, '=', &part);) {
        tl_put_escaped(buffer, part);
        if (key.data)
            tl_put_string(buffer, "\\x3d");
    }
    tl_put_char(buffer, '=');
}
