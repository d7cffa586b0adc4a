#include "account/words.h"

typedef enum { NAMESPACES, OWN_NAME, ARGUMENTS, PART_COUNT } part;

/* The terms of all patterns are in two tries over letters and digits. Node 0 is the root of those
 * that start a word and node 1 of those that start anywhere, so 0 also serves as "no child". */
enum { WORD_ROOT, INNER_ROOT, ROOT_COUNT, SYMBOL_COUNT = 36, NO_SYMBOL = SYMBOL_COUNT };

struct tl_trie_node {
    uint16_t children[SYMBOL_COUNT];
    uint32_t first_term;
};

struct tl_pattern_term {
    uint32_t next, pattern;
    part part;
    uint8_t clause; /* one bit */
    bool starts_name, ends_name, ends_word;
};

struct tl_pattern {
    uint8_t wanted, on_arguments; /* sets of clauses; a negated one is not wanted */
    bool unwraps;
};

/* For each pattern, the clauses that have a term in the name. */
typedef struct {
    uint8_t found[TL_MAX_PATTERNS];
    uint8_t unwrapped[TL_MAX_PATTERNS]; /* clauses on the own name, found in the arguments */
} hits;

static unsigned symbol_of(char c) {
    return tl_is_letter(c)  ? (unsigned)(tl_lower(c) - 'a')
           : tl_is_digit(c) ? (unsigned)(c - '0') + 26
                            : NO_SYMBOL;
}

/* A term runs on over these. The parenthesis joins an enum to its value, as in (GemmType)1. */
static bool is_joiner(char c) {
    return c == '_' || c == '-' || c == ')';
}

static bool is_capital(char c) {
    return c >= 'A' && c <= 'Z';
}

static bool is_word_edge(tl_text text, size_t at) {
    if (at == 0 || at == text.size)
        return true;
    char before = text.data[at - 1], here = text.data[at];
    if (!tl_is_letter(before) || !tl_is_letter(here))
        return !tl_is_digit(before) || !tl_is_digit(here);
    if (!is_capital(here))
        return false;
    return !is_capital(before) || (at + 1 < text.size && tl_is_letter(text.data[at + 1]) &&
                                   !is_capital(text.data[at + 1]));
}

/* Itanium: _Z, then one identifier or N and several, each after its length. L marks a static. */
static void split_mangled(tl_text name, tl_text parts[PART_COUNT]) {
    const char *at = name.data + 2, *end = tl_text_end(name);
    bool is_nested = false;
    for (; at < end && !tl_is_digit(*at); at++)
        is_nested |= *at == 'N';
    const char *start = at;
    parts[OWN_NAME] = tl_text_between(at, at);
    while (at < end && tl_is_digit(*at)) {
        size_t size = 0;
        for (; at < end && tl_is_digit(*at); at++)
            size = TL_MIN(size * 10 + (size_t)(*at - '0'), name.size);
        parts[OWN_NAME] = tl_text_first(tl_text_between(at, end), size);
        at += parts[OWN_NAME].size;
        if (!is_nested)
            break;
        at += at < end && *at == 'L';
    }
    parts[NAMESPACES] = tl_text_between(start, parts[OWN_NAME].data);
    parts[ARGUMENTS] = tl_text_between(at, end);
}

/* A kernel returns void, which a template may spell as an enable_if of any length. */
static tl_text without_return_type(tl_text name) {
    if (tl_text_starts(name, "void "))
        return tl_text_after(name, strlen("void "));
    if (!tl_text_has(tl_text_first(name, 40), "enable_if<"))
        return name;
    const char *type = tl_text_find(name, "void>::type ");
    type = type ? type + strlen("void") : tl_text_find(name, ">::type ");
    return type ? tl_text_between(type + strlen(">::type "), tl_text_end(name)) : name;
}

static void split_plain(tl_text name, tl_text parts[PART_COUNT]) {
    const char *at = name.data, *end = tl_text_end(name), *own = at;
    for (; at < end; at++) {
        if (*at == ':' && at > own && at[-1] == ':')
            own = at + 1;
        if (*at != '<' && *at != '(')
            continue;
        tl_text rest = tl_text_between(at, end);
        if (!tl_text_starts(rest, "(anonymous namespace)") && !tl_text_starts(rest, "<unnamed>"))
            break;
    }
    parts[NAMESPACES] = tl_text_between(name.data, own);
    parts[OWN_NAME] = tl_text_between(own, at);
    parts[ARGUMENTS] = tl_text_between(at, end);
}

static void split_name(tl_text name, tl_text parts[PART_COUNT]) {
    name = tl_text_without(tl_text_trim(name), ".kd");
    if (tl_text_starts(name, "_Z") && name.size > 2 &&
        (tl_is_digit(name.data[2]) || is_capital(name.data[2])))
        split_mangled(name, parts);
    else
        split_plain(without_return_type(name), parts);
    tl_text *own = &parts[OWN_NAME];
    while (own->size && symbol_of(own->data[0]) == NO_SYMBOL)
        *own = tl_text_after(*own, 1);
    while (own->size && symbol_of(own->data[own->size - 1]) == NO_SYMBOL)
        own->size--;
}

static uint16_t add_node(tl_matcher *matcher) {
    TL_PUSH(matcher->nodes, (struct tl_trie_node){.first_term = TL_NONE});
    return (uint16_t)(matcher->nodes.count - 1);
}

static void add_term(tl_matcher *matcher, tl_text text, part where, uint8_t clause) {
    uint16_t node = tl_text_starts(text, "*") ? INNER_ROOT : WORD_ROOT;
    for (size_t i = 0; i < text.size; i++) {
        unsigned symbol = symbol_of(text.data[i]);
        if (symbol == NO_SYMBOL)
            continue;
        if (!matcher->nodes.items[node].children[symbol]) {
            uint16_t child = add_node(matcher);
            matcher->nodes.items[node].children[symbol] = child;
        }
        node = matcher->nodes.items[node].children[symbol];
    }
    TL_PUSH(matcher->terms, (struct tl_pattern_term){
                                .next = matcher->nodes.items[node].first_term,
                                .pattern = (uint32_t)matcher->patterns.count,
                                .part = where,
                                .clause = clause,
                                .starts_name = tl_text_starts(text, "^"),
                                .ends_name = tl_text_ends(text, "$"),
                                .ends_word = !tl_text_ends(text, "*"),
                            });
    matcher->nodes.items[node].first_term = (uint32_t)matcher->terms.count - 1;
}

void tl_matcher_add(tl_matcher *matcher, const char *pattern, bool unwraps) {
    while (matcher->nodes.count < ROOT_COUNT)
        add_node(matcher);
    struct tl_pattern added = {.unwraps = unwraps};
    tl_text clauses = tl_text_of(pattern), terms, term;
    for (uint8_t clause = 1; tl_text_split(&clauses, ' ', &terms);
         clause = (uint8_t)(clause << 1)) {
        if (tl_text_starts(terms, "!"))
            terms = tl_text_after(terms, 1);
        else
            added.wanted |= clause;
        part where = OWN_NAME;
        if (tl_text_starts(terms, "<")) {
            where = ARGUMENTS;
            terms = tl_text_without(tl_text_after(terms, 1), ">");
            added.on_arguments |= clause;
        } else if (tl_text_ends(terms, "::")) {
            where = NAMESPACES;
            terms = tl_text_without(terms, "::");
        }
        while (tl_text_split(&terms, '|', &term))
            add_term(matcher, term, where, clause);
    }
    TL_PUSH(matcher->patterns, added);
}

void tl_matcher_free(tl_matcher *matcher) {
    TL_RELEASE(matcher->nodes);
    TL_RELEASE(matcher->terms);
    TL_RELEASE(matcher->patterns);
}

/* Records the terms that end at `node`, and span `start` to `end` of a part. */
static void record_terms(const tl_matcher *matcher, uint16_t node, tl_text text, part where,
                         size_t start, size_t end, hits *seen) {
    for (uint32_t i = matcher->nodes.items[node].first_term; i != TL_NONE;) {
        const struct tl_pattern_term *term = &matcher->terms.items[i];
        i = term->next;
        if ((term->starts_name && start > 0) || (term->ends_name && end < text.size) ||
            (term->ends_word && !is_word_edge(text, end)))
            continue;
        if (term->part == where)
            seen->found[term->pattern] |= term->clause;
        else if (term->part == OWN_NAME && where == ARGUMENTS)
            seen->unwrapped[term->pattern] |= term->clause;
    }
}

static void walk_trie(const tl_matcher *matcher, uint16_t node, tl_text text, part where,
                      size_t start, hits *seen) {
    for (size_t at = start; at < text.size; at++) {
        unsigned symbol = symbol_of(text.data[at]);
        if (symbol == NO_SYMBOL && is_joiner(text.data[at]))
            continue;
        if (symbol == NO_SYMBOL || !(node = matcher->nodes.items[node].children[symbol]))
            return;
        if (matcher->nodes.items[node].first_term != TL_NONE)
            record_terms(matcher, node, text, where, start, at + 1, seen);
    }
}

static void scan_part(const tl_matcher *matcher, tl_text text, part where, hits *seen) {
    for (size_t at = 0; at < text.size; at++) {
        unsigned symbol = symbol_of(text.data[at]);
        if (symbol == NO_SYMBOL)
            continue;
        if (is_word_edge(text, at))
            walk_trie(matcher, WORD_ROOT, text, where, at, seen);
        if (matcher->nodes.items[INNER_ROOT].children[symbol])
            walk_trie(matcher, INNER_ROOT, text, where, at, seen);
    }
}

uint32_t tl_matcher_find(const tl_matcher *matcher, tl_text name) {
    if (!name.size || !matcher->patterns.count)
        return TL_NONE;
    tl_text parts[PART_COUNT];
    split_name(name, parts);
    hits seen = {0};
    scan_part(matcher, parts[NAMESPACES], NAMESPACES, &seen);
    scan_part(matcher, parts[OWN_NAME], OWN_NAME, &seen);

    /* The arguments are most of a long name, so they are read only once a pattern needs them. */
    for (uint32_t i = 0; i < matcher->patterns.count; i++) {
        const struct tl_pattern *pattern = &matcher->patterns.items[i];
        if ((seen.found[i] ^ pattern->wanted) & ~pattern->on_arguments)
            continue;
        if (pattern->on_arguments) {
            scan_part(matcher, parts[ARGUMENTS], ARGUMENTS, &seen);
            parts[ARGUMENTS].size = 0;
        }
        if (seen.found[i] == pattern->wanted)
            return i;
    }
    scan_part(matcher, parts[ARGUMENTS], ARGUMENTS, &seen);
    for (uint32_t i = 0; i < matcher->patterns.count; i++) {
        const struct tl_pattern *pattern = &matcher->patterns.items[i];
        if (pattern->unwraps && (seen.found[i] | seen.unwrapped[i]) == pattern->wanted)
            return i;
    }
    return TL_NONE;
}
