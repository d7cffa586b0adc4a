/* The linear search for repeats against the definition, on every short sequence and many long ones.
 */
#include "split/repeat.h"

#include "check.h"

enum { LONGEST = 80 };

static tl_repeat by_definition(const uint32_t *items, size_t count) {
    for (size_t offset = 0; offset < count; offset++) {
        for (size_t period = 1; offset + period < count; period++) {
            size_t end = offset + period;
            while (end < count && items[end] == items[end - period])
                end++;
            size_t repeats = (end - offset) / period;
            if (repeats >= 3 && 2 * repeats * period > count - offset)
                return (tl_repeat){offset, period, repeats};
        }
    }
    return (tl_repeat){0};
}

static void compare(const uint32_t *items, size_t count) {
    tl_repeat found = tl_find_repeat(items, count);
    tl_repeat wanted = by_definition(items, count);
    CHECK(found.offset == wanted.offset && found.period == wanted.period &&
          found.count == wanted.count);
}

static void check_all_short_sequences(void) {
    uint32_t items[LONGEST] = {0};
    for (size_t count = 0; count <= 14; count++) {
        for (uint32_t bits = 0; bits < 1U << count; bits++) {
            for (size_t i = 0; i < count; i++)
                items[i] = bits >> i & 1;
            compare(items, count);
        }
    }
}

static void check_loops_among_noise(void) {
    uint32_t items[LONGEST];
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        size_t start = next_random(&seed) % LONGEST;
        size_t end = next_random(&seed) % (LONGEST + 20);
        size_t period = 1 + next_random(&seed) % 12;
        for (size_t i = 0; i < LONGEST; i++)
            items[i] = i >= start + period && i < end ? items[i - period]
                                                      : (uint32_t)(next_random(&seed) % 3);
        compare(items, LONGEST);
    }
}

int main(void) {
    check_all_short_sequences();
    check_loops_among_noise();
    return check_status();
}
