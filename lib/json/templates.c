#include "json/templates.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef struct tl_json_template {
    const char *bytes;                 /* followed by a readable block */
    uint16_t stops[TL_MOST_HOLES + 1]; /* the offsets of its holes, and then its size */
    uint16_t hole_count;
    uint32_t parent, shared; /* it begins with so many bytes of this older template */
} template;

void tl_json_templates_free(tl_json_templates *templates) {
    TL_RELEASE(templates->known);
    tl_map_free(&templates->branches);
    tl_arena_free(&templates->arena);
    tl_predictor_free(&templates->order);
    *templates = (tl_json_templates){0};
}

/* Each of these looks at a block, and sets bit i if byte i is as it says. */
enum { BLOCK = 32 };

#ifdef __SSE2__
static inline __m128i load(const char *at) {
    return _mm_loadu_si128((const void *)at);
}

static inline uint32_t bits(__m128i low, __m128i high) {
    return (uint32_t)_mm_movemask_epi8(low) | (uint32_t)_mm_movemask_epi8(high) << 16;
}

static inline uint32_t are_equal(const char *a, const char *b) {
    return bits(_mm_cmpeq_epi8(load(a), load(b)), _mm_cmpeq_epi8(load(a + 16), load(b + 16)));
}

static inline uint32_t are(const char *at, char byte) {
    __m128i wanted = _mm_set1_epi8(byte);
    return bits(_mm_cmpeq_epi8(load(at), wanted), _mm_cmpeq_epi8(load(at + 16), wanted));
}

/* The addition takes the range to the top of the signed bytes. */
static inline uint32_t are_within(const char *at, char low, char high) {
    __m128i shift = _mm_set1_epi8((char)(INT8_MAX - high));
    __m128i below = _mm_set1_epi8((char)(INT8_MAX - high + low - 1));
    return bits(_mm_cmpgt_epi8(_mm_add_epi8(load(at), shift), below),
                _mm_cmpgt_epi8(_mm_add_epi8(load(at + 16), shift), below));
}
#else
static const uint64_t ones = UINT64_MAX / 0xFF;

static inline uint64_t load(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

/* Gathers the top bit of each byte. */
static inline uint32_t bits(uint64_t word) {
    return (uint32_t)((word >> 7 & ones) * 0x0102040810204080U >> 56);
}

static inline uint32_t are_equal(const char *a, const char *b) {
    uint32_t found = 0;
    for (int at = 0; at < BLOCK; at += 8) {
        uint64_t unequal = load(a + at) ^ load(b + at);
        found |= bits(~(unequal | ((unequal & ones * 0x7F) + ones * 0x7F))) << at;
    }
    return found;
}

static inline uint32_t are_within(const char *text, char low, char high) {
    uint32_t found = 0;
    for (int at = 0; at < BLOCK; at += 8) {
        uint64_t word = load(text + at);
        uint64_t seven = word & ones * 0x7F;
        found |= bits(~word & (seven + ones * (uint64_t)(0x80 - low)) &
                      ~(seven + ones * (uint64_t)(0x7F - high)))
                 << at;
    }
    return found;
}

static inline uint32_t are(const char *at, char byte) {
    return are_within(at, byte, byte);
}
#endif

/* The number of bits that are set before the first that is not. */
static inline unsigned run_of(uint32_t set) {
    return (unsigned)__builtin_ctzll(~(uint64_t)set);
}

/* Whether so many bytes are the same. If not, `*same` becomes the number that are. */
static inline bool agree(const char *a, const char *b, size_t size, size_t *same) {
    size_t done = 0;
    uint32_t equal;
    while ((equal = are_equal(a + done, b + done)) == UINT32_MAX && size - done > BLOCK)
        done += BLOCK;
    *same = done + run_of(equal);
    return *same >= size;
}

static const char *string_end(const char *at, const char *end) {
    unsigned count = BLOCK;
    for (at++; count == BLOCK && at < end; at += count)
        count = run_of(are_within(at, ' ', '~') & ~are(at, '"') & ~are(at, '\\'));
    return at < end && *at == '"' ? at + 1 : NULL;
}

static inline const char *number_end(const char *at) {
    uint32_t points = are(at, '.');
    unsigned size = run_of(are_within(at, '0', '9') | points);
    if (!size || size == BLOCK)
        return NULL;
    points &= (1U << size) - 1;
    bool is_valid = !(points & (points - 1)) && !(points & (1U | 1U << (size - 1))) &&
                    (*at != '0' || size == 1 || points == 2);
    return is_valid ? at + size : NULL;
}

/* The end of what fits a hole, or NULL. It may lie a little past `end`. */
static inline const char *scalar_end(const char *at, const char *end) {
    if (__builtin_expect(tl_is_digit(*at), 1))
        return number_end(at);
    if (*at == '"')
        return string_end(at, end);
    if (*at == '-')
        return number_end(at + 1);
    return memcmp(at, "null", strlen("null")) == 0 ? at + strlen("null") : NULL;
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

/* The text was written by another core, and lies in no cache of this one. */
enum { PREFETCH_FROM = 1024, PREFETCH_TO = PREFETCH_FROM + 384, CACHE_LINE = 64 };

/* Nor do the templates of a large model fit the cache. */
static inline __attribute__((always_inline)) void
prefetch_next(const tl_json_templates *templates) {
    const template *next = &templates->known.items[tl_predict(&templates->order, 1)];
    for (size_t at = 0; at < PREFETCH_TO - PREFETCH_FROM; at += CACHE_LINE)
        __builtin_prefetch(next->bytes + at);
    __builtin_prefetch(&templates->known.items[tl_predict(&templates->order, 2)]);
}

uint32_t tl_json_match(tl_json_templates *templates, tl_text text) {
    if (!templates->known.count)
        return TL_NONE;
    const char *at = text.data;
    const char *end = at + TL_MIN(text.size, TL_LONGEST_TEMPLATE);
    uint32_t id = tl_predict(&templates->order, 0);
    const template *guess = &templates->known.items[id];
    for (size_t ahead = PREFETCH_FROM; ahead < PREFETCH_TO; ahead += CACHE_LINE)
        __builtin_prefetch(at + ahead);
    prefetch_next(templates);
    for (size_t offset = 0, hole = 0, same;;) {
        size_t size = guess->stops[hole] - offset;
        if (end - at <= (ptrdiff_t)size &&
            (at >= end || agree(at, guess->bytes + offset, (size_t)(end - at), &same)))
            return TL_NONE;
        if (!agree(at, guess->bytes + offset, size, &same)) {
            at += same;
            offset += same;
            if ((id = branch(templates, id, offset, *at)) == TL_NONE)
                return TL_NONE;
            guess = &templates->known.items[id];
            continue;
        }
        at += size;
        if (hole == guess->hole_count)
            break;
        const char *start = at;
        if (!(at = scalar_end(at, end)))
            return TL_NONE;
        templates->holes[hole++] = tl_text_between(start, at);
        offset += size + 1;
    }
    templates->size = (size_t)(at - text.data);
    tl_predictor_add(&templates->order, (uint16_t)id);
    return id;
}

/* Copies the written text, blanks and all, with a mark for each hole. */
static template mark_holes(tl_text written, const char *compact, const tl_text *holes,
                           size_t hole_count, char *out) {
    template made = {out};
    uint16_t size = 0;
    for (size_t at = 0; at < written.size;) {
        bool is_kept = written.data[at] == *compact;
        if (is_kept && made.hole_count < hole_count && compact == holes[made.hole_count].data) {
            at += holes[made.hole_count].size;
            compact += holes[made.hole_count].size;
            made.stops[made.hole_count++] = size;
            out[size++] = TL_HOLE;
        } else {
            out[size++] = written.data[at++];
            compact += is_kept;
        }
    }
    made.stops[made.hole_count] = size;
    return made;
}

/* Sets where a new template leaves the trie. False if it is there already, or if it has a hole
 * where another has none: then the text would not say which way to go. */
static bool find_parent(const tl_json_templates *templates, template *added) {
    size_t offset = 0;
    for (uint32_t id = 0; id != TL_NONE; id = branch(templates, id, offset, added->bytes[offset])) {
        const template *other = &templates->known.items[id];
        size_t most = TL_MIN(added->stops[added->hole_count], other->stops[other->hole_count]);
        size_t same;
        if (agree(added->bytes + offset, other->bytes + offset, most - offset, &same))
            return false;
        offset += same;
        if (added->bytes[offset] == TL_HOLE || other->bytes[offset] == TL_HOLE)
            return false;
        added->parent = trunk_of(templates, id, offset);
        added->shared = (uint32_t)offset;
    }
    return true;
}

uint32_t tl_json_learn(tl_json_templates *templates, tl_text written, tl_text compact,
                       const tl_text *holes, size_t hole_count) {
    if (written.size >= TL_LONGEST_TEMPLATE || hole_count > TL_MOST_HOLES ||
        templates->known.count == TL_MOST_TEMPLATES)
        return TL_NONE;
    char *bytes = tl_arena_allocate(&templates->arena, written.size + BLOCK, 1);
    uint32_t id = (uint32_t)templates->known.count;
    template added = mark_holes(written, compact.data, holes, hole_count, bytes);
    if (id && !find_parent(templates, &added))
        return TL_NONE;
    if (id)
        tl_map_set(&templates->branches,
                   branch_key(added.parent, added.shared, bytes[added.shared]), id);
    TL_PUSH(templates->known, added);
    return id;
}
