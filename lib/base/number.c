#include "base/number.h"

#include <math.h>
#include <stdio.h>

#include "base/digits.h"

__extension__ typedef unsigned __int128 uint128;

enum { LONGEST_NUMBER = 32, MANTISSA_BITS = 52, LARGEST_EXPONENT = 9999 };

static const uint64_t powers_of_ten[] = {1,
                                         10,
                                         100,
                                         1000,
                                         10000,
                                         100000,
                                         1000000,
                                         10000000,
                                         100000000,
                                         1000000000,
                                         10000000000,
                                         100000000000,
                                         1000000000000,
                                         10000000000000,
                                         100000000000000,
                                         1000000000000000,
                                         10000000000000000,
                                         100000000000000000,
                                         1000000000000000000U,
                                         10000000000000000000U};

/* A number as written: digits * 10^exponent. */
typedef struct {
    uint64_t digits;
    int exponent;
    bool negative;
} decimal;

static const char *take_digits(const char *at, const char *end, decimal *number, bool fraction) {
    for (; at < end && tl_is_digit(*at); at++) {
        bool fits = number->digits < UINT64_MAX / 10;
        if (fits)
            number->digits = number->digits * 10 + (uint64_t)(*at - '0');
        number->exponent += !fits - fraction;
    }
    return at;
}

static bool parse_decimal(tl_text text, decimal *number) {
    if (!text.size || text.size > LARGEST_EXPONENT)
        return false;
    const char *at = text.data;
    const char *end = at + text.size;
    *number = (decimal){.negative = *at == '-'};
    at += *at == '-' || *at == '+';
    const char *first = at;
    at = take_digits(at, end, number, false);
    bool has_point = at < end && *at == '.';
    if (has_point)
        at = take_digits(at + 1, end, number, true);
    if (at - first == has_point)
        return false;
    if (at == end)
        return true;
    int64_t exponent;
    if (tl_lower(*at) != 'e' || !tl_parse_integer(tl_text_between(at + 1, end), &exponent) ||
        exponent > LARGEST_EXPONENT || exponent < -LARGEST_EXPONENT)
        return false;
    number->exponent += (int)exponent;
    return true;
}

bool tl_parse_integer(tl_text text, int64_t *value) {
    if (!text.size)
        return false;
    bool negative = text.data[0] == '-';
    size_t at = negative || text.data[0] == '+';
    if (at == text.size)
        return false;
    while (text.size - at > TL_SAFE_DIGITS + 1 && text.data[at] == '0')
        at++;
    const char *end = text.data + text.size;
    uint64_t magnitude;
    if (text.size - at > TL_SAFE_DIGITS + 1 ||
        tl_read_digits(text.data + at, end, &magnitude) != end || magnitude > INT64_MAX)
        return false;
    *value = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

bool tl_parse_whole(tl_text text, int64_t *value) {
    return tl_parse_integer(tl_text_without(text, ".0"), value);
}

bool tl_parse_double(tl_text text, double *value) {
    decimal number;
    if (!parse_decimal(text, &number))
        return false;
    double parsed;
    if (number.digits >> (MANTISSA_BITS + 1) == 0 && number.exponent <= 0 &&
        -number.exponent < (int)TL_COUNT_OF(powers_of_ten)) {
        /* Both operands are exact, so the quotient is correctly rounded. */
        parsed = (double)number.digits / (double)powers_of_ten[-number.exponent];
        parsed = number.negative ? -parsed : parsed;
    } else {
        /* No program sets LC_NUMERIC, so strtod() reads a decimal point. */
        char copy[LARGEST_EXPONENT + 1];
        *(char *)mempcpy(copy, text.data, text.size) = '\0';
        parsed = strtod(copy, NULL);
    }
    if (isfinite(parsed))
        *value = parsed;
    return isfinite(parsed);
}

/* The form that nearly every time has: up to 16 digits, and perhaps a point and up to three more.
 */
static bool parse_usual_time(tl_text text, int64_t *time_ns) {
    enum { MOST_WHOLE_DIGITS = 16, DECIMALS = 3 };
    const char *end = tl_text_end(text);
    uint64_t value;
    uint64_t part = 0;
    const char *point = tl_read_digits(text.data, end, &value);
    size_t decimals = point != end ? (size_t)(end - point) - 1 : 0;
    if (point == text.data || point - text.data > MOST_WHOLE_DIGITS || decimals > DECIMALS ||
        (point != end && (*point != '.' || tl_read_digits(point + 1, end, &part) != end)))
        return false;
    value = value * powers_of_ten[DECIMALS] + part * powers_of_ten[DECIMALS - decimals];
    if (value >= TL_TIME_LIMIT_NS)
        return false;
    *time_ns = (int64_t)value;
    return true;
}

bool tl_parse_time(tl_text microseconds, int64_t *time_ns) {
    if (microseconds.size && parse_usual_time(microseconds, time_ns))
        return true;
    decimal number;
    if (!parse_decimal(microseconds, &number))
        return false;
    uint64_t magnitude = number.digits;
    for (int shift = number.exponent + 3; shift && magnitude; shift += shift < 0 ? 1 : -1) {
        if (shift > 0 && magnitude > TL_TIME_LIMIT_NS / 10)
            return false;
        magnitude =
            shift > 0 ? magnitude * 10 : magnitude / 10 + (shift == -1 && magnitude % 10 >= 5);
    }
    if (magnitude >= TL_TIME_LIMIT_NS)
        return false;
    *time_ns = number.negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

void tl_put_integer(tl_buffer *buffer, int64_t value) {
    char *end = tl_write_integer(tl_buffer_reserve(buffer, TL_DIGITS_ROOM), value);
    buffer->size = (size_t)(end - buffer->data);
}

void tl_put_time(tl_buffer *buffer, int64_t time_ns) {
    char *end = tl_write_time(tl_buffer_reserve(buffer, TL_DIGITS_ROOM), time_ns);
    buffer->size = (size_t)(end - buffer->data);
}

static void put_whole_part(tl_buffer *buffer, double value) {
    if (signbit(value))
        tl_put_char(buffer, '-');
    tl_put_integer(buffer, (int64_t)fabs(value));
}

/* Writes decimals until they single out this double among its neighbours. Everything is exact:
 * `rest` and the two margins count units of 2^-bits, a quarter of the double's last place. */
static void put_positional(tl_buffer *buffer, double value) {
    int exponent;
    uint64_t mantissa = (uint64_t)ldexp(frexp(fabs(value), &exponent), MANTISSA_BITS + 1);
    int bits = MANTISSA_BITS + 3 - exponent;
    uint128 one = (uint128)1 << bits;
    uint128 rest = ((uint128)mantissa << 2) & (one - 1);
    uint128 above = 2;
    uint128 below = mantissa == (uint64_t)1 << MANTISSA_BITS ? 1 : 2;
    put_whole_part(buffer, value);
    tl_put_char(buffer, '.');
    for (bool done = false; !done;) {
        rest *= 10;
        above *= 10;
        below *= 10;
        int digit = (int)(rest >> bits);
        rest &= one - 1;
        bool down_fits = rest < below;
        bool up_fits = rest + above > one;
        done = down_fits || up_fits;
        if (up_fits && (!down_fits || rest * 2 > one || (rest * 2 == one && digit % 2)))
            digit++;
        tl_put_char(buffer, (char)('0' + digit));
    }
}

/* Rewrites the 0.000ddd at the end of the buffer, from `start` on, with an exponent. */
static void move_point(tl_buffer *buffer, size_t start) {
    size_t zeros = strspn(tl_buffer_string(buffer) + start + 2, "0");
    char *first = buffer->data + start;
    size_t rest = buffer->size - start - zeros - 3;
    first[0] = first[zeros + 2];
    memmove(first + 2, first + zeros + 3, rest);
    buffer->size = start + (rest ? rest + 2 : 1);
    tl_put_string(buffer, zeros < 9 ? "e-0" : "e-");
    tl_put_integer(buffer, (int64_t)zeros + 1);
}

static void put_scientific(tl_buffer *buffer, double value) {
    char text[LONGEST_NUMBER];
    for (int decimals = 0; decimals <= 16; decimals++) {
        snprintf(text, sizeof text, "%.*e", decimals, value);
        if (strtod(text, NULL) == value)
            break;
    }
    tl_put_string(buffer, text);
}

void tl_put_double(tl_buffer *buffer, double value) {
    double magnitude = fabs(value);
    if (isnan(value)) {
        tl_put_string(buffer, "nan");
    } else if (magnitude < 1e16 && magnitude == floor(magnitude)) {
        put_whole_part(buffer, value);
        tl_put_string(buffer, ".0");
    } else if (magnitude >= 1e-18 && magnitude < 1e16) {
        size_t start = buffer->size + (value < 0);
        put_positional(buffer, value);
        if (magnitude < 1e-4)
            move_point(buffer, start);
    } else {
        put_scientific(buffer, value);
    }
}

double tl_ratio(double a, double b) {
    return b == 0 ? NAN : a / b;
}

double tl_round(double value, int decimals) {
    double scale = pow(10, decimals);
    double scaled = value * scale;
    double rounded = rint(scaled);
    /* A product that lands on a half may have been rounded onto it; the remainder tells. */
    double lost = fma(value, scale, -scaled);
    if (fabs(scaled - rounded) == 0.5 && lost != 0)
        rounded = lost > 0 ? ceil(scaled) : floor(scaled);
    return rounded / scale;
}
