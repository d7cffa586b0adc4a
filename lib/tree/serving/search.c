#include "tree/serving/search.h"

#include <regex.h>

/* An expression that is compiled only if a name gets as far as it. */
typedef struct {
    const char *source;
    bool compiled;
    regex_t program;
} expression;

static bool matches(expression *test, const char *name) {
    /* The expressions are constants, so only memory can be lacking. */
    if (!test->compiled && regcomp(&test->program, test->source, REG_EXTENDED | REG_NOSUB) != 0)
        tl_out_of_memory();
    test->compiled = true;
    return regexec(&test->program, name, 0, NULL, 0) == 0;
}

static void free_expression(expression *test) {
    if (test->compiled)
        regfree(&test->program);
}

/* By name: whether it fits. NULL if none does. */
static bool *fitting_names(const tl_strings *names, const tl_pattern *pattern) {
    bool *fitting = NULL;
    expression form = {pattern->form};
    expression unless = {pattern->unless};
    for (tl_id id = 0; pattern->kinds && id < tl_strings_count(names); id++) {
        tl_text name = tl_string(names, id);
        if (!(pattern->any_case ? tl_text_has_any_case : tl_text_has)(name, pattern->word) ||
            (form.source && !matches(&form, name.data)) ||
            (unless.source && matches(&unless, name.data)))
            continue;
        fitting = fitting ? fitting : TL_NEW(bool, tl_strings_count(names));
        fitting[id] = true;
    }
    free_expression(&form);
    free_expression(&unless);
    return fitting;
}

tl_indices tl_search(const tl_forest *forest, const tl_pattern *pattern) {
    tl_indices places = {0};
    bool *fitting = fitting_names(&forest->names, pattern);
    for (uint32_t place = 0; fitting && place < forest->records.count; place++) {
        const tl_tree_record *record = tl_record_in_order(forest, place);
        if (pattern->kinds & 1U << record->kind && fitting[record->name])
            TL_PUSH(places, place);
    }
    tl_free(fitting);
    return places;
}

bool tl_search_finds(const tl_forest *forest, const tl_pattern *pattern) {
    tl_indices places = tl_search(forest, pattern);
    bool found = places.count > 0;
    TL_RELEASE(places);
    return found;
}

static size_t count_up_to(const tl_indices *found, uint32_t place) {
    size_t low = 0;
    for (size_t high = found->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (found->items[middle] <= place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

tl_span tl_found_below(const tl_forest *forest, const tl_indices *found, uint32_t place) {
    size_t first = count_up_to(found, place);
    size_t end = count_up_to(found, forest->last[place]);
    return (tl_span){first < end ? found->items + first : NULL, end - first};
}

uint32_t *tl_found_above(const tl_forest *forest, const tl_indices *found,
                         const tl_indices *places) {
    uint32_t *above = TL_NEW(uint32_t, places->count);
    tl_indices open = {0};
    for (size_t i = 0, next = 0; i < places->count; i++) {
        while (next < found->count && found->items[next] < places->items[i])
            TL_PUSH(open, found->items[next++]);
        while (open.count && forest->last[TL_LAST(open)] < places->items[i])
            open.count--;
        above[i] = open.count ? TL_LAST(open) : TL_NONE;
    }
    TL_RELEASE(open);
    return above;
}
