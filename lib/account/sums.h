/* GPU time by any labels, over any number of sources. */
#ifndef TL_ACCOUNT_SUMS_H
#define TL_ACCOUNT_SUMS_H

#include "account/labels.h"
#include "table/cell.h"

/* Once the sums are finished, each figure is a mean over the GPUs that the row's labels leave. */
typedef struct {
    const tl_text *labels; /* one for each key; absent where it does not apply */
    double calls, kernel_ns;
    int64_t wall_ns;
    double percent;
    double flops, bytes;       /* NaN if none of its events has any */
    double flops_ns, bytes_ns; /* the time of the events that have those */
    /* Private. */
    double exact_wall_ns;
    uint32_t scope;
} tl_sum;

/* Set the first three members; the holder frees it. */
typedef struct {
    TL_VECTOR(tl_label) keys;
    bool per_step; /* the mean of the steady steps, where there are steps */
    size_t depth;  /* as for tl_labeller_open() */
    TL_VECTOR(tl_sum) rows;
    /* Private. */
    tl_strings row_keys, scope_keys;
    TL_VECTOR(struct tl_sum_scope) scopes;
    tl_arena arena;
} tl_sums;

/* A mean of whole numbers is often one too. */
static inline tl_cell tl_mean_count_cell(double mean) {
    double count = tl_round(mean, 3);
    return count == floor(count) && fabs(count) < 0x1p53 ? tl_integer_cell((int64_t)count)
                                                         : tl_number_cell(count);
}

/* Appends the keys of a list such as "phase,work". An unknown one is a usage error. */
bool tl_sums_add_keys(tl_sums *sums, const char *list, tl_error *error);

void tl_sums_add(tl_sums *sums, tl_account *account, tl_costs *costs);

/* Takes the means, and puts the rows of each GPU or rank in order of time. Those of one add up to
 * its window or its step, to the nanosecond. */
void tl_sums_finish(tl_sums *sums);

void tl_sums_free(tl_sums *sums);

#endif
