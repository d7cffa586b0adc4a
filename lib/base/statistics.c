#include "base/statistics.h"

#include <math.h>

#include "base/memory.h"

tl_statistics tl_describe(const double *values, size_t count) {
    if (!count)
        return (tl_statistics){0, 0, NAN, NAN, NAN, NAN, NAN};
    tl_statistics result = {.count = count, .min = values[0], .max = values[0]};
    for (size_t i = 0; i < count; i++) {
        result.sum += values[i];
        result.min = TL_MIN(result.min, values[i]);
        result.max = TL_MAX(result.max, values[i]);
    }
    result.mean = result.min == result.max ? result.min : result.sum / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - result.mean) * (values[i] - result.mean);
    result.deviation = count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
    result.population_deviation = sqrt(squares / (double)count);
    return result;
}

/* Moves the value of this rank to its sorted place, with no greater value before it. Pivots are
 * scattered, so that no regular input is slow. */
static void select_rank(double *values, ptrdiff_t count, ptrdiff_t rank) {
    uint64_t scatter = 1;
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        scatter = scatter * 6364136223846793005U + 1442695040888963407U;
        double pivot = values[low + (ptrdiff_t)((scatter >> 33) % (uint64_t)(high - low + 1))];
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double held = values[left];
                values[left++] = values[right];
                values[right--] = held;
            }
        }
        low = right < rank ? left : low;
        high = rank < left ? right : high;
    }
}

double tl_median(double *values, size_t count) {
    if (!count)
        return NAN;
    size_t middle = count / 2;
    select_rank(values, (ptrdiff_t)count, (ptrdiff_t)middle);
    if (count % 2)
        return values[middle];
    double below = values[0];
    for (size_t i = 1; i < middle; i++)
        below = TL_MAX(below, values[i]);
    return (below + values[middle]) / 2;
}
