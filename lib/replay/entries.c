#include "replay/entries.h"

#include "stream/escape.h"
#include "tree/names.h"
#include "json/quote.h"

enum { DEEPEST = 4 };

/* Whether the text could tell where the model lies or how it is built. */
static bool is_private(tl_text text) {
    return tl_text_has(text, "/") || tl_text_has(text, ".py") || tl_is_module_frame(text);
}

/* Takes a quoted string; false if it is not closed. */
static bool convert_string(tl_text *rest, tl_buffer *json, tl_buffer *scratch) {
    size_t end = 1;
    while (end < rest->size && rest->data[end] != rest->data[0])
        end += rest->data[end] == '\\' ? 2 : 1;
    if (end >= rest->size)
        return false;
    tl_text text = tl_unescape((tl_text){rest->data + 1, end - 1}, scratch);
    tl_put_json_string(json, is_private(text) ? TL_TEXT("") : text);
    *rest = tl_text_after(*rest, end + 1);
    return true;
}

static bool convert_word(tl_text *rest, tl_buffer *json) {
    size_t size = 0;
    while (size < rest->size && !strchr(", )]", rest->data[size]))
        size++;
    tl_text word = tl_text_first(*rest, size);
    tl_cell cell = tl_cell_parse(word);
    *rest = tl_text_after(*rest, size);
    if (tl_cell_is_number(cell))
        tl_put_cell(json, cell);
    else
        tl_put_string(json, cell.kind != TL_CELL_FLAG ? "null" : cell.integer ? "true" : "false");
    return tl_cell_is_number(cell) || cell.kind == TL_CELL_FLAG || tl_text_is(word, "None");
}

/* Appends a tuple or list of numbers, strings and such tuples. False for any other text. */
static bool convert_literal(tl_text rest, tl_buffer *json, tl_buffer *scratch) {
    int depth = 0;
    do {
        rest = tl_text_trim(rest);
        char c = (char)(rest.size ? rest.data[0] : '\0');
        bool opens = c == '(' || c == '[';
        bool closes = c == ')' || c == ']';
        if (!c || (!depth && !opens) || depth > DEEPEST)
            return false;
        if (depth && !closes && c != ',' && json->data[json->size - 1] != '[')
            tl_put_string(json, ", ");
        if (opens || closes || c == ',') {
            tl_put_string(json, opens ? "[" : closes ? "]" : "");
            depth += opens - closes;
            rest = tl_text_after(rest, 1);
        } else if (!(c == '\'' || c == '"' ? convert_string(&rest, json, scratch)
                                           : convert_word(&rest, json))) {
            return false;
        }
    } while (depth);
    return !rest.size;
}

static void put_mean_time(tl_buffer *json, const char *key, int64_t total_ns, int64_t count) {
    if (!total_ns)
        return;
    tl_put_format(json, ",\n        \"%s\": ", key);
    tl_put_time(json, tl_add(total_ns, count / 2) / count);
}

/* Returns NULL, or why the call is left out. */
static const char *put_entry(tl_buffer *json, const tl_replay_call *call, tl_buffer *scratch) {
    if (!call->arrays[TL_CALL_DIMS].size || !call->arrays[TL_CALL_TYPES].size)
        return "it has no recorded shapes";
    if (is_private(call->name))
        return "its name is a path or a module, which a reproducer does not hold";
    tl_put_string(json, "\n    {\n        \"op_name\": ");
    tl_put_json_string(json, call->name);
    for (size_t i = 0; i < TL_CALL_ARRAYS; i++) {
        if (!call->arrays[i].size)
            continue;
        tl_put_format(json, ",\n        \"%s\": ", tl_call_arrays[i].title);
        if (!convert_literal(call->arrays[i], json, scratch))
            return "its recorded arguments are damaged or were cut";
    }
    tl_put_format(json, ",\n        \"count\": %lld", (long long)call->count);
    put_mean_time(json, "gpu_time_us", call->gpu_ns, call->count);
    put_mean_time(json, "host_time_us", call->host_ns, call->count);
    tl_put_string(json, "\n    },");
    return NULL;
}

bool tl_put_replay_entries(tl_buffer *json, const tl_replay_calls *calls, const char *file,
                           tl_error *error) {
    bool any_shapes = false;
    TL_EACH(call, *calls)
        any_shapes |= call->arrays[TL_CALL_DIMS].size > 0;
    if (!any_shapes)
        return tl_fail(error,
                       "%s: no op that was picked has recorded shapes; profile with "
                       "record_shapes=True",
                       file);
    tl_buffer scratch = {0};
    tl_strings reported = {0};
    tl_put_char(json, '[');
    size_t start = json->size;
    TL_EACH(call, *calls) {
        size_t size = json->size;
        const char *reason = put_entry(json, call, &scratch);
        if (!reason)
            continue;
        json->size = size;
        scratch.size = 0;
        tl_put_format(&scratch, "%.*s: %s", TL_BRIEF(call->name), reason);
        size_t known = tl_strings_count(&reported);
        if (tl_intern(&reported, tl_buffer_text(&scratch)) == known)
            tl_message("%s: skipped %s", file, tl_buffer_string(&scratch));
    }
    tl_buffer_free(&scratch);
    tl_strings_free(&reported);
    if (json->size == start)
        return tl_fail(error, "%s: every op that was picked is skipped; pick others", file);
    json->size--;
    tl_put_string(json, "\n]\n");
    return true;
}
