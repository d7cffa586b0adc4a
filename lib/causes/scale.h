/* A change as a user writes it: KIND:GLOB=FACTOR. */
#ifndef TL_CAUSES_SCALE_H
#define TL_CAUSES_SCALE_H

#include "account/labels.h"
#include "causes/change.h"

typedef struct {
    tl_label label; /* TL_LABEL_COUNT for the host, and TL_LABEL_WAIT for its waits */
    const char *glob;
    double factor;
} tl_scale;

/* The glob is copied into the arena. */
bool tl_scale_parse(const char *text, tl_scale *scale, tl_arena *arena, tl_error *error);

/* Returns how many GPU events, or nodes of the host, it fits. */
size_t tl_scale_apply(tl_scaling *change, const tl_scale *scale, tl_labeller *labeller);

#endif
