#include "base/pair_sort.h"

#include <string.h>

typedef struct {
    int64_t *keys;
    uint32_t *indices;
    tl_integers spare_keys;
    tl_indices spare_indices;
} sorter;

static void merge(sorter *sort, size_t start, size_t middle, size_t end) {
    int64_t *keys = sort->keys;
    uint32_t *indices = sort->indices;
    size_t out = middle;
    while (out > start && keys[out - 1] > keys[middle])
        out--;
    size_t count = middle - out;
    if (!count)
        return;
    TL_RESERVE(sort->spare_keys, count);
    TL_RESERVE(sort->spare_indices, count);
    const int64_t *left_keys = memcpy(sort->spare_keys.items, keys + out, count * sizeof *keys);
    const uint32_t *left = memcpy(sort->spare_indices.items, indices + out, count * sizeof *left);
    for (size_t i = 0; i < count; i++, out++) {
        for (; middle < end && keys[middle] < left_keys[i]; middle++, out++) {
            keys[out] = keys[middle];
            indices[out] = indices[middle];
        }
        keys[out] = left_keys[i];
        indices[out] = left[i];
    }
}

void tl_sort_pairs(int64_t *keys, uint32_t *indices, size_t count) {
    sorter sort = {0};
    sort.keys = keys;
    sort.indices = indices;
    /* Runs merge like the carries of a binary counter, so the stack holds one run per bit. */
    size_t starts[64];
    size_t depth = 0;
    size_t runs = 0;
    for (size_t end = 0; end < count;) {
        starts[depth++] = end++;
        while (end < count && keys[end - 1] <= keys[end])
            end++;
        for (size_t carry = runs++; depth > 1 && (carry & 1 || end == count); carry >>= 1) {
            depth--;
            merge(&sort, starts[depth - 1], starts[depth], end);
        }
    }
    TL_RELEASE(sort.spare_keys);
    TL_RELEASE(sort.spare_indices);
}
