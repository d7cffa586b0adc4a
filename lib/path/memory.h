/* Memory over time, from the allocator's events. The trace must have been read with `memory`. */
#ifndef TL_PATH_MEMORY_H
#define TL_PATH_MEMORY_H

#include "path/waits.h"

/* Appends to three empty sheets: each device's peak, the ops whose allocations are alive then, and
 * the levels over time. */
void tl_fill_memory_sheets(tl_waits *waits, tl_sheet *peaks, tl_sheet *holders, tl_sheet *timeline);

#endif
