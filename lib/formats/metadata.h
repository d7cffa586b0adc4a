/* Which of a trace's metadata may reach an output. Jobs record their environment, command line,
 * user and host there, so only what is known to be harmless passes. */
#ifndef TL_FORMATS_METADATA_H
#define TL_FORMATS_METADATA_H

#include "base/buffer.h"

/* Appends the harmless part of a top-level member of a JSON trace. `value` is compact, valid JSON.
 * False, with nothing appended, if the member is unknown or not of its usual type. */
bool tl_put_harmless_member(tl_buffer *json, tl_text key, tl_text value);

/* The same for a whole metadata event ("ph": "M"). */
bool tl_put_harmless_event(tl_buffer *json, tl_text element);

/* The program of a command line, without its folder. */
tl_text tl_program_name(tl_text command);

#endif
