/* Numbers to and from decimal text, exactly, quickly and whatever the locale.
 * Times are int64 nanoseconds in C, and microseconds with three decimals in text. */
#ifndef TL_BASE_NUMBER_H
#define TL_BASE_NUMBER_H

#include "base/buffer.h"

/* A time or an id that is not there. */
#define TL_MISSING INT64_MIN
/* Times are nearer to zero than this (146 years), so the sum of two cannot overflow. */
#define TL_TIME_LIMIT_NS (INT64_MAX / 2)

/* Each reads the whole text, and is false if that is no number or does not fit. */
bool tl_parse_integer(tl_text text, int64_t *value);
/* Accepts 7.0 too, which is how a tool that holds all numbers as floats writes an id. */
bool tl_parse_whole(tl_text text, int64_t *value);
bool tl_parse_double(tl_text text, double *value);
/* Accepts an exponent. Digits past the third decimal round to the nearest nanosecond. */
bool tl_parse_time(tl_text microseconds, int64_t *time_ns);

void tl_put_integer(tl_buffer *buffer, int64_t value);
void tl_put_time(tl_buffer *buffer, int64_t time_ns);
/* The shortest text that reads back as `value`, spelled as Python does: 3.0, 0.25, 1e-05. */
void tl_put_double(tl_buffer *buffer, double value);

static inline double tl_microseconds(int64_t time_ns) {
    return (double)time_ns / 1e3;
}

/* A sum that stops at the ends of the range in place of overflowing. */
static inline int64_t tl_add(int64_t a, int64_t b) {
    int64_t sum;
    return !__builtin_add_overflow(a, b, &sum) ? sum : a < 0 ? -INT64_MAX : INT64_MAX;
}

/* a / b, or NaN, which makes an empty cell, if b is 0. */
double tl_ratio(double a, double b);

/* Rounds the exact value of the double; a true tie goes to the even digit. */
double tl_round(double value, int decimals);

#endif
