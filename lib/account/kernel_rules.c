#include "account/kernel_rules.h"

#include "account/work.h"
#include "base/input.h"

enum { LARGEST_FILE = 1 << 20 };

/* A kind that tl knows is the same kind in any case of letters. */
static tl_text spell_work(tl_text word, tl_arena *arena) {
    for (tl_work work = 0; work < TL_WORK_COUNT; work++)
        if (tl_text_is_any_case(word, tl_work_name(work)))
            return tl_text_of(tl_work_name(work));
    return tl_arena_copy(arena, word);
}

/* Returns NULL, or what is wrong with the line. */
static const char *add_rule(tl_kernel_rules *rules, tl_text line) {
    size_t size = 0;
    while (size < line.size && !tl_is_blank(line.data[size]))
        size++;
    tl_text word = tl_text_first(line, size);
    tl_text pattern = tl_text_trim(tl_text_after(line, size));
    if (!pattern.size || tl_text_has(word, "*") || tl_text_has(word, "?") ||
        tl_work_named(pattern) != TL_WORK_COUNT)
        return "a rule is a kind of work, a blank and a pattern, as in: attention my_kernel_*";
    TL_PUSH(*rules, (tl_kernel_rule){spell_work(word, &rules->arena),
                                     tl_arena_copy(&rules->arena, pattern).data});
    return NULL;
}

bool tl_kernel_rules_read(tl_kernel_rules *rules, const char *path, tl_error *error) {
    tl_buffer text = {0};
    tl_read_file(path, LARGEST_FILE, &text, error);
    tl_text rest = tl_buffer_text(&text);
    char line_end = tl_text_has(rest, "\n") ? '\n' : '\r';
    size_t number = 1;
    for (tl_text line; !error->failed && tl_text_split(&rest, line_end, &line); number++) {
        line = tl_text_trim(line);
        const char *problem = line.size && line.data[0] != '#' ? add_rule(rules, line) : NULL;
        if (problem)
            tl_fail(error, "%s:%zu: %s", path, number, problem);
    }
    tl_buffer_free(&text);
    return !error->failed;
}

void tl_kernel_rules_free(tl_kernel_rules *rules) {
    TL_RELEASE(*rules);
    tl_arena_free(&rules->arena);
}

const tl_kernel_rule *tl_kernel_rule_for(const tl_kernel_rules *rules, tl_text name) {
    for (size_t i = 0; rules && i < rules->count; i++)
        if (tl_text_matches(name, rules->items[i].pattern))
            return &rules->items[i];
    return NULL;
}
