/* The state of writing an XSpace, and the writing of its GPU streams. */
#ifndef TL_FORMATS_XPLANE_STREAM_H
#define TL_FORMATS_XPLANE_STREAM_H

#include <stdalign.h>

#include "base/ring.h"
#include "formats/source.h"
#include "formats/thread.h"
#include "formats/xplane/batches.h"
#include "formats/xplane/launches.h"

typedef struct {
    alignas(TL_CACHE_LINE) tl_prototypes prototypes; /* of the plane that is being written */
    alignas(TL_CACHE_LINE) tl_source *source;
    bool may_use_threads, has_gpus;
    tl_launches launches;
    uint32_t uid;           /* of the first event of the line */
    uint32_t op_uid_offset; /* from a GPU event's uid to that of the op which it begins */
    uint32_t op_pattern_count;
    size_t sound_events;
    tl_numbered_thread thread; /* of the line that is being written */
    tl_buffer numbers;         /* the tags of integer stats */
} tl_xwriter;

/* Writes a line of the current plane that is a GPU stream. */
bool tl_xwriter_put_stream(tl_xwriter *writer, const tl_xline *line, tl_error *error);

/* An event of the current line. Its correlation and text stats begin the source's tags. */
static inline __attribute__((always_inline)) tl_event
tl_xwriter_begin_event(tl_xwriter *writer, const tl_xevent *event, tl_kind kind, uint32_t uid,
                       uint32_t parent) {
    tl_buffer *buffer = &writer->source->tags;
    tl_event begun = {kind,
                      writer->source->rank,
                      uid,
                      parent,
                      .start_ns = event->start_ns,
                      .dur_ns = event->dur_ns,
                      .name = event->prototype->title};
    tl_put_on_thread(&begun, &writer->thread);
    tl_put_known_tag(buffer, TL_TEXT("\tcorr="), event->correlation);
    tl_put(buffer, event->prototype->tags);
    return begun;
}

#endif
