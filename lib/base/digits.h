/* Decimal digits, eight at a time, for the readers and writers of millions of lines. A writer
 * reserves their room itself: each function returns the end of what it wrote, and may write over up
 * to TL_DIGITS_ROOM bytes. */
#ifndef TL_BASE_DIGITS_H
#define TL_BASE_DIGITS_H

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { TL_DIGITS_ROOM = 32, TL_SAFE_DIGITS = 18 };

/* Reads the digits from `at` on, and returns their end. The value wraps unless they are at most
 * TL_SAFE_DIGITS. Within a word, neighbours are joined into pairs, fours and then one number. */
static inline const char *tl_read_digits(const char *at, const char *end, uint64_t *value) {
    const uint64_t ones = UINT64_MAX / 0xFF;
    uint64_t sum = 0;
    for (uint64_t word; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word) ^ (ones * '0');
        if ((word | (word + ones * 6)) & (ones * 0xF0))
            break;
        word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
        word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
        sum = sum * 100000000 + ((word * 10000 + (word >> 32)) & UINT32_MAX);
    }
    for (unsigned digit; at < end && (digit = (unsigned char)*at - (unsigned)'0') <= 9; at++)
        sum = sum * 10 + digit;
    *value = sum;
    return at;
}

/* The digits of a number below 10^8, as values from 0 to 9, the first in the lowest byte. Halves,
 * then pairs, then digits are divided all at once, by multiplying with a reciprocal. */
static inline uint64_t tl_eight_digits(uint32_t value) {
    uint64_t halves = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = halves * 10486 >> 20 & 0x0000007F0000007FU;
    uint64_t pairs = hundreds | (halves - 100 * hundreds) << 16;
    uint64_t tens = pairs * 103 >> 10 & 0x000F000F000F000FU;
    return tens | (pairs - 10 * tens) << 8;
}

/* Writes the last `count` of eight digits. */
static inline char *tl_write_last_digits(char *at, uint64_t digits, int count) {
    uint64_t text = htole64((digits | 0x3030303030303030U) >> 8 * (8 - count));
    memcpy(at, &text, sizeof text);
    return at + count;
}

static inline __attribute__((always_inline)) char *tl_write_short(char *at, uint32_t value) {
    uint64_t digits = tl_eight_digits(value);
    return tl_write_last_digits(at, digits, 8 - __builtin_ctzll(digits | UINT64_C(1) << 56) / 8);
}

static inline char *tl_write_long(char *at, uint64_t value) {
    const uint64_t limit = 100000000;
    uint64_t high = value / limit;
    if (high < limit) {
        at = tl_write_short(at, (uint32_t)high);
    } else {
        at = tl_write_short(at, (uint32_t)(high / limit));
        at = tl_write_last_digits(at, tl_eight_digits((uint32_t)(high % limit)), 8);
    }
    return tl_write_last_digits(at, tl_eight_digits((uint32_t)(value % limit)), 8);
}

/* Most durations have one or two digits before the point. */
static inline __attribute__((always_inline)) char *tl_write_unsigned(char *at, uint64_t value) {
    if (value >= 100)
        return value < 100000000 ? tl_write_short(at, (uint32_t)value) : tl_write_long(at, value);
    *at = (char)('0' + value / 10);
    at += value >= 10;
    *at = (char)('0' + value % 10);
    return at + 1;
}

static inline char *tl_write_integer(char *at, int64_t value) {
    *at = '-';
    return tl_write_unsigned(at + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static inline char *tl_write_time(char *at, int64_t time_ns) {
    uint64_t magnitude = time_ns < 0 ? -(uint64_t)time_ns : (uint64_t)time_ns;
    uint32_t part = (uint32_t)(magnitude % 1000);
    *at = '-';
    at = tl_write_unsigned(at + (time_ns < 0), magnitude / 1000);
    at[0] = '.';
    at[1] = (char)('0' + part / 100);
    at[2] = (char)('0' + part / 10 % 10);
    at[3] = (char)('0' + part % 10);
    return at + 4;
}

#endif
