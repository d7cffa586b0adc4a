/* The steps of a serving engine: the ranges of a trace that bear a step label. */
#ifndef TL_TREE_SERVING_STEPS_H
#define TL_TREE_SERVING_STEPS_H

#include "base/interval.h"
#include "tree/forest.h"
#include "tree/step_label.h"
#include "tree/trace.h"

typedef struct {
    tl_interval time;
    uint32_t event; /* the record or node that it was found in */
    tl_step_label label;
    int64_t latest_end_ns; /* of this step and all before it */
} tl_engine_step;

/* All zeros is an empty list; the holder releases it. */
typedef TL_VECTOR(tl_engine_step) tl_engine_steps;

/* Offer every range, then finish. What is left are the labels of the highest tier, by start. */
void tl_engine_steps_offer(tl_engine_steps *steps, tl_text name, tl_interval time, uint32_t event);
void tl_engine_steps_finish(tl_engine_steps *steps);

/* Both, for the ranges of a forest and for those of a node table. */
tl_engine_steps tl_engine_steps_of(const tl_forest *forest);
tl_engine_steps tl_engine_steps_in(const tl_trace *trace);

/* The place of the earliest step that holds `time`, ends included; or TL_NONE. */
uint32_t tl_engine_step_around(const tl_engine_steps *steps, tl_interval time);

/* Gives each op in a step the tag `annotation`, unless it has one. */
bool tl_forest_label_steps(tl_forest *forest, const tl_engine_steps *steps, tl_error *error);

#endif
