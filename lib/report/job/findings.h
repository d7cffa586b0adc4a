/* The findings of many sources as one list. All zeros is an empty one. */
#ifndef TL_REPORT_JOB_FINDINGS_H
#define TL_REPORT_JOB_FINDINGS_H

#include "table/field.h"

/* One trace cannot tell a slow link from a late rank. A job can, so it judges this finding anew,
 * and drops these words from the end of its remedy. */
#define TL_EXPOSED_COMMUNICATION "exposed_communication"
#define TL_ASK_ALL_RANKS " But first run tl-nccl on all ranks, to see whether one is late."

typedef struct {
    tl_sheet *best;  /* a row for each key, from the rank that stands for the job */
    tl_strings keys; /* by row */
    TL_VECTOR(struct tl_job_finding) findings; /* by row */
    bool has_foreign; /* a list had no keys, or was that of a job already */
} tl_job_findings;

/* Those of one source, which has at least one rank. `sheet` may be NULL. */
void tl_job_findings_add(tl_job_findings *all, const tl_sheet *sheet, tl_span ranks);

/* The list, the largest gain first; NULL if there is none, or it would lose rows. `straggler` is a
 * rank's number or TL_NONE. */
tl_sheet *tl_job_findings_sheet(tl_job_findings *all, size_t rank_count, uint32_t straggler);

void tl_job_findings_free(tl_job_findings *all);

/* The columns that the list has besides those of one trace's findings. */
extern const tl_sheet_def tl_job_findings_def;

#endif
