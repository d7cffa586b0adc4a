/* tl-select's job: the chosen subtrees of each source, as a stream or as plain columns. It holds
 * only a source's marks, until the first tree comes, and the lines above the current one. */
#ifndef TL_SELECT_SELECT_H
#define TL_SELECT_SELECT_H

#include "select/criteria.h"

bool tl_select(tl_words files, const tl_select_settings *settings, tl_error *error);

#endif
