/* The facts that the sheets of a comparison keep of each run. */
#ifndef TL_DIFF_ORIGIN_H
#define TL_DIFF_ORIGIN_H

#include "stream/fact.h"

/* Appends the lines for the run's file, and for its warnings, which get the run's label. */
void tl_put_origin(tl_buffer *buffer, const tl_facts *facts, const char *label);

#endif
