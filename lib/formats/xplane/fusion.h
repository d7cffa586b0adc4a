/* What is inside a fusion: one dot, or a count of the arithmetic that a loop does. */
#ifndef TL_FORMATS_XPLANE_FUSION_H
#define TL_FORMATS_XPLANE_FUSION_H

#include "formats/xplane/program.h"

typedef struct tl_hlo_fusion {
    const tl_hlo_instruction *dot; /* if it holds exactly one; else NULL */
    const char *category;          /* elementwise or reduce; NULL if it holds a dot */
    double flops;                  /* NaN if it may touch only a part of an operand */
    double output_bytes;
} tl_hlo_fusion;

/* Surveys the computation that `op` calls, once. The list of programs owns the result. */
const tl_hlo_fusion *tl_hlo_fusion_survey(const tl_hlo_op *op);

#endif
