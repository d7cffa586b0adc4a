/* Patience sort: items are dealt onto ordered piles, which a heap then merges. The events of a
 * trace need about as many piles as it has threads, however those interleave. */
#include <stdbool.h>
#include <string.h>

#include "base/sort.h"

enum { MOST_FOR_INSERTION = 12 };

/* A list of places. `key` is that of its last item while dealing, and of its first in the heap. */
typedef struct {
    tl_keys key;
    uint32_t first, last;
    uint32_t number; /* of equal items, the earlier lies in the earlier pile */
} pile;

typedef struct {
    const uint32_t *items;
    tl_key_reader keys_of;
    const void *context;
    uint32_t *next; /* by place, within its pile */
    TL_VECTOR(pile) piles;
} sorter;

static inline int compare(const tl_keys *a, const tl_keys *b) {
    return a->first != b->first     ? (a->first < b->first ? -1 : 1)
           : a->second != b->second ? (a->second < b->second ? -1 : 1)
                                    : TL_COMPARE(a->third, b->third);
}

static inline tl_keys keys_at(const sorter *sort, size_t place) {
    return sort->keys_of(sort->context, sort->items[place]);
}

/* The first pile that can take a key. Their last keys descend. */
static inline size_t pile_for(const sorter *sort, const tl_keys *key, size_t likely) {
    const pile *piles = sort->piles.items;
    bool fits = compare(&piles[likely].key, key) <= 0;
    size_t low = fits ? 0 : likely + 1;
    size_t high = fits ? likely : sort->piles.count;
    if (fits && (!likely || compare(&piles[likely - 1].key, key) > 0))
        return likely;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare(&piles[middle].key, key) > 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first `ordered` items are the first pile. */
static void deal(sorter *sort, uint32_t ordered, uint32_t count) {
    for (uint32_t place = 0; place < ordered; place++)
        sort->next[place] = place + 1;
    TL_PUSH(sort->piles, (pile){keys_at(sort, ordered - 1), 0, ordered - 1});
    size_t chosen = 0;
    for (uint32_t place = ordered; place < count; place++) {
        tl_keys key = keys_at(sort, place);
        chosen = pile_for(sort, &key, chosen);
        if (chosen == sort->piles.count)
            TL_PUSH(sort->piles, (pile){key, place, place, (uint32_t)chosen});
        pile *onto = &sort->piles.items[chosen];
        sort->next[onto->last] = place;
        onto->last = place;
        onto->key = key;
    }
}

static inline bool goes_before(const pile *a, const pile *b) {
    int order = compare(&a->key, &b->key);
    return order ? order < 0 : a->number < b->number;
}

static inline void sift_down(pile **heap, size_t count, size_t at) {
    pile *moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && goes_before(heap[child + 1], heap[child]);
        if (!goes_before(heap[child], moving))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static void merge(sorter *sort, uint32_t *sorted) {
    size_t count = sort->piles.count;
    pile **heap = TL_NEW(pile *, count);
    for (size_t i = count; i-- > 0;) {
        heap[i] = &sort->piles.items[i];
        heap[i]->key = keys_at(sort, heap[i]->first);
        sift_down(heap, count, i);
    }
    while (count) {
        pile *least = heap[0];
        *sorted++ = sort->items[least->first];
        if (least->first == least->last) {
            heap[0] = heap[--count];
        } else {
            least->first = sort->next[least->first];
            least->key = keys_at(sort, least->first);
        }
        sift_down(heap, count, 0);
    }
    tl_free(heap);
}

static void insert_each(const sorter *sort, uint32_t *indices, size_t count) {
    tl_keys keys[MOST_FOR_INSERTION];
    for (size_t end = 0; end < count; end++) {
        uint32_t item = indices[end];
        tl_keys key = keys_at(sort, end);
        size_t at = end;
        for (; at && compare(&keys[at - 1], &key) > 0; at--) {
            keys[at] = keys[at - 1];
            indices[at] = indices[at - 1];
        }
        keys[at] = key;
        indices[at] = item;
    }
}

static size_t count_ordered(const sorter *sort, size_t count) {
    size_t ordered = 1;
    for (tl_keys before = keys_at(sort, 0); ordered < count; ordered++) {
        tl_keys key = keys_at(sort, ordered);
        if (compare(&before, &key) > 0)
            break;
        before = key;
    }
    return ordered;
}

void tl_sort_by_keys(uint32_t *indices, size_t count, tl_key_reader keys_of, const void *context) {
    sorter sort = {indices, keys_of, context};
    if (count <= MOST_FOR_INSERTION) {
        insert_each(&sort, indices, count);
        return;
    }
    size_t ordered = count_ordered(&sort, count);
    if (ordered == count)
        return;
    sort.next = tl_resize(NULL, count, sizeof *sort.next);
    deal(&sort, (uint32_t)ordered, (uint32_t)count);
    uint32_t *sorted = tl_resize(NULL, count, sizeof *sorted);
    merge(&sort, sorted);
    memcpy(indices, sorted, count * sizeof *sorted);
    tl_free(sorted);
    tl_free(sort.next);
    TL_RELEASE(sort.piles);
}
