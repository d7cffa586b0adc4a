/* Files that people mistake for traces: what each is, and what to do about it. */
#ifndef TL_FORMATS_STRANGER_H
#define TL_FORMATS_STRANGER_H

#include "formats/source.h"

/* Whether the first bytes are those of such a file. */
bool tl_is_stranger(tl_text head);

/* Says why a source that no format claims cannot be read. Always false. */
bool tl_refuse_stranger(const tl_source *source, tl_text head, tl_error *error);

#endif
