#include "json/cursor.h"

enum { LONGEST_KEY = 1 << 12, LANDMARK_BYTES = 512 };

void tl_json_cursor_free(tl_json_cursor *cursor) {
    tl_buffer_free(&cursor->key);
    tl_buffer_free(&cursor->value);
    tl_json_free(&cursor->tokens);
}

static void note_repair(tl_json_cursor *cursor) {
    if (!cursor->repairs++)
        cursor->first_repair = tl_input_offset(cursor->input);
}

int tl_json_peek(tl_json_cursor *cursor) {
    tl_input *input = cursor->input;
    do {
        const char *at = input->at;
        while (at < input->end && tl_is_blank(*at))
            at++;
        input->at = at;
        if (at < input->end)
            return (unsigned char)*at;
    } while (tl_input_more(input));
    return -1;
}

bool tl_json_enter(tl_json_cursor *cursor, char bracket) {
    if (tl_json_peek(cursor) != bracket)
        return false;
    cursor->input->at++;
    cursor->after_value = cursor->after_key = false;
    return true;
}

bool tl_json_more(tl_json_cursor *cursor) {
    uint64_t commas = 0;
    int next;
    for (; (next = tl_json_peek(cursor)) == ','; cursor->input->at++)
        commas++;
    cursor->truncated |= next < 0;
    if (next < 0)
        return false;
    bool closes = next == ']' || next == '}';
    if (commas != (cursor->after_value && !closes))
        note_repair(cursor);
    if (closes)
        cursor->closer = *cursor->input->at++;
    cursor->after_value = closes;
    cursor->after_key = false;
    return !closes;
}

static tl_json_result cut(tl_json_cursor *cursor) {
    cursor->truncated = true;
    cursor->input->at = cursor->input->end;
    return TL_JSON_CUT;
}

tl_json_result tl_json_read_key(tl_json_cursor *cursor, tl_text *key) {
    int first = tl_json_peek(cursor);
    tl_text text = tl_text_first(tl_input_peek(cursor->input, LONGEST_KEY), LONGEST_KEY);
    if (first != '"')
        return first < 0 ? cut(cursor) : TL_JSON_GARBLED;
    size_t quote = 1;
    while (quote < text.size && text.data[quote] != '"')
        quote += text.data[quote] == '\\' ? 2 : 1;
    size_t colon = quote + 1;
    while (colon < text.size && tl_is_blank(text.data[colon]))
        colon++;
    if (colon >= text.size && text.size < LONGEST_KEY)
        return cut(cursor);
    if (colon >= text.size || text.data[colon] != ':')
        return TL_JSON_GARBLED;
    cursor->key.size = 0;
    tl_put(&cursor->key, (tl_text){text.data + 1, quote - 1});
    *key = tl_buffer_text(&cursor->key);
    cursor->input->at += colon + 1;
    cursor->after_key = true;
    return TL_JSON_READ;
}

/* A bracket in a damaged string ends a value early, and then the rest of the string follows. */
static bool ends_truly(const tl_json_cursor *cursor, tl_text value, tl_text rest) {
    if (cursor->dialect && !cursor->after_key) {
        /* Most items end with an inner object, which spares looking further ahead. */
        const char *last = tl_text_end(value) - 2;
        if (last[1] != value.data[0] + 2)
            return false;
        while (tl_is_blank(*last))
            last--;
        return (*last == '}' && rest.data[0] == ',') || tl_json_array_goes_on(rest);
    }
    return rest.data[0] == ',' || (rest.data[0] | 0x20) == '}' || tl_is_blank(rest.data[0]);
}

/* Tries the scanner on the next value. Returns its size, or 0 if it was declined. */
static size_t scan(tl_json_cursor *cursor, bool copy) {
    tl_input *input = cursor->input;
    if ((tl_json_peek(cursor) | 0x20) != '{')
        return 0;
    if (!cursor->scan) {
        tl_scanner scanners[TL_MOST_SCANNERS];
        tl_scanners(scanners);
        cursor->scan = scanners[0].scan;
    }
    cursor->value.size = 0;
    char *compact =
        copy ? tl_buffer_reserve(&cursor->value, TL_JSON_LONGEST_SCAN + 2 * TL_SCAN_BLOCK) : NULL;
    for (bool more = true;; more = tl_input_more(input)) {
        tl_text window = tl_text_first(tl_input_window(input), TL_JSON_LONGEST_SCAN);
        tl_scan result = cursor->scan(window, compact);
        cursor->value.size = result.compact_size;
        if (result.status == TL_SCAN_DONE && result.size < window.size) {
            tl_text value = tl_text_first(window, result.size);
            return ends_truly(cursor, value, tl_text_after(window, value.size)) ? value.size : 0;
        }
        if (result.status == TL_SCAN_DECLINED || window.size == TL_JSON_LONGEST_SCAN || !more)
            return 0;
    }
}

static tl_json_result consume(tl_json_cursor *cursor, size_t size) {
    cursor->input->at += size;
    cursor->after_value = true;
    return TL_JSON_READ;
}

/* Reads the next value into `value` the slow and careful way. */
static tl_json_result mend(tl_json_cursor *cursor) {
    tl_repair repair = {.is_item = !cursor->after_key, .dialect = cursor->dialect};
    tl_json_result result;
    do {
        repair.text = tl_text_first(tl_input_window(cursor->input), TL_JSON_LARGEST_VALUE);
        result = tl_json_repair(&repair, &cursor->value);
        if (result != TL_JSON_CUT)
            break;
        if (repair.is_all)
            return cut(cursor);
        if (repair.text.size == TL_JSON_LARGEST_VALUE)
            return TL_JSON_TOO_LONG;
        repair.is_all = !tl_input_more(cursor->input);
    } while (true);
    if (result != TL_JSON_READ)
        return result;
    if (repair.repaired)
        note_repair(cursor);
    memset(tl_buffer_reserve(&cursor->value, TL_INPUT_SLACK), 0, TL_INPUT_SLACK);
    return consume(cursor, repair.size);
}

tl_json_result tl_json_read(tl_json_cursor *cursor, tl_text *value) {
    size_t size = scan(cursor, true);
    tl_json_result result = size ? consume(cursor, size) : mend(cursor);
    *value = tl_buffer_text(&cursor->value);
    return result;
}

tl_json_result tl_json_read_valid(tl_json_cursor *cursor, tl_text *value) {
    tl_json_peek(cursor);
    tl_json_result result = mend(cursor);
    *value = tl_buffer_text(&cursor->value);
    return result;
}

size_t tl_json_peek_members(tl_json_cursor *cursor, tl_json_object *object) {
    size_t size = scan(cursor, true);
    return size && tl_json_split_plain(object, tl_buffer_text(&cursor->value)) ? size : 0;
}

bool tl_json_pass(tl_json_cursor *cursor, size_t size) {
    tl_text window = tl_text_first(tl_input_window(cursor->input), TL_JSON_LONGEST_SCAN);
    return ends_truly(cursor, tl_text_first(window, size), tl_text_after(window, size)) &&
           consume(cursor, size) == TL_JSON_READ;
}

tl_json_result tl_json_read_members(tl_json_cursor *cursor, tl_json_object *object) {
    size_t size = tl_json_peek_members(cursor, object);
    if (size)
        return consume(cursor, size);
    tl_json_result result = mend(cursor);
    if (result == TL_JSON_READ)
        tl_json_split(object, tl_buffer_text(&cursor->value), &cursor->tokens);
    return result;
}

tl_json_result tl_json_skip(tl_json_cursor *cursor) {
    size_t size = scan(cursor, false);
    return size ? consume(cursor, size) : mend(cursor);
}

static tl_text after_token(tl_text text, const char *token) {
    while (text.size && tl_is_blank(text.data[0]))
        text = tl_text_after(text, 1);
    return tl_text_starts(text, token) ? tl_text_after(text, strlen(token)) : TL_ABSENT;
}

static bool is_at_key(tl_text text, const char *key) {
    text = after_token(after_token(after_token(text, "\""), key), "\"");
    return after_token(text, ":").data != NULL;
}

/* Moves on to the next `byte`, and gives the text from there; absent, with everything consumed, if
 * there is none. `*previous` becomes the last byte before it that is not blank. */
static tl_text find_next(tl_json_cursor *cursor, char byte, char *previous) {
    tl_input *input = cursor->input;
    cursor->after_value = cursor->after_key = false;
    do {
        const char *found = memchr(input->at, byte, (size_t)(input->end - input->at));
        tl_text passed = tl_text_between(input->at, found ? found : input->end);
        input->at = tl_text_end(passed);
        passed = tl_text_trim(passed);
        if (passed.size)
            *previous = passed.data[passed.size - 1];
        if (found)
            return tl_text_first(tl_input_peek(input, LANDMARK_BYTES), LANDMARK_BYTES);
    } while (tl_input_more(input));
    return TL_ABSENT;
}

bool tl_json_recover_at_key(tl_json_cursor *cursor, const char *key) {
    for (tl_text text; (text = find_next(cursor, '"', &(char){0})).data; cursor->input->at++)
        if (is_at_key(text, key))
            return true;
    return false;
}

bool tl_json_is_at_item(tl_json_cursor *cursor) {
    return tl_json_begins_item(tl_input_peek(cursor->input, TL_JSON_LONGEST_SCAN),
                               cursor->dialect->item_key);
}

bool tl_json_recover_at_item(tl_json_cursor *cursor, const char *const *keys) {
    cursor->before_item = 0;
    for (tl_text text; (text = find_next(cursor, '{', &cursor->before_item)).data;) {
        for (size_t i = 0; keys[i] && cursor->before_item != ':'; i++)
            if (is_at_key(tl_text_after(text, 1), keys[i]))
                return true;
        if (tl_json_is_at_item(cursor))
            return true;
        cursor->before_item = *cursor->input->at++;
    }
    return false;
}

bool tl_json_pass_stray_brackets(tl_json_cursor *cursor) {
    tl_text text = tl_input_peek(cursor->input, LANDMARK_BYTES + TL_JSON_LONGEST_SCAN);
    size_t at = 0;
    for (; at < TL_MIN(text.size, LANDMARK_BYTES) && text.data[at] != '{'; at++) {
        char byte = text.data[at];
        /* Writers put a comma after its item. One that begins a line is left from a longer file. */
        bool is_old_tail = byte == ',' && at && text.data[at - 1] == '\n';
        if (is_old_tail || !(tl_is_blank(byte) || byte == ',' || (byte | 0x20) == '}'))
            return false;
    }
    if (!tl_json_begins_item(tl_text_after(text, at), cursor->dialect->item_key))
        return false;
    cursor->input->at += at;
    cursor->after_value = false;
    return true;
}

bool tl_json_fail(const tl_json_cursor *cursor, tl_json_result result, tl_error *error) {
    static const char *const problems[] = {
        [TL_JSON_READ] = "unexpected JSON value",
        [TL_JSON_CUT] = "the JSON is truncated; copy the file again",
        [TL_JSON_GARBLED] = "the JSON is damaged beyond repair; copy or record the trace again",
        [TL_JSON_TOO_LONG] =
            "one JSON value is larger than the limit of 64 MiB; no profiler writes "
            "that, so check that the file is a trace",
        [TL_JSON_TOO_DEEP] = "JSON nesting is deeper than the limit of 1000; no profiler writes "
                             "that, so check that the file is a trace",
    };
    return tl_input_check(cursor->input, error) &&
           tl_fail(error, "%s:byte %llu: %s", cursor->input->name,
                   (unsigned long long)tl_input_offset(cursor->input), problems[result]);
}
