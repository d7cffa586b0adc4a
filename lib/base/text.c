#include "base/text.h"

#include "base/memory.h"

int tl_text_compare(tl_text a, tl_text b) {
    size_t shared = TL_MIN(a.size, b.size);
    int order = shared && a.data != b.data ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : TL_COMPARE(a.size, b.size);
}

const char *tl_text_find(tl_text text, const char *needle) {
    return text.data ? memmem(text.data, text.size, needle, strlen(needle)) : NULL;
}

const char *tl_text_find_last(tl_text text, const char *needle) {
    size_t size = strlen(needle);
    for (size_t end = text.size; text.data && end >= size && end > 0; end--)
        if (memcmp(text.data + end - size, needle, size) == 0)
            return text.data + end - size;
    return NULL;
}

static bool same_letters(const char *a, const char *b, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (tl_lower(a[i]) != tl_lower(b[i]))
            return false;
    return true;
}

bool tl_text_is_any_case(tl_text text, const char *string) {
    return text.size == strlen(string) && same_letters(text.data, string, text.size);
}

bool tl_text_has_any_case(tl_text text, const char *needle) {
    size_t size = strlen(needle);
    for (size_t at = 0; text.data && at + size <= text.size; at++)
        if (!size || ((text.data[at] | 0x20) == (*needle | 0x20) &&
                      same_letters(text.data + at, needle, size)))
            return true;
    return false;
}

tl_text tl_text_trim(tl_text text) {
    while (text.size && tl_is_blank(text.data[0]))
        text = tl_text_after(text, 1);
    while (text.size && tl_is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

bool tl_text_matches(tl_text text, const char *pattern) {
    const char *after_star = NULL;
    size_t star_end = 0;
    for (size_t at = 0; at < text.size;) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = at;
        } else if (*pattern && (*pattern == '?' || *pattern == text.data[at])) {
            pattern++;
            at++;
        } else if (after_star) {
            pattern = after_star;
            at = ++star_end;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool tl_fits_any(tl_text text, const char *const *list, bool (*fits)(tl_text, const char *)) {
    while (*list && !fits(text, *list))
        list++;
    return *list != NULL;
}

tl_text tl_text_characters(tl_text text, size_t count) {
    for (size_t at = 0; at < text.size; at++)
        if ((text.data[at] & 0xC0) != 0x80 && count-- == 0)
            return tl_text_first(text, at);
    return text;
}

tl_text tl_base_name(tl_text path) {
    const char *slash = tl_text_find_last(path, "/");
    return slash ? tl_text_between(slash + 1, tl_text_end(path)) : path;
}

static uint64_t fold_product(uint64_t a, uint64_t b) {
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t tl_text_hash(tl_text text) {
    const uint64_t odd_a = 0x9E3779B97F4A7C15U;
    const uint64_t odd_b = 0xD6E8FEB86659FD93U;
    uint64_t hash = odd_b + text.size;
    uint64_t words[2] = {0, 0};
    if (text.size >= sizeof words) {
        const char *last = text.data + text.size - sizeof words;
        for (const char *at = text.data; at < last; at += sizeof words) {
            memcpy(words, at, sizeof words);
            hash = fold_product(words[0] ^ odd_a, words[1] ^ hash);
        }
        memcpy(words, last, sizeof words);
    } else if (text.size >= sizeof *words) {
        memcpy(&words[0], text.data, sizeof *words);
        memcpy(&words[1], text.data + text.size - sizeof *words, sizeof *words);
    } else {
        for (size_t i = 0; i < text.size; i++)
            words[0] = words[0] << 8 | (unsigned char)text.data[i];
    }
    return fold_product(fold_product(words[0] ^ odd_a, words[1] ^ hash), odd_b);
}
