/* An element is fused to the same text whatever elements came before it. */
#include "check.h"
#include "fuse_oracle.h"

static const char *const keys[] = {"pid",         "id",   "ts",      "External id",
                                   "correlation", "rank", "pid_raw", "args"};
static const char *const values[] = {"7",   "123456", "-1",    "2.500", "null",     "\"8\"",
                                     "007", "1e3",    "[1,2]", "{}",    "\"a\\n\"", "\"\x01\""};

/* `shape` chooses the keys, and `seed` the values. */
static void put_members(tl_buffer *json, uint64_t *shape, uint64_t *seed) {
    for (size_t left = next_random(shape) % 11; left--;) {
        size_t choices = next_random(seed) % 8 ? 4 : TL_COUNT_OF(values);
        tl_put_format(json, "\"%s\":%s,", keys[next_random(shape) % TL_COUNT_OF(keys)],
                      values[next_random(seed) % choices]);
    }
    tl_put_string(json, "\"n\":1");
}

int main(void) {
    tl_element_repeats repeats = {0};
    tl_buffer json = {0};
    uint64_t seed = 1;
    size_t match_count = 0;
    for (int i = 0; i < 40000; i++) {
        uint64_t shape = next_random(&seed) % 200;
        json.size = 0;
        tl_put_format(&json, "{\"name\":\"%d\",", (int)shape);
        put_members(&json, &shape, &seed);
        tl_put_string(&json, ",\"args\":{");
        put_members(&json, &shape, &seed);
        tl_put_string(&json, i % 7 ? "}}" : i % 2 ? "},\"ts\":5}" : "}}}");
        json.size -= i % 50 ? 0 : next_random(&seed) % json.size;
        size_t known = repeats.known.count;
        CHECK(fusions_agree(&repeats, tl_buffer_text(&json)));
        match_count += repeats.current != TL_NONE && repeats.known.count == known;
    }
    CHECK(match_count > 10000);
    tl_buffer_free(&json);
    tl_element_repeats_free(&repeats);
    return check_status();
}
