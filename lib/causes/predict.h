/* The step time before and after a change. */
#ifndef TL_CAUSES_PREDICT_H
#define TL_CAUSES_PREDICT_H

#include "causes/change.h"

/* The mean of the steady steps, on the GPU where that is greatest; without steps, the window. */
typedef struct {
    int64_t before_ns, after_ns;
    bool has_steps;
} tl_prediction;

/* For causes with a graph of their own. It takes linear time, and uses up the factors: the change
 * must be reset before it is used again. */
tl_prediction tl_predict_step(tl_scaling *change);

/* For one source of a graph that has been re-timed. */
tl_prediction tl_read_prediction(const tl_cause_graph *graph, const tl_pace *pace,
                                 const int64_t *times_ns);

static inline double tl_gain_percent(tl_prediction step) {
    return step.before_ns > 0 ? 100 - 100 * (double)step.after_ns / (double)step.before_ns : 0;
}

#endif
