/* Grafts the host tree that was captured with a graph under each launch that replays it, and moves
 * the replay's GPU events under their captured calls. No GPU event is added, lost or retimed. */
#ifndef TL_TREE_SERVING_GRAFT_H
#define TL_TREE_SERVING_GRAFT_H

#include "tree/serving/captures.h"
#include "tree/serving/steps.h"

/* The forest is ordered before and after. What stays unmerged becomes a warning among the facts. */
bool tl_forest_graft(tl_forest *forest, const tl_engine_steps *steps, tl_captures *captures,
                     tl_facts *facts, tl_error *error);

#endif
