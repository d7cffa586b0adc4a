/* What an event of XLA's profiler is in tl's terms: its kind, its name and its tags. */
#ifndef TL_FORMATS_XPLANE_TRANSLATE_H
#define TL_FORMATS_XPLANE_TRANSLATE_H

#include "formats/xplane/prototype.h"

/* The prototype of an Event message, in the arena of `prototypes`. NULL if it or its metadata is
 * unsound. */
const tl_prototype *tl_xevent_translate(tl_prototypes *prototypes, const tl_xline *line,
                                        tl_text message);

void tl_put_xstat_integer(tl_buffer *buffer, uint64_t bits, bool is_signed);

#endif
