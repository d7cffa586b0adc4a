/* A trace repeats a few thousand elements that differ only in times and ids. The first of each is
 * read in the usual way with marks in place of those, and the others only fill in the marks. */
#include "formats/kineto/kineto.h"

/* When the templates come to this or to their greatest number, all are forgotten. */
enum { MOST_BYTES = 16 << 20 };

/* Learning must be paid for by matches, so that a trace of unlike events costs little more. */
enum { LEARNING_COST = 32, MATCH_PAYS = 8, MISS_PAYS = 1, MOST_DEBT = 8192 * LEARNING_COST };

enum { NO_HOLE = TL_MOST_HOLES };

/* Some of an event's tags, and then the text of a hole. */
typedef struct {
    tl_text text;
    uint8_t hole;
} piece;

/* What the elements of a template give. */
typedef struct tl_kineto_repeat {
    tl_kineto_span span;
    const piece *tags;  /* the last has NO_HOLE. NULL if they give no event */
    uint32_t pattern;   /* as in tl_line */
    uint8_t start, dur; /* the holes of the times */
} repeat;

void tl_kineto_repeats_free(tl_kineto_repeats *repeats) {
    tl_json_templates_free(&repeats->templates);
    TL_RELEASE(repeats->known);
    tl_arena_free(&repeats->arena);
}

/* The holes of an element, in the order of its text. */
typedef struct {
    tl_text texts[TL_MOST_HOLES];
    char marks[TL_MOST_HOLES][2]; /* TL_HOLE and its number */
    uint8_t count;
} holes;

/* Returns the number of the hole, or NO_HOLE if the value must stay as it is. */
static uint8_t make_hole(holes *made, tl_json_pair *pair) {
    if (made->count == TL_MOST_HOLES || !tl_json_fits_hole(pair->value))
        return NO_HOLE;
    char *mark = made->marks[made->count];
    mark[0] = TL_HOLE;
    mark[1] = (char)made->count;
    made->texts[made->count] = pair->value;
    pair->value = (tl_text){mark, sizeof *made->marks};
    return made->count++;
}

/* Puts marks in place of the values of the current element that may differ in its likes. */
static void make_holes(tl_kineto *reader, bool is_unwanted, repeat *learned, holes *made) {
    const tl_json_pairs *members = &reader->element.members;
    const tl_json_pairs *args = &reader->element.inner;
    bool is_memory = learned->span.event.kind == TL_KIND_MEMORY;
    for (size_t member = 0, arg = 0; member < members->count || arg < args->count;) {
        bool is_arg =
            member == members->count ||
            (arg < args->count && args->items[arg].key.data < members->items[member].key.data);
        tl_json_pair *pair = is_arg ? &args->items[arg++] : &members->items[member++];
        if (is_arg) {
            if (is_unwanted || tl_kineto_arg_counts(pair->key) ||
                (is_memory && !tl_text_is(pair->key, "rank")))
                make_hole(made, pair);
        } else if (tl_text_is(pair->key, "ts")) {
            learned->start = make_hole(made, pair);
        } else if (tl_text_is(pair->key, "dur")) {
            learned->dur = make_hole(made, pair);
        } else if (is_unwanted ? !tl_text_is(pair->key, "ph") && !tl_text_is(pair->key, "cat")
                               : tl_text_is(pair->key, "id")) {
            make_hole(made, pair);
        }
    }
}

static const piece *cut_at_marks(tl_text tags, size_t hole_count, tl_arena *arena) {
    piece *pieces = TL_ARENA_NEW(arena, piece, 2 * hole_count + 1); /* raw repeats each */
    tags = tl_padded_copy(arena, tags);
    for (piece *next = pieces; tl_text_split(&tags, TL_HOLE, &next->text); next++) {
        next->hole = tags.data ? (uint8_t)tags.data[0] : NO_HOLE;
        tags = tl_text_after(tags, 1);
    }
    return pieces;
}

/* The element's text with its marks, for the tag raw. */
static void mark_text(tl_kineto *reader, const holes *made) {
    tl_buffer *marked = &reader->scratch;
    const char *at = reader->element.text.data;
    marked->size = 0;
    for (size_t hole = 0; hole < made->count; at = tl_text_end(made->texts[hole++])) {
        tl_put(marked, tl_text_between(at, made->texts[hole].data));
        tl_put(marked, TL_BYTES_OF(made->marks[hole]));
    }
    tl_put(marked, tl_text_between(at, tl_text_end(reader->element.text)));
    reader->element.text = tl_buffer_text(marked);
}

static void keep_event(tl_kineto *reader, const holes *made, repeat *learned) {
    bool is_raw = reader->source->settings->raw;
    tl_kineto_repeats *repeats = &reader->repeats;
    tl_event *event = &learned->span.event;
    event->pid = tl_arena_copy(&repeats->arena, event->pid);
    event->tid = tl_arena_copy(&repeats->arena, event->tid);
    event->name = tl_arena_copy(&repeats->arena, event->name);
    reader->tags.size = 0;
    if (is_raw)
        mark_text(reader, made);
    tl_kineto_put_tags(reader, &learned->span, &reader->tags);
    learned->tags = cut_at_marks(tl_buffer_text(&reader->tags), made->count, &repeats->arena);
    learned->pattern = is_raw || event->kind == TL_KIND_MEMORY ? 0 : ++repeats->pattern_count;
}

/* Makes a template of the next element, which stays unconsumed. False if it is no kind to repeat.
 */
static bool learn(tl_kineto *reader) {
    tl_kineto_repeats *repeats = &reader->repeats;
    if (repeats->known.count == TL_MOST_TEMPLATES ||
        tl_json_templates_bytes(&repeats->templates) > MOST_BYTES)
        tl_kineto_repeats_free(repeats);
    bool is_unwanted = tl_kineto_is_plainly_unwanted(reader);
    size_t size = tl_json_peek_members(&reader->cursor, &reader->element);
    repeat learned = {.start = NO_HOLE, .dur = NO_HOLE};
    if (!size || (!is_unwanted && !tl_kineto_read_span(reader, &learned.span)))
        return false;
    holes made = {0};
    make_holes(reader, is_unwanted, &learned, &made);
    if (tl_json_learn(&repeats->templates, (tl_text){reader->source->input->at, size},
                      reader->element.text, made.texts, made.count) == TL_NONE)
        return false;
    if (learned.span.wanted)
        keep_event(reader, &made, &learned);
    TL_PUSH(repeats->known, learned);
    return true;
}

static const repeat *match(tl_kineto *reader) {
    uint32_t id = tl_json_match(&reader->repeats.templates, tl_input_window(reader->source->input));
    return id == TL_NONE ? NULL : &reader->repeats.known.items[id];
}

static const repeat *match_or_learn(tl_kineto *reader) {
    int64_t *debt = &reader->repeats.debt;
    const repeat *found = match(reader);
    *debt = TL_MAX(*debt - (found ? MATCH_PAYS : MISS_PAYS), 0);
    if (found || *debt > MOST_DEBT)
        return found;
    *debt += LEARNING_COST;
    return learn(reader) ? match(reader) : NULL;
}

bool tl_kineto_read_repeat(tl_kineto *reader) {
    tl_source *source = reader->source;
    if (source->settings->no_templates || reader->fused == TL_FUSED_UNKNOWN ||
        reader->cursor.before_item)
        return false;
    const repeat *found = match_or_learn(reader);
    const tl_json_templates *matched = &reader->repeats.templates;
    if (!found || !found->tags) {
        bool passed = found && tl_json_pass(&reader->cursor, matched->size);
        source->next_uid += passed;
        return passed;
    }
    tl_event event = found->span.event;
    if (found->start != NO_HOLE)
        event.start_ns = tl_kineto_time(reader, matched->holes[found->start]);
    if (found->dur != NO_HOLE && event.kind != TL_KIND_MEMORY)
        event.dur_ns = tl_kineto_time(reader, matched->holes[found->dur]);
    if (tl_kineto_time_fault(&event) != TL_FAULT_COUNT ||
        !tl_json_pass(&reader->cursor, matched->size))
        return false;
    const piece *next = found->tags;
    for (; next->hole != NO_HOLE; next++) {
        tl_put_padded(&source->tags, next->text);
        tl_put_padded(&source->tags, matched->holes[next->hole]);
    }
    tl_put_padded(&source->tags, next->text);
    event.uid = source->next_uid++;
    tl_source_put_like(source, &event, found->pattern, reader->error);
    return true;
}
