/* The state of writing an XSpace, and the writing of its GPU streams. */
#ifndef TL_FORMATS_XPLANE_STREAM_H
#define TL_FORMATS_XPLANE_STREAM_H

#include "formats/source.h"
#include "formats/thread.h"
#include "formats/xplane/launches.h"
#include "formats/xplane/prototype.h"

typedef struct {
    tl_source *source;
    tl_prototypes prototypes; /* of the plane that is being written */
    tl_launches launches;
    uint32_t uid;           /* of the next event */
    uint32_t op_uid_offset; /* from a GPU event's uid to that of the op which it begins */
    uint32_t pattern_count;
    size_t sound_events;
    tl_numbered_thread thread; /* of the line that is being written */
    tl_buffer numbers;         /* the tags of integer stats */
} tl_xwriter;

/* Writes a line of the current plane that is a GPU stream, and counts its events in `uid`. */
bool tl_xwriter_put_stream(tl_xwriter *writer, const tl_xline *line, tl_error *error);

/* An event of the current line. Its correlation and text stats begin the source's tags. */
tl_event tl_xwriter_begin_event(tl_xwriter *writer, const tl_xevent *event, tl_kind kind,
                                uint32_t uid, uint32_t parent);

/* Its pattern, as in tl_line, given the tags of its integer stats. */
uint32_t tl_xwriter_pattern(tl_xwriter *writer, const tl_xevent *event, tl_text numbers);

#endif
