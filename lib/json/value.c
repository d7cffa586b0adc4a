#include "json/value.h"

#define JSMN_STATIC
#define JSMN_PARENT_LINKS
#include <jsmn.h>

#include "base/number.h"
#include "json/quote.h"

static const tl_json missing = {0};

static const jsmntok_t *token_of(tl_json value) {
    return (const jsmntok_t *)value.document->tokens + value.token;
}

tl_json tl_json_parse(tl_json_document *document, tl_text text) {
    document->text = text;
    document->count = 0;
    if (!text.size || text.size > INT32_MAX)
        return missing;
    jsmn_parser parser;
    jsmn_init(&parser);
    int count = JSMN_ERROR_NOMEM;
    /* jsmn resumes where it ran out of tokens. */
    for (size_t needed = 1; count == JSMN_ERROR_NOMEM; needed = document->capacity + 1) {
        if (needed > document->capacity)
            document->tokens =
                tl_grow(document->tokens, &document->capacity, needed, sizeof(jsmntok_t));
        count = jsmn_parse(&parser, text.data, text.size, document->tokens,
                           (unsigned)document->capacity);
    }
    if (count <= 0)
        return missing;
    document->count = (size_t)count;
    return (tl_json){document, 0};
}

void tl_json_free(tl_json_document *document) {
    tl_free(document->tokens);
    *document = (tl_json_document){0};
}

/* A string without its quotes; anything else whole. */
static tl_text content(tl_json value) {
    if (!value.document)
        return TL_ABSENT;
    const char *text = value.document->text.data;
    return tl_text_between(text + token_of(value)->start, text + token_of(value)->end);
}

tl_json_type tl_json_type_of(tl_json value) {
    if (!value.document)
        return TL_JSON_MISSING;
    switch (token_of(value)->type) {
    case JSMN_OBJECT: return TL_JSON_OBJECT;
    case JSMN_ARRAY: return TL_JSON_ARRAY;
    case JSMN_STRING: return TL_JSON_STRING;
    default: break;
    }
    tl_text word = content(value);
    double number;
    if (tl_parse_double(word, &number))
        return TL_JSON_NUMBER;
    if (tl_text_is(word, "true") || tl_text_is(word, "false"))
        return TL_JSON_FLAG;
    return tl_text_is(word, "null") ? TL_JSON_NULL : TL_JSON_STRING;
}

size_t tl_json_size(tl_json value) {
    bool container = value.document && (token_of(value)->type & (JSMN_OBJECT | JSMN_ARRAY));
    return container ? (size_t)token_of(value)->size : 0;
}

/* The child of `container` at this token. In an object that token is a key, and its value follows.
 */
static tl_json child_at(const tl_json_document *document, int container, size_t token) {
    const jsmntok_t *tokens = document->tokens;
    if (token >= document->count || tokens[token].parent != container)
        return missing;
    if (tokens[container].type == JSMN_ARRAY)
        return (tl_json){document, (int)token};
    bool has_value = token + 1 < document->count && tokens[token + 1].parent == (int)token &&
                     tokens[token].type == JSMN_STRING;
    return has_value ? (tl_json){document, (int)token + 1} : missing;
}

tl_json tl_json_first(tl_json container) {
    return tl_json_size(container)
               ? child_at(container.document, container.token, (size_t)container.token + 1)
               : missing;
}

tl_json tl_json_next(tl_json item) {
    if (!item.document)
        return missing;
    const jsmntok_t *tokens = item.document->tokens;
    int container = token_of(item)->parent;
    if (container >= 0 && tokens[container].type != JSMN_ARRAY)
        container = tokens[container].parent;
    size_t next = (size_t)item.token + 1;
    while (next < item.document->count && tokens[next].start < token_of(item)->end)
        next++;
    return container < 0 ? missing : child_at(item.document, container, next);
}

tl_text tl_json_key(tl_json value) {
    int parent = value.document ? token_of(value)->parent : -1;
    if (parent < 0 || token_of((tl_json){value.document, parent})->type != JSMN_STRING)
        return TL_ABSENT;
    return content((tl_json){value.document, parent});
}

tl_json tl_json_member(tl_json object, const char *key) {
    tl_json found = missing;
    TL_JSON_EACH(value, object)
        if (tl_text_is(tl_json_key(value), key))
            found = value;
    return found;
}

tl_json tl_json_item(tl_json array, size_t index) {
    TL_JSON_EACH(item, array)
        if (index-- == 0)
            return item;
    return missing;
}

tl_text tl_json_raw(tl_json value) {
    tl_text text = content(value);
    bool quoted = text.data && token_of(value)->type == JSMN_STRING;
    return quoted ? (tl_text){text.data - 1, text.size + 2} : text;
}

tl_text tl_json_text(tl_json value, tl_arena *arena) {
    tl_buffer scratch = {0};
    tl_text text = tl_arena_copy(arena, tl_json_unquote(tl_json_raw(value), &scratch));
    tl_buffer_free(&scratch);
    return text;
}

int64_t tl_json_integer(tl_json value, int64_t fallback) {
    int64_t integer;
    return tl_parse_whole(content(value), &integer) ? integer : fallback;
}

double tl_json_double(tl_json value, double fallback) {
    double number;
    return tl_parse_double(content(value), &number) ? number : fallback;
}
