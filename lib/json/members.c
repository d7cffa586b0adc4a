#include "json/members.h"

#include <endian.h>

#include "json/repair.h"

void tl_json_object_free(tl_json_object *object) {
    TL_RELEASE(object->members);
    TL_RELEASE(object->inner);
}

/* The end of the string that starts at `at`. The scanner saw its closing quote, and no escape. */
static inline const char *string_end(const char *at) {
    const uint64_t ones = UINT64_MAX / 0xFF;
    for (at++;; at += sizeof ones) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        /* Only a quote becomes zero, and so borrows; the text is ASCII. */
        uint64_t quotes = ((le64toh(word) ^ (ones * '"')) - ones) & (ones * 0x80);
        if (quotes)
            return at + __builtin_ctzll(quotes) / 8 + 1;
    }
}

static inline const char *scalar_end(const char *at) {
    if (*at == '"')
        return string_end(at);
    const char *end = at;
    while (tl_is_digit(*end))
        end++;
    bool is_integer = end > at && (*end == ',' || *end == ']') && (*at != '0' || end == at + 1);
    return is_integer ? end : tl_json_literal_end(at);
}

/* Passes a key and its colon. NULL if there are none. */
static inline const char *key_end(const char *at) {
    if (*at != '"')
        return NULL;
    at = string_end(at);
    return *at == ':' ? at + 1 : NULL;
}

/* The end of the container at `at`; NULL unless it is valid. */
static const char *container_end(const char *at) {
    /* A bit for each open container, set for an object, above a bit that marks the bottom. */
    uint64_t open = 1;
    for (;;) {
        if ((*at | 0x20) != '{') {
            at = scalar_end(at);
        } else if (at[1] == at[0] + 2) {
            at += 2;
        } else {
            if (open >> 63)
                return NULL;
            open = open << 1 | (*at == '{');
            at = open & 1 ? key_end(at + 1) : at + 1;
            if (!at)
                return NULL;
            continue;
        }
        for (; at && open > 1 && *at == (open & 1 ? '}' : ']'); at++)
            open >>= 1;
        if (!at || open == 1)
            return at;
        if (*at++ != ',' || (open & 1 && !(at = key_end(at))))
            return NULL;
    }
}

bool tl_json_split_plain(tl_json_object *object, tl_text text) {
    object->text = text;
    object->members.count = object->inner.count = 0;
    tl_json_pairs *pairs = &object->members;
    const char *at = text.data;
    if (*at++ != '{')
        return false;
    for (bool more = *at != '}'; more;) {
        const char *value = key_end(at);
        if (!value)
            return false;
        tl_text key = tl_text_between(at + 1, value - 2);
        if (*value == '{' && pairs == &object->members && tl_text_equal(key, object->inner_key)) {
            at = value + 1;
            pairs = &object->inner;
            if (*at != '}')
                continue;
        } else {
            at = (*value | 0x20) == '{' ? container_end(value) : scalar_end(value);
            if (!at)
                return false;
            TL_PUSH(*pairs, (tl_json_pair){key, tl_text_between(value, at)});
        }
        if (*at == '}' && pairs == &object->inner) {
            pairs = &object->members;
            at++;
        }
        more = *at == ',';
        at += more;
    }
    return pairs == &object->members && at + 1 == text.data + text.size;
}

static void add_member(tl_json_pairs *pairs, tl_json value) {
    TL_PUSH(*pairs, (tl_json_pair){tl_json_key(value), tl_json_raw(value)});
}

void tl_json_split(tl_json_object *object, tl_text text, tl_json_document *tokens) {
    object->text = text;
    object->members.count = object->inner.count = 0;
    tl_json root = tl_json_parse(tokens, text);
    if (tl_json_type_of(root) != TL_JSON_OBJECT)
        return;
    TL_JSON_EACH(member, root) {
        if (tl_text_equal(tl_json_key(member), object->inner_key) &&
            tl_json_type_of(member) == TL_JSON_OBJECT) {
            TL_JSON_EACH(inner, member)
                add_member(&object->inner, inner);
        } else {
            add_member(&object->members, member);
        }
    }
}
