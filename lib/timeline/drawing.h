/* One view while it is drawn: scene.c gathers its bars, and sheets.c describes them. */
#ifndef TL_TIMELINE_DRAWING_H
#define TL_TIMELINE_DRAWING_H

#include "timeline/scene.h"

/* The high half of a bar's lane; each GPU has one, from the last on. The low half is a thread or a
 * stream, or TL_NONE for a GPU's idle time. A bar's item is a node, a leg, an event or a gap. */
enum { TL_OF_HOST, TL_OF_PATH, TL_OF_GPU };

typedef struct {
    tl_scene *scene;
    const tl_step_view *view;
    tl_interval period, shown;
    tl_bars bars;
    tl_path_legs legs;
    TL_VECTOR(tl_idle_time) gaps;
    int64_t left_out; /* events that have no bar */
} tl_drawing;

void tl_add_drawing(tl_timeline_sheets *sheets, const tl_drawing *drawing);

#endif
