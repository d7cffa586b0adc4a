/* Gives the GPU events of a graphed or lightly recorded run the ops, modules and shapes that they
 * have in an eager one. No GPU event is added, lost or retimed. */
#ifndef TL_TREE_SERVING_BORROW_H
#define TL_TREE_SERVING_BORROW_H

#include "tree/serving/eager.h"

/* The run of the forest's rank is used, or else the first. The forest is ordered before and after.
 * What finds no partner becomes a warning among the facts. */
bool tl_forest_borrow(tl_forest *forest, const tl_eager_runs *runs, tl_facts *facts,
                      tl_error *error);

#endif
