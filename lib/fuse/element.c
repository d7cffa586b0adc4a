#include "fuse/element.h"

#include "base/number.h"

/* What tl_json_split_plain() may read past the text. */
enum { SLACK_BYTES = 16 };

static const struct {
    const char *key, *saved_key;
} fields[TL_ID_COUNT] = {
    [TL_ID_PID] = {"pid", "pid_raw"},
    [TL_ID_FLOW] = {"id", "id_raw"},
    [TL_ID_CORRELATION] = {"correlation", "correlation_raw"},
    [TL_ID_EXTERNAL] = {"External id", "External id_raw"},
};

void tl_element_free(tl_element *element) {
    tl_json_object_free(&element->object);
    tl_buffer_free(&element->text);
    tl_json_free(&element->tokens);
}

/* ASCII with no escapes, and with every string closed. */
static bool is_plain(tl_text json) {
    unsigned char odd_quotes = 0;
    unsigned char strange = 0;
    for (size_t at = 0; at < json.size; at++) {
        unsigned char byte = (unsigned char)json.data[at];
        odd_quotes ^= byte == '"';
        strange |= (byte == '\\') | (byte >> 7);
    }
    return !odd_quotes && !strange;
}

/* Which of two neighbouring fields a key names; TL_ID_COUNT for neither. */
static tl_id_field field_named(tl_text key, tl_id_field first) {
    if (first == TL_ID_CORRELATION && tl_text_is(key, "external id"))
        return TL_ID_EXTERNAL;
    return tl_text_is(key, fields[first].key)       ? first
           : tl_text_is(key, fields[first + 1].key) ? first + 1
                                                    : TL_ID_COUNT;
}

static void find_ids(tl_element *element, const tl_json_pairs *pairs, tl_id_field first) {
    element->ids[first] = element->ids[first + 1] = TL_ABSENT;
    TL_EACH(pair, *pairs) {
        tl_id_field field = field_named(pair->key, first);
        if (field != TL_ID_COUNT)
            element->ids[field] = pair->value;
    }
}

bool tl_element_read(tl_element *element, tl_text json) {
    element->text.size = 0;
    tl_put(&element->text, json);
    memset(tl_buffer_reserve(&element->text, SLACK_BYTES), 0, SLACK_BYTES);
    tl_text text = tl_buffer_text(&element->text);
    element->object.inner_key = TL_TEXT("args");
    if (!is_plain(text) || !tl_json_split_plain(&element->object, text))
        tl_json_split(&element->object, text, &element->tokens);
    find_ids(element, &element->object.members, TL_ID_PID);
    find_ids(element, &element->object.inner, TL_ID_CORRELATION);
    return element->object.members.count > 0;
}

int64_t tl_element_id(const tl_element *element, tl_id_field field) {
    int64_t id;
    return tl_parse_integer(element->ids[field], &id) ? id : TL_MISSING;
}

static void put_key(tl_buffer *json, tl_text key) {
    tl_put_char(json, '"');
    tl_put(json, key);
    tl_put_string(json, "\":");
}

static bool changes(const tl_element *element, const tl_placement *placement, tl_id_field field) {
    return (field <= TL_ID_FLOW || field == placement->link) && element->ids[field].data;
}

static void put_member(tl_buffer *json, const tl_element *element, const tl_placement *placement,
                       const tl_json_pair *pair, tl_id_field field) {
    int64_t id = field != TL_ID_COUNT && changes(element, placement, field)
                     ? tl_element_id(element, field)
                     : TL_MISSING;
    put_key(json, pair->key);
    if (id == TL_MISSING)
        tl_put(json, pair->value);
    else
        tl_put_integer(json, tl_id_space_map(&placement->spaces[field], placement->rank, id));
    tl_put_char(json, ',');
}

/* False if the time stays as it is written. A time of 0 is one that the profiler lost. */
static bool put_shifted_time(tl_buffer *json, tl_text value, const tl_placement *placement) {
    int64_t time_ns;
    if (tl_text_starts(value, "\"") && value.size > 2)
        value = (tl_text){value.data + 1, value.size - 2};
    if ((!placement->shift_ns && !placement->clock->is_off) || !tl_parse_time(value, &time_ns) ||
        !time_ns)
        return false;
    put_key(json, TL_TEXT("ts"));
    tl_put_time(json, tl_corrected_ns(placement->clock, TL_MIN(tl_add(time_ns, placement->shift_ns),
                                                               TL_TIME_LIMIT_NS)));
    tl_put_char(json, ',');
    return true;
}

/* Whether an arg has a name that fusing writes itself. */
static bool is_replaced(const tl_element *element, const tl_placement *placement, tl_text key) {
    for (tl_id_field field = 0; field < TL_ID_COUNT && tl_text_ends(key, "_raw"); field++)
        if (changes(element, placement, field) && tl_text_is(key, fields[field].saved_key))
            return true;
    return tl_text_is(key, "rank");
}

void tl_put_placed_element(tl_buffer *json, const tl_element *element,
                           const tl_placement *placement) {
    tl_put_char(json, '{');
    TL_EACH(pair, element->object.members)
        if (!tl_text_is(pair->key, "args") &&
            !(tl_text_is(pair->key, "ts") && put_shifted_time(json, pair->value, placement)))
            put_member(json, element, placement, pair, field_named(pair->key, TL_ID_PID));
    tl_put_string(json, "\"args\":{");
    TL_EACH(pair, element->object.inner)
        if (!is_replaced(element, placement, pair->key))
            put_member(json, element, placement, pair, field_named(pair->key, TL_ID_CORRELATION));
    put_key(json, TL_TEXT("rank"));
    tl_put_integer(json, placement->rank);
    for (tl_id_field field = 0; field < TL_ID_COUNT; field++) {
        if (!changes(element, placement, field))
            continue;
        tl_put_char(json, ',');
        put_key(json, tl_text_of(fields[field].saved_key));
        tl_put(json, element->ids[field]);
    }
    tl_put_string(json, "}}");
}
