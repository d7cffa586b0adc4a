#include "base/period.h"

/* The period is the length less the longest border, which Knuth, Morris and Pratt's table gives. */
size_t tl_period(const uint32_t *items, size_t count) {
    if (count == 1)
        return 1;
    uint32_t *borders = TL_NEW(uint32_t, count);
    for (uint32_t i = 1, border = 0; i < count; i++) {
        while (border && items[i] != items[border])
            border = borders[border - 1];
        border += items[i] == items[border];
        borders[i] = border;
    }
    size_t period = count - borders[count - 1];
    free(borders);
    return period;
}
