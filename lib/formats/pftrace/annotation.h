/* The debug annotations of a track event: the arguments of a slice. */
#ifndef TL_FORMATS_PFTRACE_ANNOTATION_H
#define TL_FORMATS_PFTRACE_ANNOTATION_H

#include "formats/pftrace/sequence.h"

/* Adds one DebugAnnotation to the slice. False if it is corrupt or uses a string that the sequence
 * lacks. The message must be followed by TL_INPUT_SLACK readable bytes. */
bool tl_read_annotation(const tl_sequence *sequence, tl_text message, tl_slice *slice);

#endif
