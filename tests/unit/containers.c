#include "base/intern.h"
#include "base/map.h"
#include "base/pair_sort.h"
#include "base/sort.h"
#include "base/spool.h"
#include "base/statistics.h"
#include "check.h"

enum { COUNT = 5000 };

static int by_value(const void *values, uint32_t a, uint32_t b) {
    return TL_COMPARE(((const double *)values)[a], ((const double *)values)[b]);
}

/* The same order, spread over all three keys. */
static tl_keys digits_of(const void *values, uint32_t item) {
    int64_t value = (int64_t)((const double *)values)[item];
    return (tl_keys){value / 25, value / 5 % 5, value % 5};
}

static void sorting_is_stable_and_finds_the_median(uint64_t *seed) {
    for (size_t count = 1; count < COUNT; count += 1 + count / 3) {
        double *values = TL_NEW(double, count);
        for (size_t i = 0; i < count; i++)
            values[i] = (double)(count % 2 ? next_random(seed) % 50 : i % 97);
        uint32_t *order = tl_identity(count);
        tl_sort(order, count, by_value, values);
        for (size_t i = 1; i < count; i++)
            CHECK(values[order[i - 1]] < values[order[i]] ||
                  (values[order[i - 1]] == values[order[i]] && order[i - 1] < order[i]));
        int64_t *keys = TL_NEW(int64_t, count);
        uint32_t *keyed = tl_identity(count);
        for (size_t i = 0; i < count; i++)
            keys[i] = (int64_t)values[i];
        tl_sort_pairs(keys, keyed, count);
        for (size_t i = 0; i < count; i++)
            CHECK(keyed[i] == order[i] && keys[i] == (int64_t)values[order[i]]);
        tl_free(keys);
        tl_free(keyed);
        uint32_t *by_keys = tl_identity(count);
        tl_sort_by_keys(by_keys, count, digits_of, values);
        CHECK(memcmp(by_keys, order, count * sizeof *order) == 0);
        tl_free(by_keys);
        double median = (values[order[(count - 1) / 2]] + values[order[count / 2]]) / 2;
        CHECK(tl_median(values, count) == median);
        tl_free(order);
        tl_free(values);
    }
}

static void maps_keep_what_they_are_given(void) {
    tl_map map = {0};
    tl_strings strings = {0};
    for (uint32_t i = 0; i < COUNT; i++) {
        CHECK(tl_map_set(&map, (uint64_t)i << 40, i) == TL_NONE);
        CHECK(tl_intern(&strings, TL_BYTES_OF(i)) == i);
    }
    for (uint32_t i = 0; i < 2 * COUNT; i++) {
        CHECK(tl_map_get(&map, (uint64_t)i << 40) == (i < COUNT ? i : TL_NONE));
        CHECK(tl_strings_find(&strings, TL_BYTES_OF(i)) == (i < COUNT ? i : TL_NONE));
    }
    tl_map_free(&map);
    tl_strings_free(&strings);
}

static void a_spool_reads_back_whatever_its_limit(int64_t limit, uint64_t *seed) {
    tl_spool spool = {limit};
    tl_buffer copy = {0};
    tl_error error = {0};
    for (int i = 0; i < COUNT; i++) {
        size_t start = copy.size;
        for (size_t left = next_random(seed) % 100; left; left--)
            tl_put_char(&copy, (char)next_random(seed));
        CHECK(tl_spool_append(&spool, tl_text_after(tl_buffer_text(&copy), start), &error));
        size_t offset = next_random(seed) % (copy.size + 1);
        tl_text wanted =
            tl_text_first(tl_text_after(tl_buffer_text(&copy), offset), next_random(seed) % 70000);
        CHECK(tl_text_equal(tl_spool_read(&spool, offset, wanted.size, &error), wanted));
    }
    tl_spool_free(&spool);
    tl_buffer_free(&copy);
}

int main(void) {
    uint64_t seed = 2;
    sorting_is_stable_and_finds_the_median(&seed);
    maps_keep_what_they_are_given();
    a_spool_reads_back_whatever_its_limit(0, &seed);
    a_spool_reads_back_whatever_its_limit(10000, &seed);
    a_spool_reads_back_whatever_its_limit(TL_DEFAULT_MEMORY_LIMIT, &seed);
    return check_status();
}
