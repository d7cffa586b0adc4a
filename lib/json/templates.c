#include "json/templates.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef struct tl_json_template {
    const char *bytes; /* followed by a readable block */
    uint32_t size, hole_count;
    uint32_t parent, shared; /* it begins with so many bytes of this older template */
    uint32_t next;           /* the match that last came after it */
} template;

void tl_json_templates_free(tl_json_templates *templates) {
    TL_RELEASE(templates->known);
    tl_map_free(&templates->branches);
    tl_arena_free(&templates->arena);
    *templates = (tl_json_templates){0};
}

/* Each of these looks at a block, and gives the place of the first byte that is as it says, or else
 * the size of the block. */
#ifdef __SSE2__
enum { BLOCK = 32 };

static inline __m128i load(const char *at) {
    return _mm_loadu_si128((const void *)at);
}

static inline size_t first_clear(__m128i low, __m128i high) {
    uint64_t set = (unsigned)_mm_movemask_epi8(low) | (uint64_t)_mm_movemask_epi8(high) << 16;
    return (size_t)__builtin_ctzll(~set);
}

static inline size_t first_unequal(const char *a, const char *b) {
    return first_clear(_mm_cmpeq_epi8(load(a), load(b)),
                       _mm_cmpeq_epi8(load(a + 16), load(b + 16)));
}

static inline __m128i within(const char *at, char low, char high) {
    return _mm_cmpgt_epi8(load(at), _mm_set1_epi8((char)(low - 1))) &
           _mm_cmplt_epi8(load(at), _mm_set1_epi8((char)(high + 1)));
}

static inline size_t first_not_digit(const char *at) {
    return first_clear(within(at, '0', '9'), within(at + 16, '0', '9'));
}

static inline __m128i are_letters(const char *at) {
    return within(at, ' ', '~') & ~_mm_cmpeq_epi8(load(at), _mm_set1_epi8('"')) &
           ~_mm_cmpeq_epi8(load(at), _mm_set1_epi8('\\'));
}

static inline size_t first_not_letter(const char *at) {
    return first_clear(are_letters(at), are_letters(at + 16));
}
#else
enum { BLOCK = 8 };

static inline size_t first_unequal(const char *a, const char *b) {
    uint64_t left;
    uint64_t right;
    memcpy(&left, a, BLOCK);
    memcpy(&right, b, BLOCK);
    return left == right ? BLOCK : (size_t)__builtin_ctzll(le64toh(left ^ right)) / 8;
}

static inline size_t first_not_digit(const char *at) {
    size_t place = 0;
    while (place < BLOCK && tl_is_digit(at[place]))
        place++;
    return place;
}

static inline size_t first_not_letter(const char *at) {
    size_t place = 0;
    while (place < BLOCK && at[place] >= ' ' && at[place] <= '~' && at[place] != '"' &&
           at[place] != '\\')
        place++;
    return place;
}
#endif

/* The end of a run, which may lie a little past `end`. */
static inline const char *run_end(const char *at, const char *end,
                                  size_t (*first_other)(const char *)) {
    size_t count = BLOCK;
    while (count == BLOCK && at < end)
        at += count = first_other(at);
    return at;
}

static inline size_t shared_size(const char *a, const char *b, size_t most) {
    size_t size = 0;
    for (; size < most; size += BLOCK) {
        size_t count = first_unequal(a + size, b + size);
        if (count < BLOCK)
            return TL_MIN(size + count, most);
    }
    return most;
}

/* The end of what fits a hole; NULL if there is none that ends before `end`. */
static inline const char *scalar_end(const char *at, const char *end) {
    if (*at == '"') {
        at = run_end(at + 1, end, first_not_letter);
        return at + 1 < end && *at == '"' ? at + 1 : NULL;
    }
    if (*at == 'n')
        return end - at > 4 && memcmp(at, "null", 4) == 0 ? at + 4 : NULL;
    const char *digits = at + (*at == '-');
    at = run_end(digits, end, first_not_digit);
    if (at >= end || at == digits || (*digits == '0' && at > digits + 1))
        return NULL;
    if (*at != '.')
        return at;
    digits = at + 1;
    at = run_end(digits, end, first_not_digit);
    return at < end && at > digits ? at : NULL;
}

bool tl_json_fits_hole(tl_text value) {
    return scalar_end(value.data, tl_text_end(value) + 1) == tl_text_end(value);
}

/* The oldest template that has the first `offset` bytes of this one. Branches leave from there. */
static uint32_t trunk_of(const tl_json_templates *templates, uint32_t id, size_t offset) {
    while (id && offset <= templates->known.items[id].shared)
        id = templates->known.items[id].parent;
    return id;
}

static uint64_t branch_key(uint32_t trunk, size_t offset, char byte) {
    return tl_pair(trunk, (uint32_t)offset << 8 | (unsigned char)byte);
}

/* A template that has the first `offset` bytes of this one, and then `byte`; or TL_NONE. */
static uint32_t branch(const tl_json_templates *templates, uint32_t id, size_t offset, char byte) {
    uint32_t trunk = trunk_of(templates, id, offset);
    return templates->known.items[trunk].bytes[offset] == byte
               ? trunk
               : tl_map_get(&templates->branches, branch_key(trunk, offset, byte));
}

uint32_t tl_json_match(tl_json_templates *templates, tl_text text) {
    if (!templates->known.count)
        return TL_NONE;
    const char *at = text.data;
    const char *end = at + TL_MIN(text.size, TL_LONGEST_TEMPLATE);
    uint32_t id = templates->known.items[templates->latest].next;
    const template *guess = &templates->known.items[id];
    size_t hole_count = 0;
    for (size_t offset = 0;;) {
        size_t left = guess->size - offset;
        size_t same = shared_size(at, guess->bytes + offset, TL_MIN(left, (size_t)(end - at)));
        at += same;
        offset += same;
        if (at == end)
            return TL_NONE;
        if (same == left)
            break;
        if (guess->bytes[offset] == TL_HOLE) {
            const char *start = at;
            if (!(at = scalar_end(at, end)))
                return TL_NONE;
            templates->holes[hole_count++] = tl_text_between(start, at);
            offset++;
        } else {
            if ((id = branch(templates, id, offset, *at)) == TL_NONE)
                return TL_NONE;
            guess = &templates->known.items[id];
        }
    }
    /* Otherwise the text itself held the byte that marks a hole. */
    if (hole_count != guess->hole_count)
        return TL_NONE;
    templates->size = (size_t)(at - text.data);
    templates->known.items[templates->latest].next = id;
    return templates->latest = id;
}

/* Copies the written text, blanks and all, with a mark for each hole. Returns the size. */
static uint32_t mark_holes(tl_text written, const char *compact, const tl_text *holes,
                           size_t hole_count, char *out) {
    uint32_t size = 0;
    for (size_t at = 0; at < written.size;) {
        bool is_kept = written.data[at] == *compact;
        if (is_kept && hole_count && compact == holes->data) {
            out[size++] = TL_HOLE;
            at += holes->size;
            compact += holes->size;
            holes++;
            hole_count--;
        } else {
            out[size++] = written.data[at++];
            compact += is_kept;
        }
    }
    return size;
}

/* Sets where a new template leaves the trie. False if it is there already, or if it has a hole
 * where another has none: then the text would not say which way to go. */
static bool find_parent(const tl_json_templates *templates, template *added) {
    size_t offset = 0;
    for (uint32_t id = 0; id != TL_NONE; id = branch(templates, id, offset, added->bytes[offset])) {
        const template *other = &templates->known.items[id];
        size_t most = TL_MIN(added->size, other->size);
        offset += shared_size(added->bytes + offset, other->bytes + offset, most - offset);
        if (offset == most || added->bytes[offset] == TL_HOLE || other->bytes[offset] == TL_HOLE)
            return false;
        added->parent = trunk_of(templates, id, offset);
        added->shared = (uint32_t)offset;
    }
    return true;
}

uint32_t tl_json_learn(tl_json_templates *templates, tl_text written, tl_text compact,
                       const tl_text *holes, size_t hole_count) {
    if (written.size >= TL_LONGEST_TEMPLATE || hole_count > TL_MOST_HOLES)
        return TL_NONE;
    char *bytes = tl_arena_allocate(&templates->arena, written.size + BLOCK, 1);
    uint32_t id = (uint32_t)templates->known.count;
    template added = {bytes, mark_holes(written, compact.data, holes, hole_count, bytes),
                      (uint32_t)hole_count, .next = id};
    if (id && !find_parent(templates, &added))
        return TL_NONE;
    if (id)
        tl_map_set(&templates->branches,
                   branch_key(added.parent, added.shared, bytes[added.shared]), id);
    TL_PUSH(templates->known, added);
    templates->known.items[templates->latest].next = id;
    return id;
}
