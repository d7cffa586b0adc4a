/* The debug annotations of a track event: the arguments of a slice. */
#ifndef TL_FORMATS_PFTRACE_ANNOTATION_H
#define TL_FORMATS_PFTRACE_ANNOTATION_H

#include "formats/pftrace/sequence.h"

/* The field of TrackEvent that holds one. */
enum { TL_EVENT_ANNOTATION = 4 };

/* Adds one DebugAnnotation to the slice. False if it is corrupt or uses a string that the sequence
 * lacks. */
bool tl_read_annotation(const tl_sequence *sequence, tl_text message, tl_slice *slice);

/* Appends it as the member of a JSON object, with `empty` for each value that is left out. */
bool tl_put_annotation_member(const tl_sequence *sequence, tl_text message, const char *empty,
                              tl_buffer *out);

/* The short way for nearly all of rocprofv3's annotations: a small id of a known name, and then an
 * integer or a string. Takes those at the front of the rest of a TrackEvent, and returns what
 * follows them. */
tl_text tl_take_plain_annotations(const tl_sequence *sequence, tl_text rest, tl_slice *slice);

#endif
