/* Writes the lines of an XSpace as events.
 *
 * The host goes first, because each execution of an HLO instruction on a GPU becomes an op around
 * its launches. Uids follow another order: the events of devices, then those ops, then the host. */
#ifndef TL_FORMATS_XPLANE_WRITER_H
#define TL_FORMATS_XPLANE_WRITER_H

#include "formats/source.h"

/* Writes a whole XSpace. `file` must stay readable until this returns. */
bool tl_xspace_write(tl_source *source, tl_text file, tl_error *error);

#endif
