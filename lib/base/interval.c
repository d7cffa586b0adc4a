#include "base/interval.h"

static int by_start(const void *a, const void *b) {
    return TL_COMPARE(((const tl_interval *)a)->start_ns, ((const tl_interval *)b)->start_ns);
}

int64_t tl_intervals_merge(tl_intervals *intervals) {
    tl_interval *items = intervals->items;
    if (!intervals->count)
        return 0;
    for (size_t i = 1; i < intervals->count; i++) {
        if (items[i].start_ns < items[i - 1].start_ns) {
            qsort(items, intervals->count, sizeof *items, by_start);
            break;
        }
    }
    size_t last = 0;
    int64_t length_ns = 0;
    for (size_t i = 1; i < intervals->count; i++) {
        if (items[i].start_ns <= items[last].end_ns) {
            items[last].end_ns = TL_MAX(items[last].end_ns, items[i].end_ns);
        } else {
            length_ns += items[last].end_ns - items[last].start_ns;
            items[++last] = items[i];
        }
    }
    intervals->count = last + 1;
    return length_ns + (items[last].end_ns - items[last].start_ns);
}
