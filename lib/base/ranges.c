#include "base/ranges.h"

#include "base/sort.h"

static int ascending(const void *unused, uint32_t a, uint32_t b) {
    (void)unused;
    return TL_COMPARE(a, b);
}

void tl_sort_distinct(tl_indices *numbers) {
    tl_sort(numbers->items, numbers->count, ascending, NULL);
    size_t kept = 0;
    TL_EACH(number, *numbers)
        if (!kept || numbers->items[kept - 1] != *number)
            numbers->items[kept++] = *number;
    numbers->count = kept;
}

void tl_put_ranges(tl_buffer *buffer, const tl_indices *numbers, size_t most) {
    size_t first = 0;
    for (size_t runs = 0; first < numbers->count && runs < most; runs++) {
        size_t last = first;
        while (last + 1 < numbers->count && numbers->items[last + 1] == numbers->items[last] + 1)
            last++;
        tl_put_format(buffer, "%s%u", first ? ", " : "", numbers->items[first]);
        if (last > first)
            tl_put_format(buffer, "-%u", numbers->items[last]);
        first = last + 1;
    }
    if (first < numbers->count)
        tl_put_format(buffer, " and %zu more", numbers->count - first);
}
