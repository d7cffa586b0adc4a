/* Applies the table of tree/serving/rules.h to an ordered forest, which it leaves ordered. A second
 * application changes nothing. */
#ifndef TL_TREE_SERVING_PSEUDO_H
#define TL_TREE_SERVING_PSEUDO_H

#include "tree/forest.h"

bool tl_forest_add_pseudo_ops(tl_forest *forest, tl_error *error);

/* Whether any name is that of a serving engine's op. */
bool tl_forest_has_engine_ops(const tl_forest *forest);

#endif
