#include "formats/trace_events.h"

#include <stdio.h>

#define EVENTS_KEY "traceEvents"

/* What an event may begin with, to find the next one after damage. */
static const char *const event_keys[] = {"ph",  "cat",  "name", "pid", "tid", "ts",
                                         "dur", "args", "id",   "bp",  "s",   NULL};

/* The members that say what an event is and where it lies. */
static const char *const core_keys[] = {"ph", "cat", "name", "pid", "tid", "ts", "dur", NULL};

/* Whether a member's value bears the marks of a repair, which only free text may. A bare word has
 * become a string, so it is not in the text as it was `written`; but 007 and 7. are
 * still the numbers that they seem. */
static bool is_mended(tl_json value, tl_text written) {
    tl_text raw = tl_json_raw(value);
    int64_t time_ns;
    if (tl_parse_time(tl_text_without(tl_text_after(raw, 1), "\""), &time_ns))
        return false;
    return tl_json_type_of(value) == TL_JSON_NULL ||
           (!tl_text_is(tl_json_key(value), "name") &&
            (tl_text_has(raw, "\\") || !memmem(written.data, written.size, raw.data, raw.size)));
}

/* Profilers write raw text into names and args. Damage anywhere else may have changed what the
 * event is, or joined the parts of two. */
static bool is_credible(tl_text event, tl_text written) {
    tl_json_document document = {0};
    tl_json root = tl_json_parse(&document, event);
    bool credible = tl_json_type_of(tl_json_member(root, "args")) != TL_JSON_NULL;
    TL_JSON_EACH(member, root)
        credible &= !tl_text_has(tl_json_key(member), "\\");
    for (const char *const *key = core_keys; *key; key++) {
        size_t count = 0;
        TL_JSON_EACH(member, root)
            if (tl_text_is(tl_json_key(member), *key))
                credible &= !count++ && !is_mended(member, written);
        char swallowed[sizeof "name\\\":"];
        snprintf(swallowed, sizeof swallowed, "%s\\\":", *key);
        credible &= count || (!tl_text_has(event, swallowed) && key != core_keys);
    }
    tl_json_free(&document);
    return credible;
}

static const char *const landmarks[] = {"ph", EVENTS_KEY, NULL};
static const tl_json_dialect dialect = {"name", "pid", landmarks, EVENTS_KEY, "ph", is_credible};

static void note_garbled(tl_trace_events *file, const char *what) {
    tl_source *source = file->source;
    tl_note_fault(&source->faults, TL_FAULT_GARBLED, 1, 0, "first: %s at byte %llu", what,
                  (unsigned long long)tl_input_offset(source->input));
}

static bool has_more_events(tl_trace_events *file) {
    if (tl_json_more(file->cursor))
        return true;
    if (file->cursor->truncated || !tl_json_pass_stray_brackets(file->cursor))
        return false;
    note_garbled(file, "a stray bracket");
    return true;
}

/* `in_damage` is whether the cursor may be within a damaged event, whose brackets end nothing. */
static bool read_events(tl_trace_events *file, bool in_damage, tl_error *error) {
    tl_source *source = file->source;
    tl_json_cursor *cursor = file->cursor;
    file->has_events = true;
    if (file->begin_events)
        file->begin_events(file->reader);
    while (has_more_events(file)) {
        in_damage = in_damage && !tl_json_is_at_item(cursor);
        bool is_object = *source->input->at == '{';
        tl_json_result result = is_object ? file->read_event(file->reader) : TL_JSON_GARBLED;
        cursor->before_item = 0;
        file->event_count += result == TL_JSON_READ;
        if (result == TL_JSON_GARBLED) {
            note_garbled(file, "an event");
            source->next_uid++;
            source->input->at++; /* so that the search does not find the same place again */
            cursor->truncated = !tl_json_recover_at_item(cursor, event_keys);
            in_damage = true;
        } else if (result != TL_JSON_READ && result != TL_JSON_CUT) {
            return tl_json_fail(cursor, result, error);
        }
        if (source->next_uid >= TL_ROOT)
            return tl_fail(error, "%s: more events than the limit of %u; record a shorter window",
                           source->name, TL_ROOT - 1);
        if (error->failed || !tl_output_drain(&source->feed.text, error))
            return false;
    }
    file->events_ended = cursor->closer == ']' && !in_damage;
    return true;
}

/* After a top-level value that is beyond repair, or a bracket that closed too much: goes on at the
 * events, wherever they are. False if there are no more. */
static bool find_events(tl_trace_events *file, tl_error *error) {
    tl_json_cursor *cursor = file->cursor;
    note_garbled(file, file->has_events ? "text after the events" : "a top-level value");
    if (!file->has_events)
        return tl_json_recover_at_key(cursor, EVENTS_KEY);
    return tl_json_recover_at_item(cursor, event_keys) && read_events(file, true, error);
}

static bool read_member(tl_trace_events *file, tl_error *error) {
    tl_json_cursor *cursor = file->cursor;
    tl_text key = TL_ABSENT;
    tl_text value = TL_ABSENT;
    tl_json_result result = tl_json_read_key(cursor, &key);
    if (result == TL_JSON_READ && tl_text_is(key, EVENTS_KEY) && tl_json_enter(cursor, '['))
        return read_events(file, false, error);
    if (result == TL_JSON_READ)
        result = file->take_member ? tl_json_read_valid(cursor, &value) : tl_json_skip(cursor);
    switch (result) {
    case TL_JSON_READ:
        file->has_later_members = file->has_events && !tl_fits_any(key, event_keys, tl_text_is);
        if (file->take_member)
            file->take_member(file->reader, key, value);
        return tl_output_drain(&file->source->feed.text, error);
    case TL_JSON_CUT: return false;
    case TL_JSON_GARBLED: return find_events(file, error);
    default: return tl_json_fail(cursor, result, error);
    }
}

/* Whether the outermost bracket was closed by a stray one, between two events or within the line of
 * one. Text after a trace that ended as it should is no part of it: it may be a second trace, or
 * the tail of one that was overwritten. */
static bool closed_early(tl_trace_events *file) {
    if (tl_json_pass_stray_brackets(file->cursor))
        return true;
    tl_text rest = tl_input_peek(file->source->input, 1);
    bool line_ends = tl_text_starts(rest, "\n") || tl_text_starts(rest, "\r");
    int next = tl_json_peek(file->cursor);
    bool event_goes_on =
        !line_ends && (next == ',' || (!file->has_later_members && next != '{' && next != '['));
    return next >= 0 && (!file->events_ended || event_goes_on);
}

static void read_array(tl_trace_events *file, tl_error *error) {
    for (bool more = read_events(file, false, error); more;)
        more = closed_early(file) && find_events(file, error);
}

static void read_object(tl_trace_events *file, tl_error *error) {
    tl_json_cursor *cursor = file->cursor;
    for (bool more = true; more && !cursor->truncated;) {
        if (tl_json_more(cursor))
            more = read_member(file, error);
        else
            more = closed_early(file) && find_events(file, error);
    }
}

static bool conclude(tl_trace_events *file, tl_error *error) {
    tl_source *source = file->source;
    tl_json_cursor *cursor = file->cursor;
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
        tl_note_fault(&source->faults, TL_FAULT_TRUNCATED, 1, 0, "%zu whole events were read",
                      file->event_count);
    if (tl_json_peek(cursor) >= 0)
        note_garbled(file, "text after the end of the trace");
    if (cursor->repairs)
        tl_note_fault(&source->faults, TL_FAULT_REPAIRED, (int64_t)cursor->repairs, 0,
                      "first at byte %llu", (unsigned long long)cursor->first_repair);
    return !error->failed;
}

bool tl_read_trace_events(tl_trace_events *file, tl_error *error) {
    tl_source *source = file->source;
    file->cursor->dialect = &dialect;
    if (tl_json_enter(file->cursor, '['))
        read_array(file, error);
    else if (tl_json_enter(file->cursor, '{'))
        read_object(file, error);
    else if (tl_json_peek(file->cursor) < 0 && tl_input_check(source->input, error))
        tl_fail(error, "%s: the file is empty but for blanks; record the trace again",
                source->name);
    return !error->failed && conclude(file, error);
}
