/* How a rule makes a finding, and how its change is spelled and simulated. */
#ifndef TL_ADVISE_FINDING_H
#define TL_ADVISE_FINDING_H

#include "advise/advice.h"
#include "causes/change.h"

/* A new finding of the rule at work. It moves when the next is made. */
tl_finding *tl_propose(tl_advice *advice, const char *subject);
void tl_finding_free(tl_finding *finding);

/* Notes that it is about an event. */
void tl_add_saving(const tl_advice *advice, tl_finding *finding, uint32_t event, double saved_ns);

double tl_saved_ns(const tl_finding *finding);

/* Both add to its change. `kind` is a label, "host" or "sync". The first takes a name from the
 * trace, and the second a pattern. */
void tl_scale_name(tl_advice *advice, tl_finding *finding, const char *kind, tl_text name,
                   double factor);
void tl_scale_pattern(tl_advice *advice, tl_finding *finding, const char *kind, const char *pattern,
                      double factor);

/* Adds its savings to its change: by kernel if that is short to type, else by kind of work. */
void tl_scale_savings(tl_advice *advice, tl_finding *finding);

/* Adds to its change that the ops which launch its events save the same part of their time. */
void tl_scale_launches(tl_advice *advice, tl_finding *finding);

/* The gain, in percent of the step, from the changes of these findings together. Takes out of them
 * the scales that fit nothing. */
double tl_gain_of(tl_advice *advice, tl_finding *findings, size_t count);

/* Those changes themselves. The caller frees the result. */
tl_scaling tl_change_of(tl_advice *advice, tl_finding *findings, size_t count);

#endif
