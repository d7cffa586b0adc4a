/* A forest gives an event's tags and link back as they came, whether it packs or stores them. */
#include "check.h"
#include "tree/forest.h"

static const char *const keys[] = {"corr", "ext", "seq", "dispatch", "raw", "dims", "mine"};
static const char *const values[] = {"0",
                                     "7",
                                     "007",
                                     "-3",
                                     "1.0",
                                     "",
                                     "\"5\"",
                                     "268435455",
                                     "268435456",
                                     "123456789012345678",
                                     "1234567890123456789",
                                     "99999999999999999999",
                                     "12x"};

static tl_text random_tags(tl_buffer *line, uint64_t *seed) {
    line->size = 0;
    for (uint64_t left = next_random(seed) % 4; left; left--)
        tl_put_tag(
            line, keys[next_random(seed) % TL_COUNT_OF(keys)],
            tl_text_of(
                values[next_random(seed) % 2 ? next_random(seed) % TL_COUNT_OF(values) : 1]));
    return tl_text_after(tl_buffer_text(line), 1);
}

int main(void) {
    uint64_t seed = 3;
    tl_store store;
    tl_store_open(&store, TL_DEFAULT_MEMORY_LIMIT);
    tl_forest forest = {&store};
    tl_buffer line = {0};
    tl_error error = {0};
    size_t packed = 0;
    for (uint32_t uid = 0; uid < 50000; uid++) {
        tl_event given = {uid % 2 ? TL_KIND_OP : TL_KIND_API, .uid = uid, .parent = TL_NONE,
                          .tags = random_tags(&line, &seed)};
        int64_t link = tl_tag_integer(given.tags, uid % 2 ? "seq" : "corr", TL_MISSING);
        tl_event kept;
        bool same =
            tl_forest_add(&forest, &given, &error) && tl_record_at(&forest, uid)->link == link &&
            (uid % 3 || tl_forest_set_link(&forest, uid, 1, &error)) &&
            tl_forest_event(&forest, uid, &kept, &error) && tl_text_equal(kept.tags, given.tags);
        check_that(same, tl_buffer_string(&line), __FILE__, __LINE__);
        packed += (tl_record_at(&forest, uid)->flags & TL_RECORD_PACKED) != 0;
    }
    CHECK(packed > 10000 && packed < 30000);
    tl_forest_free(&forest);
    tl_store_free(&store);
    tl_buffer_free(&line);
    return check_status();
}
