/* tl-parse's job: finds the format of each file by its content, and has that format read it. */
#ifndef TL_FORMATS_PARSE_H
#define TL_FORMATS_PARSE_H

#include "formats/source.h"

/* Writes each file or folder, or else standard input, to the stream as a source. */
bool tl_parse(tl_words files, const tl_parse_settings *settings, tl_error *error);

/* The same for one source, whose input and output the caller opens and closes. */
bool tl_parse_source(tl_source *source, tl_error *error);

#endif
