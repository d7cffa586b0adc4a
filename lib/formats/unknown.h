/* Files that people mistake for traces: what each is, and what to do about it. */
#ifndef TL_FORMATS_UNKNOWN_H
#define TL_FORMATS_UNKNOWN_H

#include "formats/source.h"

/* Whether the first bytes are those of such a file. */
bool tl_is_unsupported_format(tl_text head);

/* The profiler that writes events of no known kind with such tags; or NULL. */
const char *tl_dialect_of(tl_text tags);

/* Says why a source that no format claims cannot be read. Always false. */
bool tl_fail_unknown_format(const tl_source *source, tl_text head, tl_error *error);

#endif
