/* How far along the pipeline some input is, as its first lines show. */
#ifndef TL_STREAM_STAGE_H
#define TL_STREAM_STAGE_H

#include "base/input.h"

typedef enum { TL_STAGE_RAW, TL_STAGE_EVENTS, TL_STAGE_TREE, TL_STAGE_SHEETS } tl_stage;

/* Consumes nothing. */
tl_stage tl_stage_of(tl_input *input);

#endif
