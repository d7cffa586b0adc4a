/* Where a stage puts its result: into the next stage, or into the line format. */
#ifndef TL_STREAM_SINK_H
#define TL_STREAM_SINK_H

#include "base/output.h"
#include "stream/line.h"

typedef struct {
    /* False on failure, which ends the stream. */
    bool (*take)(void *context, const tl_line *line, tl_error *error);
    void *context;
} tl_sink;

static inline bool tl_sink_put(tl_sink sink, const tl_line *line, tl_error *error) {
    return sink.take(sink.context, line, error);
}

/* The sink that prints lines to an open output. */
tl_sink tl_printing_sink(tl_output *output);

/* A stage's end of a sink. Marks, facts and sheets are few, so the stage spells them in `text`, as
 * it would for a file; events are many, and are handed over as they are. The order is kept. */
typedef struct {
    tl_output text;
    /* Private. */
    tl_sink sink;
    tl_line line;
} tl_feed;

/* `file` names the input in messages. A feed must not move while it is open. */
void tl_feed_open(tl_feed *feed, tl_sink sink, const char *file);

/* `pattern` is as in tl_line. The event is copied member by member, so that one which the caller
 * has just made goes straight from registers: reading it back in wider pieces would stall. */
static inline bool tl_feed_like_event(tl_feed *feed, const tl_event *event, uint32_t pattern,
                                      tl_error *error) {
    if (feed->text.buffer.size && !tl_output_flush(&feed->text, error))
        return false;
    feed->line.kind = TL_LINE_EVENT;
    feed->line.rank = event->rank;
    feed->line.text = TL_ABSENT;
    tl_event *copy = &feed->line.event;
    copy->kind = event->kind;
    copy->rank = event->rank;
    copy->uid = event->uid;
    copy->parent = event->parent;
    copy->pid = event->pid;
    copy->tid = event->tid;
    copy->start_ns = event->start_ns;
    copy->dur_ns = event->dur_ns;
    copy->name = event->name;
    copy->tags = event->tags;
    copy->unknown_kind = event->unknown_kind;
    feed->line.pattern = pattern;
    return tl_sink_put(feed->sink, &feed->line, error);
}

static inline bool tl_feed_event(tl_feed *feed, const tl_event *event, tl_error *error) {
    return tl_feed_like_event(feed, event, 0, error);
}

/* Hands over what is left, unless `error` holds a failure. True if there is still none. */
bool tl_feed_close(tl_feed *feed, tl_error *error);

#endif
