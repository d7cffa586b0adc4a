/* Where a server runs at its full load, and the windows of steps that show it best. */
#ifndef TL_SPLIT_STEADY_H
#define TL_SPLIT_STEADY_H

#include "split/steps.h"

int64_t tl_peak_requests(const tl_engine_steps *steps);

/* The regions in which the number of requests stays near its peak; at least one, since the middle
 * of the trace stands in. There must be a step. The caller releases them. */
tl_step_ranges tl_steady_regions(const tl_engine_steps *steps, int64_t window_length);

/* The first of the longest. */
tl_step_range tl_longest_range(const tl_step_ranges *ranges);

/* The share of the regions' steps that prefill. */
double tl_prefill_share(const tl_engine_steps *steps, const tl_step_ranges *regions);

/* The window of the region whose share of prefilling steps is nearest to `share`. */
tl_step_range tl_mixed_window(const tl_engine_steps *steps, tl_step_range region, int64_t length,
                              double share);

/* The start of the region's longest run of steps that pass the test; empty if none does. */
tl_step_range tl_run_window(const tl_engine_steps *steps, tl_step_range region, int64_t length,
                            bool (*passes)(const tl_engine_step *step));

#endif
