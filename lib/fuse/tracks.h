/* tl's own tracks in a fused trace: the critical path, idle time by cause, and the findings. */
#ifndef TL_FUSE_TRACKS_H
#define TL_FUSE_TRACKS_H

#include "fuse/fusion.h"
#include "report/report.h"

/* For the source in hand, which must have a GPU event. A failure goes to the report's error. */
void tl_fusion_add_tracks(tl_fusion *fusion, tl_fused_rank *rank, tl_report *report);

#endif
