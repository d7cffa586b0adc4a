/* A record gets the same name, thread and tags whatever records came before it. */
#include "formats/spelling.h"

#include "check.h"

static tl_text any_of(uint64_t *seed, const char *usual, const char *other) {
    return tl_text_of(next_random(seed) % 8 ? usual : other);
}

int main(void) {
    static const tl_kind kinds[] = {TL_KIND_KERNEL, TL_KIND_API, TL_KIND_MEMCPY, TL_KIND_RANGE};
    tl_spellings shared = {0};
    uint64_t seed = 1;
    size_t new_count = 0;
    for (int i = 0; i < 200000; i++) {
        tl_record record;
        tl_record_clear(&record, kinds[next_random(&seed) % TL_COUNT_OF(kinds)]);
        record.values[next_random(&seed) % TL_RECORD_FIELD_COUNT] = i % 5 ? 1 : i;
        record.name = any_of(&seed, "name.kd", "HOST_TO");
        record.short_name = any_of(&seed, NULL, "short");
        record.tags = any_of(&seed, NULL, "\tnote=1");
        record.domain = any_of(&seed, NULL, "hsa").data;
        tl_emitted_range range = {record.kind, record.name};
        if (record.kind == TL_KIND_RANGE && i % 2)
            range = (tl_emitted_range){TL_KIND_OP, record.name, .sizes = any_of(&seed, "[2]", "")};
        tl_spellings fresh = {0};
        bool is_new;
        const tl_spelling *wanted = tl_spell_record(&fresh, &record, &range, true, &is_new);
        const tl_spelling *got = tl_spell_record(&shared, &record, &range, true, &is_new);
        CHECK(tl_text_equal(got->name, wanted->name) && tl_text_equal(got->tags, wanted->tags));
        CHECK(got->thread.pid == wanted->thread.pid && got->thread.tid == wanted->thread.tid);
        new_count += is_new;
        tl_spellings_free(&fresh);
    }
    /* Most were known, and the set filled and was emptied. */
    CHECK(new_count < 100000 && shared.known.count < new_count);
    tl_spellings_free(&shared);
    return check_status();
}
