/* The JSON traces in a zip archive. */
#ifndef TL_FORMATS_UNZIP_H
#define TL_FORMATS_UNZIP_H

#include "formats/source.h"

/* Gives each to `parse` as a source of its own, named ARCHIVE/MEMBER. */
bool tl_unzip_traces(const tl_source *archive, bool (*parse)(tl_source *, tl_error *),
                     tl_error *error);

#endif
