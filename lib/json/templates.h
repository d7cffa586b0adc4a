/* Templates of the objects that a document repeats. A template is the bytes of a sound object with
 * a hole in place of each scalar that may differ. Text that fits one is sound too, and has the same
 * members, so it needs no scanning.
 *
 * The templates form a trie. Matching begins with the template that is expected next, and
 * where the text departs from it goes on in the one that shares the bytes so far. */
#ifndef TL_JSON_TEMPLATES_H
#define TL_JSON_TEMPLATES_H

#include "base/arena.h"
#include "base/map.h"
#include "base/predictor.h"

/* The scanner declines this byte, so no sound object holds it. */
#define TL_HOLE '\x01'

enum { TL_MOST_HOLES = 16, TL_LONGEST_TEMPLATE = 1 << 14, TL_MOST_TEMPLATES = 1 << 15 };

/* All zeros is an empty set; the holder frees it. Templates are numbered from 0. */
typedef struct {
    /* Of the last match. */
    size_t size;
    tl_text holes[TL_MOST_HOLES];
    /* Private. */
    TL_VECTOR(struct tl_json_template) known;
    tl_map branches; /* from a template, an offset and a byte to the template that has it there */
    tl_arena arena;
    tl_predictor order;
} tl_json_templates;

void tl_json_templates_free(tl_json_templates *templates);

static inline size_t tl_json_templates_bytes(const tl_json_templates *templates) {
    return templates->arena.total;
}

/* Whether a hole takes this value, which is followed by TL_INPUT_SLACK readable bytes. It takes
 * null, a number of under 32 bytes with no exponent, and a string that the scanner takes. */
bool tl_json_fits_hole(tl_text value);

/* The template that the start of `text` fits, or TL_NONE. TL_INPUT_SLACK bytes after the text must
 * be readable. */
uint32_t tl_json_match(tl_json_templates *templates, tl_text text);

/* Adds the template of an object, given as it is `written` and as the scanner made it `compact`.
 * `holes` are values within the second that fit one, in order. TL_NONE if the set cannot take it.
 */
uint32_t tl_json_learn(tl_json_templates *templates, tl_text written, tl_text compact,
                       const tl_text *holes, size_t hole_count);

#endif
