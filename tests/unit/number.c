#include "base/number.h"

#include <math.h>

#include "check.h"

static int64_t time_of(const char *text) {
    int64_t time_ns;
    return tl_parse_time(tl_text_of(text), &time_ns) ? time_ns : TL_MISSING;
}

static void times_are_exact(void) {
    CHECK(time_of("1712195495519689.047") == 1712195495519689047);
    CHECK(time_of("1695835542514261") == 1695835542514261000);
    CHECK(time_of("4.5") == 4500);
    CHECK(time_of("-0.25") == -250);
    CHECK(time_of("2.5e3") == 2500000);
    CHECK(time_of("0.0004") == 0);
    CHECK(time_of("0.0005") == 1);
    CHECK(time_of("4203669604595.4072000000000000001") == 4203669604595407);
    const char *const refused[] = {"",
                                   ".",
                                   "-",
                                   "1,5",
                                   "1e",
                                   "nan",
                                   "1e400",
                                   "9999999999999999",
                                   "1.2.300",
                                   "1234:678.000",
                                   "123456/8.000"};
    for (size_t i = 0; i < TL_COUNT_OF(refused); i++)
        CHECK(time_of(refused[i]) == TL_MISSING);
}

static void doubles_are_spelled_as_in_python(tl_buffer *text) {
    const struct {
        double value;
        const char *spelling;
    } cases[] = {{3, "3.0"},
                 {0.1, "0.1"},
                 {-2.5, "-2.5"},
                 {1e-4, "0.0001"},
                 {1e-5, "1e-05"},
                 {1e16, "1e+16"},
                 {-6.5536e-12, "-6.5536e-12"},
                 {2e-300, "2e-300"},
                 {0.1 + 0.2, "0.30000000000000004"},
                 {2.0 / 3, "0.6666666666666666"},
                 {0, "0.0"}};
    for (size_t i = 0; i < TL_COUNT_OF(cases); i++) {
        text->size = 0;
        tl_put_double(text, cases[i].value);
        CHECK_TEXT(tl_buffer_text(text), cases[i].spelling);
    }
}

static size_t significant_digits(const char *text) {
    size_t count = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++)
        count += *text != '.';
    return count;
}

static void numbers_round_trip(tl_buffer *text) {
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        int64_t integer = (int64_t)next_random(&seed) >> (2 + next_random(&seed) % 62);
        int64_t read_back = 0;
        text->size = 0;
        tl_put_integer(text, integer);
        CHECK(strtoll(tl_buffer_string(text), NULL, 10) == integer);
        CHECK(tl_parse_integer(tl_buffer_text(text), &read_back) && read_back == integer);
        text->size = 0;
        tl_put_time(text, integer);
        CHECK(time_of(tl_buffer_string(text)) == integer);

        double value =
            ldexp((double)(next_random(&seed) >> 11), (int)(next_random(&seed) % 130) - 120);
        double parsed = 0;
        text->size = 0;
        tl_put_double(text, value);
        CHECK(strtod(tl_buffer_string(text), NULL) == value);
        CHECK(tl_parse_double(tl_buffer_text(text), &parsed) && parsed == value);
        size_t digits = significant_digits(text->data);
        char shorter[400];
        snprintf(shorter, sizeof shorter, "%.*g", (int)digits - 1, value);
        CHECK(value == floor(value) || digits == 1 || strtod(shorter, NULL) != value);
    }
}

int main(void) {
    tl_buffer text = {0};
    times_are_exact();
    doubles_are_spelled_as_in_python(&text);
    numbers_round_trip(&text);
    CHECK(tl_round(0.125, 2) == 0.12);
    CHECK(tl_round(2.675, 2) == 2.67);
    CHECK(tl_round(0.005, 2) == 0.01);
    CHECK(tl_add(INT64_MAX, 1) == INT64_MAX);
    tl_buffer_free(&text);
    return check_status();
}
