/* The lines about a source that come before its events in tree order. */
#ifndef TL_TREE_HEADING_H
#define TL_TREE_HEADING_H

#include "tree/linker.h"

/* Begins a source for one forest, with the facts, steps and warnings that concern it. Prints the
 * warnings that are new. */
void tl_put_heading(tl_buffer *buffer, const tl_linker *linker, const tl_forest *forest);

#endif
