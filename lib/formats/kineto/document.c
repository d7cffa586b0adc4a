/* The outline of the file: its top-level members, and the loop over the event array. */
#include "formats/kineto/kineto.h"

#define EVENTS_KEY "traceEvents"

/* Members before the events are held until the rank is known, up to this many bytes. */
enum { MOST_HELD_BYTES = 4 << 20 };

static const char *const landmarks[] = {"ph", EVENTS_KEY, NULL};
static const tl_json_dialect dialect = {"name", "pid", landmarks, EVENTS_KEY};

/* What an event may begin with, to find the next one after damage. */
static const char *const event_keys[] = {"ph",  "cat",  "name", "pid", "tid", "ts",
                                         "dur", "args", "id",   "bp",  "s",   NULL};

static const char *const hallmarks[] = {"\"schemaVersion\"",   "\"deviceProperties\"", "\"cpu_op\"",
                                        "\"python_function\"", "\"cuda_runtime\"",     NULL};

typedef struct {
    tl_kineto reader;
    tl_json_pairs held;
    tl_arena held_text;
    int64_t stated_rank;
    bool has_events, events_ended; /* their array has begun, and has met its own bracket */
} document;

static tl_claim claim(tl_source *source, tl_text head) {
    (void)source;
    tl_text text = tl_text_trim(head);
    bool endless_blanks = !text.size && head.size == TL_HEAD_BYTES;
    if (!tl_text_starts(text, "{") && !tl_text_starts(text, "[") && !endless_blanks)
        return TL_CLAIM_NONE;
    if (tl_fits_any(text, hallmarks, tl_text_has))
        return TL_CLAIM_SURE;
    return TL_CLAIM_LAST_RESORT;
}

static void begin(document *file) {
    tl_source_begin(file->reader.source, file->stated_rank);
    TL_EACH(member, file->held)
        tl_kineto_put_member(&file->reader, member->key, member->value);
    TL_RELEASE(file->held);
    tl_arena_free(&file->held_text);
}

static void take_member(document *file, tl_text key, tl_text value) {
    if (tl_text_is(key, "distributedInfo")) {
        tl_json_document tokens = {0};
        file->stated_rank =
            tl_json_integer(tl_json_member(tl_json_parse(&tokens, value), "rank"), -1);
        tl_json_free(&tokens);
    }
    if (file->held_text.total + value.size > MOST_HELD_BYTES)
        begin(file);
    if (file->reader.source->begun) {
        tl_kineto_put_member(&file->reader, key, value);
    } else {
        tl_json_pair copy = {tl_arena_copy(&file->held_text, key),
                             tl_arena_copy(&file->held_text, value)};
        TL_PUSH(file->held, copy);
    }
}

static void note_garbled(document *file, const char *what) {
    tl_source *source = file->reader.source;
    tl_doubt(&source->doubts, TL_TRUST_GARBLED, 1, 0, "first: %s at byte %llu", what,
             (unsigned long long)tl_input_offset(source->input));
}

static bool read_events(document *file, tl_error *error) {
    tl_kineto *reader = &file->reader;
    tl_source *source = reader->source;
    tl_json_cursor *cursor = &reader->cursor;
    file->has_events = true;
    begin(file);
    while (tl_json_more(cursor)) {
        bool is_object = *source->input->at == '{';
        tl_json_result result = is_object ? tl_kineto_read_element(reader) : TL_JSON_GARBLED;
        if (result == TL_JSON_GARBLED) {
            note_garbled(file, "an event");
            source->next_uid++;
            source->input->at++; /* or it would be found again */
            cursor->truncated = !tl_json_recover_at_item(cursor, event_keys);
        } else if (result != TL_JSON_READ && result != TL_JSON_CUT) {
            return tl_json_fail(cursor, result, error);
        }
        if (source->next_uid >= TL_ROOT)
            return tl_fail(error, "%s: more events than the limit of %u; record a shorter window",
                           source->name, TL_ROOT - 1);
        if (!tl_output_drain(source->output, error))
            return false;
    }
    file->events_ended = cursor->closer == ']';
    return true;
}

/* After a top-level value that is beyond repair, or a bracket that closed too much: goes on at the
 * events, wherever they are. False if there are no more. */
static bool find_events(document *file, tl_error *error) {
    tl_json_cursor *cursor = &file->reader.cursor;
    note_garbled(file, file->has_events ? "text after the events" : "a top-level value");
    if (!file->has_events)
        return tl_json_recover_at_key(cursor, EVENTS_KEY);
    return tl_json_recover_at_item(cursor, event_keys) && read_events(file, error);
}

static bool read_member(document *file, tl_error *error) {
    tl_json_cursor *cursor = &file->reader.cursor;
    tl_text key = TL_ABSENT;
    tl_text value = TL_ABSENT;
    tl_json_result result = tl_json_read_key(cursor, &key);
    if (result == TL_JSON_READ && tl_text_is(key, EVENTS_KEY) && tl_json_enter(cursor, '['))
        return read_events(file, error);
    if (result == TL_JSON_READ)
        result = tl_json_read_valid(cursor, &value);
    switch (result) {
    case TL_JSON_READ:
        take_member(file, key, value);
        return tl_output_drain(file->reader.source->output, error);
    case TL_JSON_CUT: return false;
    case TL_JSON_GARBLED: return find_events(file, error);
    default: return tl_json_fail(cursor, result, error);
    }
}

/* Whether the outermost bracket was closed by a stray one. Text after a trace that ended as it
 * should is no part of it: it may be a second trace, or the tail of one that was overwritten. */
static bool closed_early(document *file) {
    return tl_json_peek(&file->reader.cursor) >= 0 && !file->events_ended;
}

static void read_array(document *file, tl_error *error) {
    for (bool more = read_events(file, error); more;)
        more = closed_early(file) && find_events(file, error);
}

static void read_object(document *file, tl_error *error) {
    tl_json_cursor *cursor = &file->reader.cursor;
    for (bool more = true; more && !cursor->truncated;) {
        if (tl_json_more(cursor))
            more = read_member(file, error);
        else
            more = closed_early(file) && find_events(file, error);
    }
}

static bool conclude(document *file, tl_error *error) {
    tl_source *source = file->reader.source;
    tl_json_cursor *cursor = &file->reader.cursor;
    if (!file->has_events && tl_input_check(source->input, error))
        return cursor->truncated
                   ? tl_fail(error,
                             "%s: the file is truncated before its " EVENTS_KEY "; copy it "
                             "again, or let the profiler finish writing",
                             source->name)
                   : tl_fail(error,
                             "%s: this JSON has no " EVENTS_KEY " array, so it is not a "
                             "profiler trace; give the file that export_chrome_trace() writes",
                             source->name);
    if (cursor->truncated)
        tl_doubt(&source->doubts, TL_TRUST_TRUNCATED, 1, 0, "%u whole events were read",
                 source->next_uid);
    if (tl_json_peek(cursor) >= 0)
        note_garbled(file, "text after the end of the trace");
    if (cursor->repairs)
        tl_doubt(&source->doubts, TL_TRUST_REPAIRED, (int64_t)cursor->repairs, 0,
                 "first at byte %llu", (unsigned long long)cursor->first_repair);
    return !error->failed;
}

static bool read_trace(tl_source *source, tl_error *error) {
    document file = {.stated_rank = -1};
    tl_kineto *reader = &file.reader;
    *reader =
        (tl_kineto){source, {source->input, &dialect}, {TL_TEXT("args")}, .free_mark = TL_NONE};
    if (tl_json_enter(&reader->cursor, '['))
        read_array(&file, error);
    else if (tl_json_enter(&reader->cursor, '{'))
        read_object(&file, error);
    else if (tl_json_peek(&reader->cursor) < 0 && tl_input_check(source->input, error))
        tl_fail(error, "%s: the file is empty but for blanks; record the trace again",
                source->name);
    if (!error->failed)
        conclude(&file, error);

    tl_kineto_finish_marks(reader);
    tl_json_cursor_free(&reader->cursor);
    tl_json_object_free(&reader->element);
    tl_strings_free(&reader->arg_keys);
    TL_RELEASE(reader->args);
    TL_RELEASE(reader->arg_ids);
    tl_event_scratch_free(&reader->texts);
    tl_buffer_free(&reader->scratch);
    tl_buffer_free(&reader->tags);
    tl_buffer_free(&reader->screened);
    TL_RELEASE(file.held);
    tl_arena_free(&file.held_text);
    return !error->failed;
}

const tl_format tl_format_kineto = {"kineto", claim, read_trace};
