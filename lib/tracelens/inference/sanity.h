/* Checks that the launchers and the ops of the unified sheet account for all GPU work. */
#ifndef TL_TRACELENS_INFERENCE_SANITY_H
#define TL_TRACELENS_INFERENCE_SANITY_H

#include "report/report.h"

/* Appends the verdicts as lines for a person. With `collectives`, the unified sheet must also
 * account for those. */
void tl_put_sanity_check(tl_buffer *text, tl_report *report, bool collectives);

#endif
