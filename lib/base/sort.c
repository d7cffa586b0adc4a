#include "base/sort.h"

#include <string.h>

enum { SHORTEST_RUN = 8 };

typedef struct {
    uint32_t *indices;
    tl_order order;
    const void *context;
    tl_indices spare;
} sorter;

/* The end of the ordered run at `start`; a short one is lengthened by insertion. */
static size_t make_run(const sorter *sort, size_t start, size_t count) {
    uint32_t *indices = sort->indices;
    size_t end = start + 1;
    for (; end < count; end++) {
        uint32_t item = indices[end];
        if (sort->order(sort->context, indices[end - 1], item) <= 0)
            continue;
        if (end - start >= SHORTEST_RUN)
            break;
        size_t at = end;
        do
            indices[at] = indices[at - 1];
        while (--at > start && sort->order(sort->context, indices[at - 1], item) > 0);
        indices[at] = item;
    }
    return end;
}

/* The first place in [low, high) whose item goes after `item`. */
static size_t place_after(const sorter *sort, size_t low, size_t high, uint32_t item) {
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sort->order(sort->context, sort->indices[middle], item) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void merge(sorter *sort, size_t start, size_t middle, size_t end) {
    uint32_t *indices = sort->indices;
    start = place_after(sort, start, middle, indices[middle]);
    size_t left_count = middle - start;
    if (!left_count)
        return;
    TL_RESERVE(sort->spare, left_count);
    const uint32_t *left = memcpy(sort->spare.items, indices + start, left_count * sizeof *left);
    const uint32_t *left_end = left + left_count;
    uint32_t *out = indices + start;
    while (left < left_end && middle < end)
        *out++ =
            sort->order(sort->context, *left, indices[middle]) <= 0 ? *left++ : indices[middle++];
    memcpy(out, left, (size_t)(left_end - left) * sizeof *left);
}

void tl_sort(uint32_t *indices, size_t count, tl_order order, const void *context) {
    sorter sort = {.order = order, .context = context};
    sort.indices = indices;
    /* Runs merge like the carries of a binary counter, so the stack holds one run per bit. */
    size_t starts[64];
    size_t depth = 0;
    size_t runs = 0;
    for (size_t end = 0; end < count;) {
        starts[depth++] = end;
        end = make_run(&sort, end, count);
        for (size_t carry = runs++; depth > 1 && (carry & 1 || end == count); carry >>= 1) {
            depth--;
            merge(&sort, starts[depth - 1], starts[depth], end);
        }
    }
    TL_RELEASE(sort.spare);
}

uint32_t *tl_identity(size_t count) {
    uint32_t *indices = TL_NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        indices[i] = (uint32_t)i;
    return indices;
}
