/* Picking tags from both ends gives what looking at each does, in whatever order they stand. */
#include "check.h"
#include "tree/tags.h"

static const char *const keys[] = {"corr",   "ext", "seq",  "raw", "dims",  "cat", "mine",
                                   "placed", "fwd", "step", "op",  "place", "last"};

static bool same_value(tl_text a, tl_text b) {
    return !a.data == !b.data && tl_text_equal(a, b);
}

int main(void) {
    uint64_t seed = 8;
    tl_strings strings = {0};
    tl_tag_picker picker = {&strings, 1 << 18};
    tl_buffer line = {0};
    tl_buffer kept = {0};
    for (int round = 0; round < 50000; round++) {
        line.size = 0;
        for (size_t i = 0; i < TL_COUNT_OF(keys); i++)
            if (next_random(&seed) % 3 == 0)
                tl_put_tag_integer(
                    &line,
                    keys[next_random(&seed) % 5 ? i : next_random(&seed) % TL_COUNT_OF(keys)],
                    (int64_t)(next_random(&seed) % 3));
        tl_text tags = tl_text_after(tl_buffer_text(&line), 1);
        tl_tree_tag first_kept = round % 2 ? TL_TAG_FORWARD : TL_TAG_DIMS;
        tl_tree_tags quick;
        tl_tree_tags slow;
        bool same = tl_text_equal(tl_tree_tags_pick(&picker, tags, first_kept, &quick),
                                  tl_tree_tags_scan(tags, first_kept, &slow, &kept));
        for (tl_tree_tag tag = 0; tag < TL_TAG_COUNT; tag++)
            same &= same_value(quick.values[tag], slow.values[tag]);
        check_that(same, tl_buffer_string(&line), __FILE__, __LINE__);
    }
    tl_tag_picker_free(&picker);
    tl_strings_free(&strings);
    tl_buffer_free(&line);
    tl_buffer_free(&kept);
    return check_status();
}
