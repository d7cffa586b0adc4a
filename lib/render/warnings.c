#include "render/warnings.h"

#include "base/ranges.h"
#include "table/legible.h"
#include "table/source.h"

/* A warning, and the other ranks that have one with its cause. */
typedef struct {
    const tl_fact *first;
    tl_indices other_ranks;
} repeated_warning;

tl_words tl_warning_sentences(const tl_facts *facts, const tl_sheet *source, size_t most,
                              tl_arena *arena) {
    enum { MOST_RUNS = 6 };
    TL_VECTOR(repeated_warning) warnings = {0};
    tl_strings causes = {0};
    tl_indices place_of_cause = {0};
    for (int of_job = 1; of_job >= 0; of_job--) {
        TL_EACH(fact, *facts) {
            if (fact->kind != TL_FACT_WARNING || tl_is_job_warning(fact) != of_job)
                continue;
            tl_text cause = tl_tag_find(fact->tags, "cause");
            tl_id id = tl_intern(&causes, cause.size ? cause : fact->tags);
            if (id == place_of_cause.count)
                TL_PUSH(place_of_cause, (uint32_t)warnings.count);
            uint32_t place = place_of_cause.items[id];
            if (place < warnings.count && warnings.items[place].first->rank != fact->rank)
                TL_PUSH(warnings.items[place].other_ranks, fact->rank);
            else
                TL_PUSH(warnings, (repeated_warning){fact});
        }
    }
    tl_words sentences = {0};
    tl_buffer text = {0};
    tl_buffer legible = {0};
    for (size_t i = 0; i < TL_MIN(warnings.count, most); i++) {
        tl_indices *ranks = &warnings.items[i].other_ranks;
        text.size = legible.size = 0;
        tl_put_source_warning(&text, source, warnings.items[i].first);
        tl_sort_distinct(ranks);
        if (ranks->count) {
            tl_put_format(&text, " (also rank%s ", ranks->count > 1 ? "s" : "");
            tl_put_ranges(&text, ranks, MOST_RUNS);
            tl_put_char(&text, ')');
        }
        tl_put_legible(&legible, tl_buffer_text(&text), TL_KEEP_VALID);
        TL_PUSH(sentences, tl_arena_copy(arena, tl_text_of(tl_buffer_string(&legible))).data);
    }
    if (warnings.count > most)
        TL_PUSH(sentences, tl_arena_format(arena, "and %zu more, which the full report lists",
                                           warnings.count - most)
                               .data);
    tl_buffer_free(&text);
    tl_buffer_free(&legible);
    TL_EACH(warning, warnings)
        TL_RELEASE(warning->other_ranks);
    TL_RELEASE(warnings);
    TL_RELEASE(place_of_cause);
    tl_strings_free(&causes);
    return sentences;
}
