#include "diff/origin.h"

void tl_put_origin(tl_buffer *buffer, const tl_facts *facts, const char *label) {
    tl_arena arena = {0};
    if (tl_facts_meta(facts, "file").data) {
        tl_put_fact(buffer, TL_FACT_META, 0);
        tl_put_tag(buffer, "file", tl_facts_meta(facts, "file"));
        tl_put_char(buffer, '\n');
    }
    TL_EACH(fact, *facts) {
        if (fact->kind != TL_FACT_WARNING)
            continue;
        tl_text cause = tl_tag_text(fact->tags, "cause", &arena);
        tl_put_fact(buffer, TL_FACT_WARNING, 0);
        tl_put_char(buffer, '\t');
        tl_put(buffer, fact->tags);
        tl_put_tag_text(buffer, "cause",
                        tl_arena_format(&arena, "%s: %.*s", label, TL_SPELL(cause)));
        tl_put_char(buffer, '\n');
    }
    tl_arena_free(&arena);
}
