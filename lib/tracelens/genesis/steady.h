/* The steady state of a run that compiles at length and then simulates in a burst. */
#ifndef TL_TRACELENS_GENESIS_STEADY_H
#define TL_TRACELENS_GENESIS_STEADY_H

#include "account/account.h"

typedef enum { TL_STEADY_SINGLE, TL_STEADY_AFTER_GAP, TL_STEADY_LAST_SECONDS } tl_steady_rule;

typedef struct {
    tl_steady_rule rule;
    int64_t gap_ns; /* the longest time between kernels */
    size_t kernel_count;
    int64_t start_ns, window_ns;
    int64_t busy_ns; /* with kernels */
} tl_steady_state;

/* The busier of the kernels after the longest gap, if that is `least_gap_ns` or more, and those of
 * the last `last_ns`. All zeros if there are no kernels. */
tl_steady_state tl_find_steady_state(const tl_account *account, tl_span kernels,
                                     int64_t least_gap_ns, int64_t last_ns);

#endif
