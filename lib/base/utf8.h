/* UTF-8: telling valid and printable characters from the rest. */
#ifndef TL_BASE_UTF8_H
#define TL_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

enum { TL_UTF8_LONGEST = 4, TL_REPLACEMENT_CHARACTER = 0xFFFD };

/* The size of the character at `at`, which is before `end`; 0 if the bytes are not valid UTF-8. */
size_t tl_utf8_decode(const char *at, const char *end, uint32_t *code);

/* The same size, but also 0 for a control character (C0, DEL and C1). */
size_t tl_utf8_printable(const char *at, const char *end);

/* Writes up to TL_UTF8_LONGEST bytes and returns their number. A surrogate becomes U+FFFD. */
size_t tl_utf8_encode(uint32_t code, char *out);

/* The character of a UTF-16 surrogate pair, or 0 if these two units are not one. */
uint32_t tl_utf16_pair(uint32_t high, uint32_t low);

#endif
