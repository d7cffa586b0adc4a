/* Prepares the ops of a serving engine for their models: cuts the numbers from SGLang's names,
 * applies the table of tree/serving/rules.h, and passes the type of a KV cache up. The forest is
 * ordered before and after. A second application changes nothing. */
#ifndef TL_TREE_SERVING_PSEUDO_H
#define TL_TREE_SERVING_PSEUDO_H

#include "tree/forest.h"

bool tl_forest_add_pseudo_ops(tl_forest *forest, tl_error *error);

#endif
