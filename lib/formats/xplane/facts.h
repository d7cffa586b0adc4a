/* The facts of an XSpace: its clock, devices, processes and threads, and the profiler's warnings.
 */
#ifndef TL_FORMATS_XPLANE_FACTS_H
#define TL_FORMATS_XPLANE_FACTS_H

#include "formats/source.h"
#include "formats/xplane/space.h"

void tl_xspace_put_facts(tl_source *source, const tl_xspace *space);

#endif
