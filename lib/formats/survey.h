/* Which of a job's files are ranks, and which ranks, before any is parsed. */
#ifndef TL_FORMATS_SURVEY_H
#define TL_FORMATS_SURVEY_H

#include "formats/operands.h"

/* Removes and names what is no rank, and numbers the ranks of replicas apart. Files that the user
 * named all stay, unless they `are_job`. */
void tl_survey_job(tl_operands *files, bool are_job);

#endif
