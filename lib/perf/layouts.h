/* Every layout that a user can name. Each list ends with NULL. */
#ifndef TL_PERF_LAYOUTS_H
#define TL_PERF_LAYOUTS_H

#include "report/layout.h"

extern const tl_layout *const tl_known_layouts[];

/* What the summary is made from, and the page. */
extern const tl_layout *const tl_summary_layouts[];
extern const tl_layout *const tl_page_layouts[];

/* The same for a screen without findings. */
extern const tl_layout *const tl_screen_layouts[];

#endif
