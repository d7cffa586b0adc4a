/* A category for every GPU event, even one that a graph replay has cut off from its op. */
#ifndef TL_REPORT_PHASES_CATEGORIES_H
#define TL_REPORT_PHASES_CATEGORIES_H

#include "report/report.h"

/* By node, a label of the report: the category of the op that owns the event in the unified sheet;
 * or, if that says nothing, what the event's own name suggests. Release with free(). */
tl_id *tl_event_categories(tl_report *report);

#endif
