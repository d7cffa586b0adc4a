/* The fast writers of digits agree with printf, at every length and around every power of ten. */
#include "base/digits.h"

#include <inttypes.h>

#include "check.h"

static void check_value(int64_t value) {
    char got[TL_DIGITS_ROOM];
    char wanted[TL_DIGITS_ROOM];
    snprintf(wanted, sizeof wanted, "%" PRId64, value);
    CHECK_TEXT(tl_text_between(got, tl_write_integer(got, value)), wanted);
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    snprintf(wanted, sizeof wanted, "%s%" PRIu64 ".%03" PRIu64, value < 0 ? "-" : "",
             magnitude / 1000, magnitude % 1000);
    CHECK_TEXT(tl_text_between(got, tl_write_time(got, value)), wanted);
}

int main(void) {
    check_value(INT64_MIN);
    check_value(INT64_MAX);
    for (int64_t power = 10; power <= INT64_MAX / 10;) {
        power *= 10;
        check_value(power - 1);
        check_value(power);
        check_value(-power);
    }
    for (int64_t half = 0; half < 10000; half++) {
        check_value(half);
        check_value(half * 10001);
    }
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++)
        check_value((int64_t)(next_random(&seed) >> i % 64));
    return check_status();
}
