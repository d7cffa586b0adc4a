/* Heap allocation and growable arrays.
 *
 * Allocation does not fail. Running out of memory is the one error that the library does not
 * return: it ends the program with a message and status 1. */
#ifndef TL_BASE_MEMORY_H
#define TL_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/pages.h"

#define TL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define TL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TL_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for comparison functions. */
#define TL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A loop over scattered items fetches the one that is so many places ahead. */
enum { TL_FETCH_AHEAD = 16 };

/* Starts to load an object of up to 64 bytes, which may lie in two cache lines. */
#define TL_FETCH(object)                                                                           \
    (__builtin_prefetch(object), __builtin_prefetch((const char *)((object) + 1) - 1))

/* The index that names no element. */
#define TL_NONE UINT32_MAX

_Noreturn void tl_out_of_memory(void);

/* `count` zeroed elements; release with tl_free(). */
__attribute__((returns_nonnull, malloc)) void *tl_allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *tl_resize(void *block, size_t count, size_t size);
/* Accepts NULL, and what the C library has allocated. */
void tl_free(void *block);

#define TL_NEW(type, count) ((type *)tl_allocate((count), sizeof(type)))

/* A growable array. All zeros is an empty one. Pushing may move the items, so the pushed value
 * must not itself push to the same vector. */
#define TL_VECTOR(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

typedef TL_VECTOR(uint32_t) tl_indices;
typedef TL_VECTOR(int64_t) tl_integers;
typedef TL_VECTOR(double) tl_doubles;

/* A borrowed run of indices. */
typedef struct {
    const uint32_t *items;
    size_t count;
} tl_span;

#define TL_SPAN(indices) ((tl_span){(indices).items, (indices).count})

__attribute__((returns_nonnull)) void *tl_grow(void *items, size_t *capacity, size_t needed,
                                               size_t size);

#define TL_RESERVE(vector, needed)                                                                 \
    ((needed) > (vector).capacity                                                                  \
         ? (void)((vector).items = tl_grow((vector).items, &(vector).capacity, (needed),           \
                                           sizeof(__typeof__((vector).items[0]))))                 \
         : (void)0)
#define TL_PUSH(vector, ...)                                                                       \
    do {                                                                                           \
        TL_RESERVE(vector, (vector).count + 1);                                                    \
        (vector).items[(vector).count] = (__VA_ARGS__);                                            \
        (vector).count++;                                                                          \
    } while (0)
#define TL_LAST(vector) ((vector).items[(vector).count - 1])
#define TL_RELEASE(vector)                                                                         \
    (tl_free((vector).items), (vector).items = NULL, (vector).count = (vector).capacity = 0)
/* Loops with `item` pointing at each element of anything that has `items` and `count`. */
#define TL_EACH(item, vector)                                                                      \
    for (__typeof__((vector).items[0]) *item = (vector).items;                                     \
         (item) && (item) < (vector).items + (vector).count; (item)++)

#endif
