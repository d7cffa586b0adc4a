/* The Chrome JSON that `traceconv json` makes of a .pftrace file, and other JSON in its manner. */
#include "base/intern.h"
#include "formats/marks.h"
#include "formats/slice.h"
#include "formats/trace_events.h"
#include "json/quote.h"

/* Metadata comes first, and a process with many threads has more of it than the head holds. */
enum { LONG_HEAD_BYTES = 1 << 22 };

static const char *const own_marks[] = {
    "\"begin_ns\"",    "\"corr_id\"",       "\"hip_api\"",  "\"kernel_dispatch\"",
    "\"memory_copy\"", "\"gpu_activity\"",  "\"cuda_api\"", "\"cupti\"",
    "\"CorrId\"",      "\"correlationId\"", "\"agent\"",    NULL,
};

static const char *const pytorch_marks[] = {
    "\"schemaVersion\"", "\"deviceProperties\"", "\"cpu_op\"", "\"cuda_runtime\"",
    "\"correlation\"",   "\"External id\"",      NULL,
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
} json_reader;

/* The members of an event, as they are written. */
enum { PHASE, CATEGORY, NAME, PROCESS, THREAD, TIME, DURATION, ID, SCOPED_ID, MEMBER_COUNT };
static const char *const member_keys[MEMBER_COUNT] = {"ph", "cat", "name", "pid", "tid",
                                                      "ts", "dur", "id",   "id2"};

/* A process or thread that is named by a word gets a negative number. */
static int64_t id_of(json_reader *reader, tl_text value) {
    int64_t id = tl_value_integer(value, TL_MISSING);
    return id != TL_MISSING || !value.data ? id : -1 - (int64_t)tl_intern(&reader->words, value);
}

static int64_t time_of(json_reader *reader, tl_text value) {
    int64_t time_ns;
    return tl_parse_time(tl_json_unquote(value, &reader->scratch), &time_ns) ? time_ns : TL_MISSING;
}

/* B and E marks pair by thread; b and e by id. */
static uint32_t track_of(json_reader *reader, const tl_text *event, char phase) {
    bool by_id = phase == tl_lower(phase);
    reader->scratch.size = 0;
    tl_put(&reader->scratch, event[PROCESS]);
    tl_put_char(&reader->scratch, by_id ? '#' : '/');
    tl_put(&reader->scratch, event[!by_id ? THREAD : event[ID].data ? ID : SCOPED_ID]);
    return tl_intern(&reader->tracks, tl_buffer_text(&reader->scratch));
}

static void read_arguments(json_reader *reader) {
    tl_slice_start(&reader->slice);
    TL_EACH(pair, reader->object.inner) {
        tl_argument argument = tl_argument_named(pair->key);
        if (argument == TL_ARGUMENT_FOREIGN) {
            tl_put_foreign_key(&reader->slice.tags, pair->key);
            tl_put(&reader->slice.tags, pair->value);
        } else if (!tl_text_is(pair->value, "null")) {
            tl_slice_set_text(&reader->slice, argument,
                              tl_json_unquote(pair->value, &reader->scratch));
        }
    }
}

static void read_slice(json_reader *reader, const tl_text *event, char phase) {
    bool begins = tl_lower(phase) == 'b';
    read_arguments(reader);
    tl_slice_place place = {.category = tl_json_unquote(event[CATEGORY], &reader->category),
                            .name = tl_json_unquote(event[NAME], &reader->name),
                            .length_ns = begins ? TL_MISSING : 0};
    place.process = id_of(reader, event[PROCESS]);
    place.thread = id_of(reader, event[THREAD]);
    place.start_ns = time_of(reader, event[TIME]);
    if (event[DURATION].data) {
        int64_t length_ns = time_of(reader, event[DURATION]);
        place.length_ns = length_ns == TL_MISSING ? -1 : length_ns;
    }
    tl_slice_finish(&reader->slice, &place);
    if (begins)
        tl_marks_begin(&reader->marks, &reader->recorder, track_of(reader, event, phase),
                       &reader->slice.record, reader->error);
    else
        tl_recorder_put(&reader->recorder, &reader->slice.record, reader->error);
}

static void read_metadata(json_reader *reader, const tl_text *event) {
    bool of_thread = tl_text_is(event[NAME], "\"thread_name\"");
    if (!of_thread && !tl_text_is(event[NAME], "\"process_name\""))
        return;
    int64_t process = id_of(reader, event[PROCESS]);
    TL_EACH(pair, reader->object.inner)
        if (tl_text_is(pair->key, "name"))
            tl_recorder_put_name(&reader->recorder, process,
                                 of_thread ? id_of(reader, event[THREAD]) : TL_MISSING,
                                 tl_json_unquote(pair->value, &reader->name));
}

static void read_event(json_reader *reader) {
    tl_text event[MEMBER_COUNT] = {0};
    TL_EACH(pair, reader->object.members)
        for (size_t member = 0; member < MEMBER_COUNT; member++)
            if (tl_text_is(pair->key, member_keys[member]))
                event[member] = pair->value;
    tl_text word = tl_json_unquote(event[PHASE], &reader->scratch);
    char phase = (char)(word.size ? word.data[0] : 'X');
    if (phase == 'M') {
        read_metadata(reader, event);
    } else if (tl_lower(phase) == 'e') {
        int64_t time_ns = time_of(reader, event[TIME]);
        tl_marks_end(&reader->marks, &reader->recorder, track_of(reader, event, phase), time_ns,
                     reader->error);
    } else if (reader->object.members.count && phase && strchr("XBbIin", phase)) {
        read_slice(reader, event, phase);
    }
}

static tl_json_result read_element(void *context) {
    json_reader *reader = context;
    tl_json_result result = tl_json_read_members(&reader->cursor, &reader->object);
    if (result == TL_JSON_READ)
        read_event(reader);
    return result;
}

static bool read_source(tl_source *source, tl_error *error) {
    json_reader reader = {
        .cursor = {.input = source->input}, .object.inner_key = TL_TEXT("args"), .error = error};
    tl_recorder_open(&reader.recorder, source);
    tl_read_trace_events(&(tl_trace_events){source, &reader.cursor, &reader, read_element}, error);
    if (tl_marks_close(&reader.marks, &reader.recorder, error) && reader.cursor.truncated &&
        !source->next_uid)
        tl_recorder_stop(&reader.recorder, TL_FAULT_TRUNCATED, tl_input_offset(source->input),
                         error);
    tl_recorder_close(&reader.recorder);
    tl_json_cursor_free(&reader.cursor);
    tl_json_object_free(&reader.object);
    tl_slice_free(&reader.slice);
    tl_strings_free(&reader.tracks);
    tl_strings_free(&reader.words);
    tl_buffer_free(&reader.name);
    tl_buffer_free(&reader.category);
    tl_buffer_free(&reader.scratch);
    return !error->failed;
}

static tl_claim claim(tl_source *source, tl_text head) {
    tl_text start = tl_text_trim(head);
    bool chrome = tl_text_starts(start, "[") ||
                  (tl_text_starts(start, "{") && tl_text_has(head, "\"traceEvents\""));
    if (!chrome || tl_fits_any(head, pytorch_marks, tl_text_has))
        return TL_CLAIM_NONE;
    if (tl_text_has(head, "\"__metadata\""))
        head = tl_text_first(tl_input_peek(source->input, LONG_HEAD_BYTES), LONG_HEAD_BYTES);
    return tl_fits_any(head, own_marks, tl_text_has) ? TL_CLAIM_SURE : TL_CLAIM_NONE;
}

const tl_format tl_format_pftrace_json = {"pftrace-json", claim, read_source};
