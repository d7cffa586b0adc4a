/* The launcher of a GPU event: the op that ops_summary credits it to. */
#ifndef TL_DIFF_LAUNCHER_H
#define TL_DIFF_LAUNCHER_H

#include "stream/summary.h"
#include "tree/trace.h"

/* Group n holds those of `events` whose launcher is node n. Collectives have none. The launcher is
 * the op that made the runtime call; failing that the call; failing that the event itself. */
tl_groups tl_group_by_launcher(const tl_trace *trace, tl_span events);

#endif
