/* Tags: the `key=value` fields that end a line, as one text with tabs between them.
 * A value is compact JSON or a bare word. Of a repeated key, the last wins. */
#ifndef TL_STREAM_TAGS_H
#define TL_STREAM_TAGS_H

#include "base/arena.h"
#include "base/number.h"

typedef struct {
    tl_text key, value;
} tl_tag;

/* Takes the next tag from `rest`, passing over fields that are none. */
static inline bool tl_tags_next(tl_text *rest, tl_tag *tag) {
    tl_text field;
    while (tl_text_split(rest, '\t', &field)) {
        size_t size = 0;
        while (size < field.size && field.data[size] != '=')
            size++;
        if (size < field.size) {
            *tag = (tl_tag){{field.data, size}, {field.data + size + 1, field.size - size - 1}};
            return true;
        }
    }
    return false;
}

/* The whole `key=value` field of a tag that tl_tags_next() gave. */
static inline tl_text tl_tag_field(tl_tag tag) {
    return tl_text_between(tag.key.data, tag.value.data + tag.value.size);
}

/* The value as it is written; absent if there is no such tag. */
tl_text tl_tag_find(tl_text tags, const char *key);

/* A string without its quotes and escapes, which may be copied into `arena`; or absent. */
tl_text tl_tag_text(tl_text tags, const char *key, tl_arena *arena);

/* A number, quoted or not; else `fallback`. */
int64_t tl_tag_integer(tl_text tags, const char *key, int64_t fallback);
double tl_tag_double(tl_text tags, const char *key, double fallback);

/* The same for a value that is already in hand. */
int64_t tl_value_integer(tl_text value, int64_t fallback);

/* Each of these appends a tab and one tag. */
void tl_put_tag(tl_buffer *buffer, const char *key, tl_text json);
void tl_put_tag_text(tl_buffer *buffer, const char *key, tl_text text);
void tl_put_tag_integer(tl_buffer *buffer, const char *key, int64_t value);
void tl_put_tag_double(tl_buffer *buffer, const char *key, double value);
void tl_put_tag_time(tl_buffer *buffer, const char *key, int64_t time_ns);

/* Appends a tab, a key that came from the input and "="; the caller appends the value. The key is
 * escaped, and gets the prefix "arg." if tl gives that name a meaning of its own. */
void tl_put_foreign_key(tl_buffer *buffer, tl_text key);

#endif
