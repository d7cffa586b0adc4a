/* The call tree and the module view as indented text, a node a line. */
#ifndef TL_SELECT_OUTLINE_H
#define TL_SELECT_OUTLINE_H

#include "select/modules.h"
#include "select/view.h"

/* Each root with the nodes above and below it. The roots are in order, none below another. */
bool tl_print_tree(const tl_trace *trace, tl_span roots, const tl_view_settings *view,
                   tl_output *output, tl_error *error);

bool tl_print_modules(const tl_trace *trace, const tl_modules *modules, tl_span listed,
                      tl_output *output, tl_error *error);

#endif
