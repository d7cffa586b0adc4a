/* The outline of Chrome's trace event format, which several profilers write: an array of events,
 * bare or among other top-level members. After damage, reading goes on at the next event. */
#ifndef TL_FORMATS_TRACE_EVENTS_H
#define TL_FORMATS_TRACE_EVENTS_H

#include "formats/source.h"
#include "json/cursor.h"

typedef struct {
    tl_source *source;
    tl_json_cursor *cursor; /* gets its dialect here */
    void *reader;           /* is passed to the functions */
    tl_json_result (*read_event)(void *reader);
    /* These may be NULL. */
    void (*take_member)(void *reader, tl_text key, tl_text value);
    void (*begin_events)(void *reader);
    /* Private. */
    size_t event_count;
    bool has_events, events_ended; /* their array has begun, and has met its own bracket */
    bool has_later_members;        /* top-level ones that no event would have */
} tl_trace_events;

/* Reads the whole input, and counts its damage among the source's faults. */
bool tl_read_trace_events(tl_trace_events *file, tl_error *error);

#endif
