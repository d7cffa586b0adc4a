/* Slices of text. A slice borrows its bytes and has no terminating NUL.
 * A slice whose data is NULL is "absent", which differs from empty. */
#ifndef TL_BASE_TEXT_H
#define TL_BASE_TEXT_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t size;
} tl_text;

#define TL_ABSENT ((tl_text){NULL, 0})
/* The first is for initialising a static table. */
#define TL_STATIC_TEXT(literal)                                                                    \
    { "" literal, sizeof(literal) - 1 }
#define TL_TEXT(literal) ((tl_text){"" literal, sizeof(literal) - 1})
/* The two arguments that "%.*s" takes; TL_BRIEF cuts text from the input to fit a message. */
#define TL_SPELL(text) (int)(text).size, (text).data ? (text).data : ""
#define TL_BRIEF(text) (int)((text).size < 80 ? (text).size : 80), (text).data ? (text).data : ""

static inline tl_text tl_text_of(const char *string) {
    return (tl_text){string, string ? strlen(string) : 0};
}

static inline tl_text tl_text_between(const char *start, const char *end) {
    return (tl_text){start, (size_t)(end - start)};
}

static inline const char *tl_text_end(tl_text text) {
    return text.data ? text.data + text.size : NULL;
}

/* What follows the first `count` bytes. */
static inline tl_text tl_text_after(tl_text text, size_t count) {
    return count < text.size ? (tl_text){text.data + count, text.size - count}
                             : (tl_text){tl_text_end(text), 0};
}

/* The first `count` bytes, or all there are. */
static inline tl_text tl_text_first(tl_text text, size_t count) {
    return (tl_text){text.data, count < text.size ? count : text.size};
}

static inline bool tl_text_equal(tl_text a, tl_text b) {
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool tl_text_is(tl_text text, const char *string) {
    return tl_text_equal((tl_text){string, strlen(string)}, text);
}

static inline bool tl_text_starts(tl_text text, const char *prefix) {
    return tl_text_is(tl_text_first(text, strlen(prefix)), prefix);
}

static inline bool tl_text_ends(tl_text text, const char *suffix) {
    size_t size = strlen(suffix);
    return text.size >= size && tl_text_is(tl_text_after(text, text.size - size), suffix);
}

/* The text less the suffix, if it has it. */
static inline tl_text tl_text_without(tl_text text, const char *suffix) {
    return tl_text_ends(text, suffix) ? (tl_text){text.data, text.size - strlen(suffix)} : text;
}

static inline bool tl_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool tl_is_blank(char c) {
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

static inline char tl_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline bool tl_is_letter(char c) {
    return tl_lower(c) >= 'a' && tl_lower(c) <= 'z';
}

/* -1 if `c` is no hexadecimal digit. */
static inline int tl_hex_value(char c) {
    char letter = tl_lower(c);
    return tl_is_digit(c) ? c - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

/* As memchr(). Most fields are short, and for those two words are searched without a call. */
static inline const char *tl_text_find_byte(tl_text text, char byte) {
    const uint64_t ones = UINT64_MAX / 0xFF;
    size_t at = 0;
    for (; at < 2 * sizeof ones && at + sizeof ones <= text.size; at += sizeof ones) {
        uint64_t word;
        memcpy(&word, text.data + at, sizeof word);
        word = le64toh(word) ^ (ones * (unsigned char)byte);
        uint64_t zeros = (word - ones) & ~word & (ones * 0x80);
        if (zeros)
            return text.data + at + __builtin_ctzll(zeros) / 8;
    }
    return at < text.size ? memchr(text.data + at, byte, text.size - at) : NULL;
}

/* Takes the part of `rest` before the next separator. False once the last part has been taken. */
static inline bool tl_text_split(tl_text *rest, char separator, tl_text *part) {
    if (!rest->data)
        return false;
    const char *at = tl_text_find_byte(*rest, separator);
    *part = at ? tl_text_between(rest->data, at) : *rest;
    *rest = at ? tl_text_between(at + 1, rest->data + rest->size) : TL_ABSENT;
    return true;
}

/* Byte order. */
int tl_text_compare(tl_text a, tl_text b);

/* The first and the last occurrence, or NULL. */
const char *tl_text_find(tl_text text, const char *needle);
const char *tl_text_find_last(tl_text text, const char *needle);

static inline bool tl_text_has(tl_text text, const char *needle) {
    return tl_text_find(text, needle) != NULL;
}

/* These ignore the case of ASCII letters. */
bool tl_text_is_any_case(tl_text text, const char *string);
bool tl_text_has_any_case(tl_text text, const char *needle);

tl_text tl_text_trim(tl_text text);

static inline tl_text tl_text_without_last_spaces(tl_text text) {
    while (text.size && text.data[text.size - 1] == ' ')
        text.size--;
    return text;
}

/* Whether `text` fits a pattern in which * stands for any run of bytes and ? for one. */
bool tl_text_matches(tl_text text, const char *pattern);

/* A list of strings that ends with NULL, for a row of a table. */
#define TL_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Whether `fits`, such as tl_text_is(), holds for an item of such a list. */
bool tl_fits_any(tl_text text, const char *const *list, bool (*fits)(tl_text, const char *));

static inline bool tl_matches_any(tl_text text, const char *const *patterns) {
    return tl_fits_any(text, patterns, tl_text_matches);
}

static inline bool tl_mentions(tl_text text, const char *const *words) {
    return tl_fits_any(text, words, tl_text_has_any_case);
}

/* The first `count` characters, never part of one. */
tl_text tl_text_characters(tl_text text, size_t count);

/* What follows the last slash of a path. */
tl_text tl_base_name(tl_text path);

/* A file's name less its .gz or .zst. */
static inline tl_text tl_plain_name(tl_text name) {
    return tl_text_without(tl_text_without(name, ".gz"), ".zst");
}

uint64_t tl_text_hash(tl_text text);

#endif
