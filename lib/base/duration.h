/* Durations and other figures, spelled for a person to read. */
#ifndef TL_BASE_DURATION_H
#define TL_BASE_DURATION_H

#include "base/buffer.h"

/* From this size on, a number is too long to read without an exponent. */
#define TL_LONGEST_PLAIN_NUMBER 1e15

/* With commas between the thousands. */
void tl_put_grouped(tl_buffer *buffer, double value, int decimals);

/* To about three digits: 0.0123, 1.23, 1,234. */
void tl_put_figure(tl_buffer *buffer, double value);

typedef enum {
    TL_THREE_DIGITS, /* 12.3 µs */
    TL_TWO_DECIMALS, /* 12.34 µs */
    TL_WITH_SIGN,    /* +12.34 µs */
    TL_ASCII,        /* 12.3 us or 12.34 ms, for sentences that scripts match */
} tl_duration_style;

/* In the unit that suits it: µs, ms or s. */
void tl_put_duration_ns(tl_buffer *buffer, double time_ns, tl_duration_style style);

static inline void tl_put_duration(tl_buffer *buffer, double time_us) {
    tl_put_duration_ns(buffer, 1e3 * time_us, TL_THREE_DIGITS);
}

#endif
