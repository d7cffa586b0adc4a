/* A cost as tags on a line, in both directions. */
#ifndef TL_MODEL_TAGGED_H
#define TL_MODEL_TAGGED_H

#include "model/call.h"

/* Overrides the figures of the op's model, if it has one, with those in its tags. */
void tl_override_by_tags(tl_call *call);

/* Appends the tags of a cost, but for those that `tags` already has. */
void tl_put_cost_tags(tl_buffer *buffer, const tl_cost *cost, tl_text tags);

#endif
