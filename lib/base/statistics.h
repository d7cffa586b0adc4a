/* Statistics of a sample. What a sample is too small to give is NaN. */
#ifndef TL_BASE_STATISTICS_H
#define TL_BASE_STATISTICS_H

#include <stddef.h>

typedef struct {
    size_t count;
    double sum, mean, min, max;
    double deviation;            /* of a sample: over n - 1 */
    double population_deviation; /* over n */
} tl_statistics;

tl_statistics tl_describe(const double *values, size_t count);

/* The mean of the middle two for an even count. Reorders the values. */
double tl_median(double *values, size_t count);

#endif
