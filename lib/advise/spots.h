/* Where in the trace a finding lies. */
#ifndef TL_ADVISE_SPOTS_H
#define TL_ADVISE_SPOTS_H

#include "advise/advice.h"
#include "timeline/tracks.h"

/* The GPU events that it would speed up, else the host's events that its change names, else idle
 * time. The caller releases the list. */
tl_spots tl_spots_of(tl_advice *advice, const tl_finding *finding);

#endif
