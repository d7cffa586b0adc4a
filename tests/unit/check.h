/* Checks for the unit tests. A test is a program that ends with `return check_status();`. */
#ifndef TL_TESTS_CHECK_H
#define TL_TESTS_CHECK_H

#include <stdio.h>

#include "base/text.h"

static int check_failures;

static inline bool check_that(bool holds, const char *claim, const char *file, int line) {
    if (!holds && check_failures++ < 20)
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, claim);
    return holds;
}

static inline bool check_text(tl_text got, const char *wanted, const char *file, int line) {
    bool holds = check_that(tl_text_is(got, wanted), wanted, file, line);
    if (!holds && check_failures < 20)
        fprintf(stderr, "    got: %.*s\n", TL_SPELL(got));
    return holds;
}

#define CHECK(claim) check_that(claim, #claim, __FILE__, __LINE__)
#define CHECK_TEXT(got, wanted) check_text(got, wanted, __FILE__, __LINE__)

static inline int check_status(void) {
    return check_failures > 0;
}

/* The same sequence on every run, from a seed that the test holds. */
static inline uint64_t next_random(uint64_t *seed) {
    uint64_t value = *seed += 0x9E3779B97F4A7C15U;
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9U;
    value = (value ^ value >> 27) * 0x94D049BB133111EBU;
    return value ^ value >> 31;
}

#endif
