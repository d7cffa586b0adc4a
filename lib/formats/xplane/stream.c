/* A stream's events, and the ops that they imply. A run is the consecutive events of one
 * instruction, and is cut into executions: repeats of the shortest sequence of names. */
#include "formats/xplane/stream.h"
#include "base/period.h"
#include "base/sort.h"

/* These bound the memory. A longer run is written in parts; a longer line stays in file order. */
enum { LONGEST_RUN = 1 << 14, LONGEST_SORTED_LINE = 1 << 20 };

typedef struct {
    tl_xevent event;
    uint32_t uid;
    size_t numbers_start, numbers_size;
} held_event;

typedef struct {
    tl_xwriter *writer;
    const tl_xline *line;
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

tl_event tl_xwriter_begin_event(tl_xwriter *writer, const tl_xevent *event, tl_kind kind,
                                uint32_t uid, uint32_t parent) {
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

/* A thread's events have the pattern of its first; those with other integer stats have none. */
static uint32_t pattern_of(tl_xwriter *writer, tl_xpattern *latest, tl_xpattern event) {
    if (!latest->number || latest->tid != event.tid) {
        *latest = event;
        latest->number = ++writer->pattern_count;
        latest->numbers = tl_arena_copy(&writer->prototypes.arena, event.numbers);
    }
    return latest->has_correlation == event.has_correlation &&
                   tl_text_equal(latest->numbers, event.numbers)
               ? latest->number
               : 0;
}

uint32_t tl_xwriter_pattern(tl_xwriter *writer, const tl_xevent *event, tl_text numbers) {
    return pattern_of(
        writer, &event->prototype->patterns[0],
        (tl_xpattern){0, (uint32_t)writer->thread.tid, event->correlation != TL_MISSING, numbers});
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
                   first->uid + stream->writer->op_uid_offset,
                   span.own ? TL_NONE : span.first->uid,
                   .start_ns = span.own ? span.start_ns : TL_MISSING,
                   .dur_ns = span.own ? span.end_ns - span.start_ns : TL_MISSING,
                   .name = first->event.prototype->op_title};
    tl_set_thread(&stream->launcher, TL_XPLANE_HOST_PID, span.first->tid);
    tl_put_on_thread(&op, &stream->launcher);
    tl_put(&source->tags, first->event.prototype->op_tags);
    tl_put(&source->tags, first->event.prototype->hlo_tags);
    uint32_t pattern = pattern_of(stream->writer, &first->event.prototype->patterns[1],
                                  (tl_xpattern){.tid = span.first->tid});
    tl_source_put_like(source, &op, pattern, error);
    return span.own ? TL_NONE : op.uid;
}

static bool put_gpu_event(stream_writer *stream, const held_event *held, uint32_t parent,
                          tl_error *error) {
    tl_xwriter *writer = stream->writer;
    const tl_prototype *prototype = held->event.prototype;
    tl_buffer *buffer = &writer->source->tags;
    if (!tl_source_wants(writer->source, prototype->kind))
        return true;
    tl_event event =
        tl_xwriter_begin_event(writer, &held->event, prototype->kind, held->uid, parent);
    tl_put(buffer, tl_buffer_text(&stream->stream_tag));
    tl_text numbers = tl_text_first(
        tl_text_after(tl_buffer_text(&writer->numbers), held->numbers_start), held->numbers_size);
    tl_put(buffer, numbers);
    tl_put(buffer, prototype->hlo_tags);
    tl_put(buffer, prototype->comm_tags);
    return tl_source_put_like(writer->source, &event,
                              tl_xwriter_pattern(writer, &held->event, numbers), error);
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

/* Prototypes are freed only while no event is held, since a held event points at its prototype. */
static bool take_event(stream_writer *stream, tl_text encoded, tl_error *error) {
    tl_xwriter *writer = stream->writer;
    held_event held = {.uid = writer->uid++, .numbers_start = writer->numbers.size};
    if (!tl_xevent_read(&writer->prototypes, stream->line, encoded, &held.event,
                        &writer->numbers)) {
        writer->numbers.size = held.numbers_start;
        return true;
    }
    writer->sound_events++;
    held.numbers_size = writer->numbers.size - held.numbers_start;
    TL_PUSH(stream->run, held);
    TL_PUSH(stream->names, held.event.prototype->name);
    size_t count = stream->run.count;
    tl_id instruction = held.event.prototype->instruction;
    bool continues =
        instruction != TL_NONE && instruction == stream->run.items->event.prototype->instruction;
    if (!continues && !put_run(stream, count - 1, error))
        return false;
    if (continues && count == LONGEST_RUN) {
        size_t period = tl_period(stream->names.items, count);
        return put_executions(stream, count - count % period, period, error);
    }
    if (tl_prototypes_are_full(&writer->prototypes)) {
        if (!put_run(stream, stream->run.count, error))
            return false;
        tl_prototypes_free(&writer->prototypes);
    }
    return true;
}

static int by_start(const void *context, uint32_t a, uint32_t b) {
    const int64_t *offsets_ps = context;
    return TL_COMPARE(offsets_ps[a], offsets_ps[b]);
}

static void take_events_by_start(stream_writer *stream, tl_error *error) {
    size_t count = stream->line->event_count;
    tl_text *events = TL_NEW(tl_text, count);
    int64_t *offsets_ps = TL_NEW(int64_t, count);
    tl_text rest = stream->line->fields;
    for (size_t i = 0; i < count && tl_wire_next_bytes(&rest, TL_XLINE_EVENT, &events[i]); i++)
        offsets_ps[i] = tl_xevent_offset_ps(events[i]);
    uint32_t *order = tl_identity(count);
    tl_sort(order, count, by_start, offsets_ps);
    for (size_t i = 0; i < count && !error->failed; i++)
        take_event(stream, events[order[i]], error);
    free(order);
    free(offsets_ps);
    free(events);
}

bool tl_xwriter_put_stream(tl_xwriter *writer, const tl_xline *line, tl_error *error) {
    stream_writer stream = {writer, line, .previous_correlation = TL_MISSING};
    tl_put_tag_integer(&stream.stream_tag, "stream", line->tid);
    writer->numbers.size = 0;
    tl_text rest = line->fields;
    if (!line->in_order && line->event_count <= LONGEST_SORTED_LINE)
        take_events_by_start(&stream, error);
    else
        for (tl_text event; !error->failed && tl_wire_next_bytes(&rest, TL_XLINE_EVENT, &event);)
            take_event(&stream, event, error);
    if (!error->failed)
        put_run(&stream, stream.run.count, error);
    TL_RELEASE(stream.run);
    TL_RELEASE(stream.names);
    tl_buffer_free(&stream.stream_tag);
    return !error->failed;
}
