/* The Chrome JSON that `traceconv json` makes of a .pftrace file, and other JSON in its manner. */
#include "base/intern.h"
#include "formats/marks.h"
#include "formats/slice.h"
#include "json/quote.h"

/* Metadata comes first, and a process with many threads has more of it than the head holds. */
enum { LONG_HEAD_BYTES = 1 << 22 };

static const char *const own_marks[] = {
    "\"begin_ns\"",    "\"corr_id\"",       "\"hip_api\"",  "\"kernel_dispatch\"",
    "\"memory_copy\"", "\"gpu_activity\"",  "\"cuda_api\"", "\"cupti\"",
    "\"CorrId\"",      "\"correlationId\"", "\"agent\"",
};

static const char *const pytorch_marks[] = {
    "\"schemaVersion\"", "\"deviceProperties\"", "\"cpu_op\"",
    "\"cuda_runtime\"",  "\"correlation\"",      "\"External id\"",
};

typedef struct {
    tl_recorder recorder;
    tl_json_cursor cursor;
    tl_json_object object;
    tl_slice slice;
    tl_marks marks;
    tl_strings tracks, words;
    tl_buffer name, category, scratch;
    tl_error *error;
} reader;

/* The members of an event, as they are written. */
enum { PHASE, CATEGORY, NAME, PROCESS, THREAD, TIME, DURATION, ID, SCOPED_ID, MEMBER_COUNT };
static const char *const member_keys[MEMBER_COUNT] = {"ph", "cat", "name", "pid", "tid",
                                                      "ts", "dur", "id",   "id2"};

/* A process or thread that is named by a word gets a negative number. */
static int64_t id_of(reader *r, tl_text value) {
    int64_t id = tl_value_integer(value, TL_MISSING);
    return id != TL_MISSING || !value.data ? id : -1 - (int64_t)tl_intern(&r->words, value);
}

static int64_t time_of(reader *r, tl_text value) {
    int64_t time_ns;
    return tl_parse_time(tl_json_unquote(value, &r->scratch), &time_ns) ? time_ns : TL_MISSING;
}

/* B and E marks pair by thread; b and e by id. */
static uint32_t track_of(reader *r, const tl_text *event, char phase) {
    bool by_id = phase == tl_lower(phase);
    r->scratch.size = 0;
    tl_put(&r->scratch, event[PROCESS]);
    tl_put_char(&r->scratch, by_id ? '#' : '/');
    tl_put(&r->scratch, event[!by_id ? THREAD : event[ID].data ? ID : SCOPED_ID]);
    return tl_intern(&r->tracks, tl_buffer_text(&r->scratch));
}

static void read_arguments(reader *r) {
    tl_slice_start(&r->slice);
    TL_EACH(pair, r->object.inner) {
        tl_argument argument = tl_argument_named(pair->key);
        if (argument == TL_ARGUMENT_FOREIGN) {
            tl_put_foreign_key(&r->slice.tags, pair->key);
            tl_put(&r->slice.tags, pair->value);
        } else if (!tl_text_is(pair->value, "null")) {
            tl_slice_set_text(&r->slice, argument, tl_json_unquote(pair->value, &r->scratch));
        }
    }
}

static void read_slice(reader *r, const tl_text *event, char phase) {
    bool begins = tl_lower(phase) == 'b';
    read_arguments(r);
    tl_slice_place place = {.category = tl_json_unquote(event[CATEGORY], &r->category),
                            .name = tl_json_unquote(event[NAME], &r->name),
                            .length_ns = begins ? TL_MISSING : 0};
    place.process = id_of(r, event[PROCESS]);
    place.thread = id_of(r, event[THREAD]);
    place.start_ns = time_of(r, event[TIME]);
    if (event[DURATION].data) {
        int64_t length_ns = time_of(r, event[DURATION]);
        place.length_ns = length_ns == TL_MISSING ? -1 : length_ns;
    }
    tl_slice_finish(&r->slice, &place);
    if (begins)
        tl_marks_begin(&r->marks, &r->recorder, track_of(r, event, phase), &r->slice.record,
                       r->error);
    else
        tl_recorder_put(&r->recorder, &r->slice.record, r->error);
}

static void read_metadata(reader *r, const tl_text *event) {
    bool of_thread = tl_text_is(event[NAME], "\"thread_name\"");
    if (!of_thread && !tl_text_is(event[NAME], "\"process_name\""))
        return;
    int64_t process = id_of(r, event[PROCESS]);
    TL_EACH(pair, r->object.inner)
        if (tl_text_is(pair->key, "name"))
            tl_recorder_put_name(&r->recorder, process,
                                 of_thread ? id_of(r, event[THREAD]) : TL_MISSING,
                                 tl_json_unquote(pair->value, &r->name));
}

static void read_event(reader *r) {
    tl_text event[MEMBER_COUNT] = {0};
    TL_EACH(pair, r->object.members)
        for (size_t member = 0; member < MEMBER_COUNT; member++)
            if (tl_text_is(pair->key, member_keys[member]))
                event[member] = pair->value;
    tl_text word = tl_json_unquote(event[PHASE], &r->scratch);
    char phase = (char)(word.size ? word.data[0] : 'X');
    if (phase == 'M') {
        read_metadata(r, event);
    } else if (tl_lower(phase) == 'e') {
        int64_t time_ns = time_of(r, event[TIME]);
        tl_marks_end(&r->marks, &r->recorder, track_of(r, event, phase), time_ns, r->error);
    } else if (r->object.members.count && phase && strchr("XBbIin", phase)) {
        read_slice(r, event, phase);
    }
}

static tl_json_result read_events(reader *r) {
    tl_json_result result = TL_JSON_READ;
    while (!r->error->failed && tl_json_more(&r->cursor) &&
           (result = tl_json_read_members(&r->cursor, &r->object)) == TL_JSON_READ)
        read_event(r);
    return result;
}

static tl_json_result read_document(reader *r) {
    if (tl_json_enter(&r->cursor, '['))
        return read_events(r);
    tl_json_result result = tl_json_enter(&r->cursor, '{') ? TL_JSON_READ : TL_JSON_GARBLED;
    for (tl_text key; result == TL_JSON_READ && !r->error->failed && tl_json_more(&r->cursor) &&
                      (result = tl_json_read_key(&r->cursor, &key)) == TL_JSON_READ;)
        result = tl_text_is(key, "traceEvents") && tl_json_enter(&r->cursor, '[')
                     ? read_events(r)
                     : tl_json_skip(&r->cursor);
    return result;
}

static bool read_source(tl_source *source, tl_error *error) {
    reader r = {
        .cursor = {.input = source->input}, .object.inner_key = TL_TEXT("args"), .error = error};
    tl_recorder_open(&r.recorder, source);
    tl_json_result result = read_document(&r);
    if (tl_marks_close(&r.marks, &r.recorder, error))
        tl_recorder_end_json(&r.recorder, &r.cursor, result, error);
    tl_recorder_close(&r.recorder);
    tl_json_cursor_free(&r.cursor);
    tl_json_object_free(&r.object);
    tl_slice_free(&r.slice);
    tl_strings_free(&r.tracks);
    tl_strings_free(&r.words);
    tl_buffer_free(&r.name);
    tl_buffer_free(&r.category);
    tl_buffer_free(&r.scratch);
    return !error->failed;
}

static bool has_any(tl_text text, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (tl_text_has(text, words[i]))
            return true;
    return false;
}

static tl_claim claim(tl_source *source, tl_text head) {
    tl_text start = tl_text_trim(head);
    bool chrome = tl_text_starts(start, "[") ||
                  (tl_text_starts(start, "{") && tl_text_has(head, "\"traceEvents\""));
    if (!chrome || has_any(head, pytorch_marks, TL_COUNT_OF(pytorch_marks)))
        return TL_CLAIM_NONE;
    if (tl_text_has(head, "\"__metadata\""))
        head = tl_text_first(tl_input_peek(source->input, LONG_HEAD_BYTES), LONG_HEAD_BYTES);
    return has_any(head, own_marks, TL_COUNT_OF(own_marks)) ? TL_CLAIM_SURE : TL_CLAIM_NONE;
}

const tl_format tl_format_pftrace_json = {"pftrace-json", claim, read_source};
