/* One JSON value, tokenised by jsmn. The document borrows its text and owns its tokens; parsing
 * again reuses them and ends the life of earlier values. All zeros is an empty document.
 *
 * Asking a missing value for anything gives a missing value, so lookups chain without checks. */
#ifndef TL_JSON_VALUE_H
#define TL_JSON_VALUE_H

#include "base/arena.h"
#include "base/buffer.h"

typedef struct {
    tl_text text;
    void *tokens; /* of jsmn, whose header stays private */
    size_t count, capacity;
} tl_json_document;

/* All zeros is the missing value. */
typedef struct {
    const tl_json_document *document;
    int token;
} tl_json;

typedef enum {
    TL_JSON_MISSING,
    TL_JSON_NULL,
    TL_JSON_FLAG,
    TL_JSON_NUMBER,
    TL_JSON_STRING,
    TL_JSON_ARRAY,
    TL_JSON_OBJECT,
} tl_json_type;

/* The value that `text` holds; missing if jsmn rejects it. A bare word reads as a string.
 * jsmn misreads some damaged text without complaint: json/repair.h comes first for that. */
tl_json tl_json_parse(tl_json_document *document, tl_text text);

void tl_json_free(tl_json_document *document);

tl_json_type tl_json_type_of(tl_json value);

/* The number of items or members. */
size_t tl_json_size(tl_json value);

/* Both search from the start. Of a repeated key, the last wins. */
tl_json tl_json_member(tl_json object, const char *key);
tl_json tl_json_item(tl_json array, size_t index);

/* The items of an array, or the values of an object. */
tl_json tl_json_first(tl_json container);
tl_json tl_json_next(tl_json item);
#define TL_JSON_EACH(item, container)                                                              \
    for (tl_json item = tl_json_first(container); (item).document; (item) = tl_json_next(item))

/* The key of an object's value, as it is written between its quotes. */
tl_text tl_json_key(tl_json value);

/* The value as it is written, quotes included; absent if it is missing. */
tl_text tl_json_raw(tl_json value);

/* As tl_json_unquote() gives it, copied into `arena`. */
tl_text tl_json_text(tl_json value, tl_arena *arena);

/* A number, or a string that holds one; else `fallback`. */
int64_t tl_json_integer(tl_json value, int64_t fallback);
double tl_json_double(tl_json value, double fallback);

#endif
