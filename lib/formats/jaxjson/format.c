/* The .trace.json.gz that JAX writes beside an .xplane.pb. It is the same timeline with no
 * categories and no HLO, so it is turned back into an XSpace and read as one. */
#include "formats/jaxjson/builder.h"
#include "formats/trace_events.h"
#include "formats/xplane/writer.h"
#include "json/cursor.h"
#include "json/quote.h"
#include "json/value.h"

typedef struct {
    tl_source *source;
    tl_json_cursor cursor;
    tl_json_object members; /* splitting checks the grammar, which jsmn does not */
    tl_json_document document;
    tl_xspace_builder builder;
    tl_buffer scratch;
    size_t event_count;
} json_reader;

static tl_claim claim(tl_source *source, tl_text head) {
    (void)source;
    return tl_text_starts(tl_text_trim(head), "{") && tl_text_has(head, "\"highres-ticks\"") &&
                   (tl_text_has(head, "/host:") || tl_text_has(head, "/device:"))
               ? TL_CLAIM_SURE
               : TL_CLAIM_NONE;
}

/* The text lasts until the next call. */
static tl_text text_of(json_reader *reader, tl_json value) {
    return tl_json_unquote(tl_json_raw(value), &reader->scratch);
}

/* A file that was saved again through a data frame has 1.0 for 1. */
static uint32_t id_of(tl_json element, const char *key) {
    double id = tl_json_double(tl_json_member(element, key), 0);
    return id > -0x1p63 && id < 0x1p63 ? (uint32_t)(int64_t)id : 0;
}

/* xprof puts the host's name before the plane's. */
static void name_plane(tl_plane_draft *plane, tl_text name) {
    const char *start = tl_text_find(name, " /");
    plane->name.size = 0;
    tl_put(&plane->name, start ? tl_text_between(start + 1, tl_text_end(name)) : name);
}

static void take_name(json_reader *reader, tl_plane_draft *plane, tl_json element) {
    tl_text what = tl_json_raw(tl_json_member(element, "name"));
    tl_text name = text_of(reader, tl_json_member(tl_json_member(element, "args"), "name"));
    if (tl_text_is(what, "\"process_name\""))
        name_plane(plane, name);
    else if (tl_text_is(what, "\"thread_name\""))
        tl_plane_draft_name_line(plane, id_of(element, "tid"), name);
}

static void take_event(json_reader *reader, tl_plane_draft *plane, tl_json element) {
    tl_faults *faults = &reader->source->faults;
    int64_t start_ns;
    int64_t dur_ns;
    if (!tl_parse_time(text_of(reader, tl_json_member(element, "ts")), &start_ns)) {
        tl_note_fault(faults, TL_FAULT_NO_TIMESTAMP, 1, 0, "");
        return;
    }
    if (!tl_parse_time(text_of(reader, tl_json_member(element, "dur")), &dur_ns)) {
        tl_note_fault(faults, TL_FAULT_BAD_DURATION, 1, 0, "");
        return;
    }
    tl_json args = tl_json_member(element, "args");
    if (tl_json_type_of(args) == TL_JSON_OBJECT)
        TL_JSON_EACH(arg, args)
            tl_xspace_builder_add_stat(&reader->builder, plane, tl_json_key(arg),
                                       text_of(reader, arg));
    if (tl_xspace_builder_add_event(&reader->builder, plane, id_of(element, "tid"),
                                    text_of(reader, tl_json_member(element, "name")), start_ns,
                                    dur_ns))
        reader->event_count++;
    else
        tl_note_fault(faults, TL_FAULT_NO_TIMESTAMP, 1, 0, "");
}

static tl_json_result read_element(void *context) {
    json_reader *reader = context;
    tl_json_result result = tl_json_read_members(&reader->cursor, &reader->members);
    if (result != TL_JSON_READ)
        return result;
    tl_json element = tl_json_parse(&reader->document, reader->members.text);
    tl_text phase = tl_json_raw(tl_json_member(element, "ph"));
    bool names = tl_text_is(phase, "\"M\"");
    if (names || tl_text_is(phase, "\"X\""))
        (names ? take_name : take_event)(
            reader, tl_xspace_builder_plane(&reader->builder, id_of(element, "pid")), element);
    return result;
}

/* JAX keeps only the first million events in this file, and does not say that it has done so. */
static void warn_of_limit(const json_reader *reader) {
    enum { MOST_EVENTS = 1000000 };
    static const tl_warning_type capped = {
        "capped", "the file has as many events as JAX writes to JSON, so later ones may be missing",
        NULL, "give the .xplane.pb beside it, which has them all"};
    if (reader->event_count == MOST_EVENTS)
        tl_source_warn(reader->source, &(tl_warning){.type = &capped, .count = 1});
}

static bool read_file(tl_source *source, tl_error *error) {
    json_reader reader = {source, {.input = source->input}};
    if (tl_read_trace_events(&(tl_trace_events){source, &reader.cursor, &reader, read_element},
                             error) &&
        reader.cursor.truncated && !reader.event_count)
        tl_json_fail(&reader.cursor, TL_JSON_CUT, error);
    tl_buffer space = {0};
    tl_xspace_builder_finish(&reader.builder, &space);
    if (!error->failed && tl_xspace_write(source, tl_buffer_text(&space), error))
        warn_of_limit(&reader);
    tl_buffer_free(&space);
    tl_buffer_free(&reader.scratch);
    tl_xspace_builder_free(&reader.builder);
    tl_json_free(&reader.document);
    tl_json_object_free(&reader.members);
    tl_json_cursor_free(&reader.cursor);
    return !error->failed;
}

const tl_format tl_format_jaxjson = {"jaxjson", claim, read_file};
