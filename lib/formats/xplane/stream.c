/* A stream's events, and the ops that they imply. A run is the consecutive events of one
 * instruction, and is cut into executions: repeats of the shortest sequence of names. */
#include "formats/xplane/stream.h"
#include "base/period.h"

/* This bounds the memory. A longer run is written in parts. */
enum { LONGEST_RUN = 1 << 14 };

/* Its integer stats lie in the writer's `numbers`. */
typedef tl_batched_xevent held_event;

typedef struct {
    tl_xwriter *writer;
    TL_VECTOR(held_event) run;
    tl_indices names;
    int64_t previous_correlation; /* of the last event written */
    tl_numbered_thread launcher;
    tl_buffer stream_tag;
} stream_writer;

/* The launches of an execution. */
typedef struct {
    const tl_launch *first; /* NULL if it has none */
    int64_t start_ns, end_ns;
    bool own; /* they lie on one thread and launch nothing else, so an op can enclose them */
} launch_span;

static uint32_t op_pattern(tl_xwriter *writer, const tl_prototype *prototype, uint32_t tid) {
    tl_xpattern *latest = &prototype->patterns[1];
    if (!latest->number || latest->tid != tid)
        *latest = (tl_xpattern){2 * writer->op_pattern_count++ + 1, tid};
    return latest->number;
}

static launch_span span_of(const stream_writer *stream, const held_event *events, size_t count,
                           int64_t next_correlation) {
    launch_span span = {NULL, INT64_MAX, INT64_MIN, true};
    for (size_t i = 0; i < count; i++) {
        int64_t correlation = events[i].event.correlation;
        const tl_launch *launch = tl_launches_find(&stream->writer->launches, correlation);
        if (!launch)
            continue;
        span.first = span.first ? span.first : launch;
        span.start_ns = TL_MIN(span.start_ns, launch->start_ns);
        span.end_ns = TL_MAX(span.end_ns, launch->start_ns + launch->dur_ns);
        span.own &= launch->tid == span.first->tid && !launch->launches_graph && launch->dur_ns &&
                    correlation != stream->previous_correlation && correlation != next_correlation;
    }
    return span;
}

/* An op encloses its own launches, and tl-tree nests them by time. One launch of a graph runs many
 * instructions, so there the op goes below the launch, with no times. Returns the parent for its
 * GPU events. */
static uint32_t put_op(stream_writer *stream, const held_event *first, launch_span span,
                       tl_error *error) {
    tl_source *source = stream->writer->source;
    tl_event op = {TL_KIND_OP,
                   source->rank,
                   stream->writer->uid + first->place + stream->writer->op_uid_offset,
                   span.own ? TL_NONE : span.first->uid,
                   .start_ns = span.own ? span.start_ns : TL_MISSING,
                   .dur_ns = span.own ? span.end_ns - span.start_ns : TL_MISSING,
                   .name = first->event.prototype->op_title};
    tl_set_thread(&stream->launcher, TL_XPLANE_HOST_PID, span.first->tid);
    tl_put_on_thread(&op, &stream->launcher);
    tl_put(&source->tags, first->event.prototype->op_tags);
    tl_put(&source->tags, first->event.prototype->hlo_tags);
    tl_source_put_like(source, &op,
                       op_pattern(stream->writer, first->event.prototype, span.first->tid), error);
    return span.own ? TL_NONE : op.uid;
}

static bool put_gpu_event(stream_writer *stream, const held_event *held, uint32_t parent,
                          tl_error *error) {
    tl_xwriter *writer = stream->writer;
    const tl_prototype *prototype = held->event.prototype;
    tl_buffer *buffer = &writer->source->tags;
    if (!tl_source_wants(writer->source, prototype->kind))
        return true;
    tl_event event = tl_xwriter_begin_event(writer, &held->event, prototype->kind,
                                            writer->uid + held->place, parent);
    tl_put(buffer, tl_buffer_text(&stream->stream_tag));
    tl_put(buffer, tl_xevent_numbers(&writer->numbers, held));
    tl_put(buffer, prototype->hlo_tags);
    tl_put(buffer, prototype->comm_tags);
    return tl_source_put_like(writer->source, &event, held->pattern, error);
}

static bool put_execution(stream_writer *stream, const held_event *events, size_t count,
                          int64_t next_correlation, tl_error *error) {
    tl_source *source = stream->writer->source;
    uint32_t parent = TL_NONE;
    if (events->event.prototype->instruction != TL_NONE && tl_source_wants(source, TL_KIND_OP)) {
        launch_span span = span_of(stream, events, count, next_correlation);
        if (span.first)
            parent = put_op(stream, events, span, error);
    }
    for (size_t i = 0; i < count; i++)
        if (error->failed || !put_gpu_event(stream, &events[i], parent, error))
            return false;
    stream->previous_correlation = events[count - 1].event.correlation;
    return true;
}

/* Writes the first `count` events of the run, which are whole executions of `length` each. */
static bool put_executions(stream_writer *stream, size_t count, size_t length, tl_error *error) {
    held_event *events = stream->run.items;
    for (size_t end = length; end <= count; end += length) {
        int64_t next = end < stream->run.count ? events[end].event.correlation : TL_MISSING;
        if (!put_execution(stream, events + end - length, length, next, error))
            return false;
    }
    size_t left = stream->run.count - count;
    tl_buffer *numbers = &stream->writer->numbers;
    size_t used = left ? events[count].numbers_start : numbers->size;
    if (used)
        memmove(numbers->data, numbers->data + used, numbers->size - used);
    numbers->size -= used;
    for (size_t i = 0; i < left; i++) {
        events[i] = events[count + i];
        events[i].numbers_start -= used;
        stream->names.items[i] = stream->names.items[count + i];
    }
    stream->run.count = stream->names.count = left;
    return true;
}

static bool put_run(stream_writer *stream, size_t count, tl_error *error) {
    return !count ||
           put_executions(stream, count, tl_shortest_tile(stream->names.items, count), error);
}

static bool take_event(stream_writer *stream, const tl_xbatch *batch, const tl_batched_xevent *next,
                       tl_error *error) {
    tl_buffer *numbers = &stream->writer->numbers;
    TL_PUSH(stream->run, *next);
    TL_LAST(stream->run).numbers_start = numbers->size;
    tl_put(numbers, tl_xevent_numbers(&batch->numbers, next));
    TL_PUSH(stream->names, next->event.prototype->name);
    size_t count = stream->run.count;
    tl_id instruction = next->event.prototype->instruction;
    bool continues =
        instruction != TL_NONE && instruction == stream->run.items->event.prototype->instruction;
    if (!continues)
        return put_run(stream, count - 1, error);
    if (count < LONGEST_RUN)
        return true;
    size_t period = tl_period(stream->names.items, count);
    return put_executions(stream, count - count % period, period, error);
}

/* No event may be held when the prototypes are freed, since it points at its own. */
static bool take_batch(stream_writer *stream, const tl_xbatch *batch, tl_error *error) {
    stream->writer->sound_events += batch->events.count;
    TL_EACH(next, batch->events)
        if (!take_event(stream, batch, next, error))
            return false;
    return !(batch->ends_prototypes || batch->ends_line) ||
           put_run(stream, stream->run.count, error);
}

bool tl_xwriter_put_stream(tl_xwriter *writer, const tl_xline *line, tl_error *error) {
    stream_writer stream = {writer, .previous_correlation = TL_MISSING};
    tl_put_tag_integer(&stream.stream_tag, "stream", line->tid);
    writer->numbers.size = 0;
    tl_xbatches *batches = tl_xbatches_open(&writer->prototypes, line, writer->may_use_threads);
    for (const tl_xbatch *batch;
         (batch = tl_xbatches_next(batches)) && take_batch(&stream, batch, error);)
        continue;
    tl_xbatches_close(batches);
    TL_RELEASE(stream.run);
    TL_RELEASE(stream.names);
    tl_buffer_free(&stream.stream_tag);
    return !error->failed;
}
