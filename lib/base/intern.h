/* A set of byte strings, numbered from 0 in order of first appearance. It is the hash map for any
 * key but an integer: keep the values in an array indexed by the id. All zeros is an empty set.
 * The set owns its copies, which do not move and end in a NUL. */
#ifndef TL_BASE_INTERN_H
#define TL_BASE_INTERN_H

#include "base/arena.h"
#include "base/memory.h"

typedef uint32_t tl_id;

typedef struct {
    TL_VECTOR(tl_text) texts;
    struct tl_intern_slot *slots;
    size_t slot_count;
    tl_arena arena;
} tl_strings;

void tl_strings_free(tl_strings *strings);

/* The id of `text`, which is added if it is new. */
tl_id tl_intern(tl_strings *strings, tl_text text);

/* The id of `text`, or TL_NONE. */
tl_id tl_strings_find(const tl_strings *strings, tl_text text);

/* The text of an id; absent for TL_NONE. */
static inline tl_text tl_string(const tl_strings *strings, tl_id id) {
    return id == TL_NONE ? TL_ABSENT : strings->texts.items[id];
}

static inline size_t tl_strings_count(const tl_strings *strings) {
    return strings->texts.count;
}

/* The bytes of an object, as a key. The object must have no padding. */
#define TL_BYTES_OF(object) ((tl_text){(const char *)&(object), sizeof(object)})

#endif
