/* How busy each stream is over time, in a few hundred bins, for a picture. */
#ifndef TL_PATH_ACTIVITY_H
#define TL_PATH_ACTIVITY_H

#include "table/sheet.h"
#include "tree/trace.h"

/* The sheet "activity": a row for each bin in which a stream did anything. Times count from the
 * first GPU event. The caller frees it. */
tl_sheet *tl_activity_sheet(const tl_trace *trace);

#endif
