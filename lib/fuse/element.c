#include "fuse/element.h"

#include "base/input.h"
#include "base/number.h"

/* The zeros after the text, which those who scan it may read. */
enum { SLACK_BYTES = TL_INPUT_SLACK + 1 };

/* A packed element is a series of parts, each a heading and its bytes. Together they are its JSON,
 * up to where fusing adds args. An id and a saved id have the field added to their role. */
enum { PART_TEXT, PART_TIME, PART_ID, PART_SAVED_ID = PART_ID + TL_ID_COUNT };

typedef struct {
    uint32_t size, role;
} part_heading;

static const struct {
    tl_text key, saved_key;
} fields[TL_ID_COUNT] = {
    [TL_ID_PID] = {TL_STATIC_TEXT("pid"), TL_STATIC_TEXT("pid_raw")},
    [TL_ID_FLOW] = {TL_STATIC_TEXT("id"), TL_STATIC_TEXT("id_raw")},
    [TL_ID_CORRELATION] = {TL_STATIC_TEXT("correlation"), TL_STATIC_TEXT("correlation_raw")},
    [TL_ID_EXTERNAL] = {TL_STATIC_TEXT("External id"), TL_STATIC_TEXT("External id_raw")},
};

void tl_element_free(tl_element *element) {
    tl_json_object_free(&element->object);
    tl_buffer_free(&element->text);
    TL_RELEASE(element->parts);
    tl_json_free(&element->tokens);
}

/* ASCII with no escapes, and with every string closed. The compiler makes vectors of the lanes. */
static bool is_plain(tl_text json) {
    enum { LANES = 16, ODD_QUOTES = 1, STRANGE = 0x80 };
    unsigned char quotes[LANES] = {0};
    unsigned char strange[LANES] = {0};
    for (size_t at = 0; at < json.size; at += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
            unsigned char byte = (unsigned char)json.data[at + lane];
            quotes[lane] ^= byte == '"' ? ODD_QUOTES : 0;
            strange[lane] |= byte == '\\' ? STRANGE : byte;
        }
    }
    unsigned char odd_quotes = 0;
    unsigned char bits = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        odd_quotes ^= quotes[lane];
        bits |= strange[lane];
    }
    return !odd_quotes && !(bits & STRANGE);
}

/* Which of two neighbouring fields a key names; TL_ID_COUNT for neither. */
static inline tl_id_field field_named(tl_text key, tl_id_field first) {
    if (first == TL_ID_CORRELATION && tl_text_is(key, "external id"))
        return TL_ID_EXTERNAL;
    return tl_text_equal(fields[first].key, key)       ? first
           : tl_text_equal(fields[first + 1].key, key) ? first + 1
                                                       : TL_ID_COUNT;
}

static inline void find_ids(tl_element *element, const tl_json_pairs *pairs, tl_id_field first) {
    element->ids[first] = element->ids[first + 1] = TL_ABSENT;
    TL_EACH(pair, *pairs) {
        tl_id_field field = field_named(pair->key, first);
        if (field != TL_ID_COUNT)
            element->ids[field] = pair->value;
    }
}

tl_text tl_element_copy(tl_element *element, tl_text json) {
    element->text.size = 0;
    tl_put(&element->text, json);
    memset(tl_buffer_reserve(&element->text, SLACK_BYTES), 0, SLACK_BYTES);
    return tl_buffer_text(&element->text);
}

bool tl_element_read(tl_element *element, tl_text json) {
    tl_text text = tl_element_copy(element, json);
    element->object.inner_key = TL_TEXT("args");
    element->is_plain = is_plain(text) && tl_json_split_plain(&element->object, text);
    if (!element->is_plain)
        tl_json_split(&element->object, text, &element->tokens);
    find_ids(element, &element->object.members, TL_ID_PID);
    find_ids(element, &element->object.inner, TL_ID_CORRELATION);
    return element->object.members.count > 0;
}

int64_t tl_element_id(const tl_element *element, tl_id_field field) {
    int64_t id;
    return tl_parse_integer(element->ids[field], &id) ? id : TL_MISSING;
}

/* Most of an element stays as it is written, so it is copied in runs of members. */
typedef struct {
    tl_buffer *packed;
    size_t heading; /* of the part that is open */
    tl_text run;    /* what it has still to get */
} packer;

static inline void pack(packer *self, tl_text text) {
    if (text.data == self->run.data + self->run.size) {
        self->run.size += text.size;
    } else {
        tl_put(self->packed, self->run);
        self->run = text;
    }
}

/* The run is followed by a readable byte, which is usually this one. */
static inline void pack_mark(packer *self, const char *mark) {
    const char *next = self->run.data + self->run.size;
    pack(self, (tl_text){*next == *mark ? next : mark, 1});
}

/* Ends the open part, which has this role, and opens the next. */
static void end_part(packer *self, unsigned role) {
    tl_put(self->packed, self->run);
    self->run = tl_text_after(self->run, self->run.size);
    size_t size = self->packed->size - self->heading - sizeof(part_heading);
    part_heading heading = {(uint32_t)size, role};
    memcpy(self->packed->data + self->heading, &heading, sizeof heading);
    self->heading = self->packed->size;
    tl_put(self->packed, TL_BYTES_OF(heading));
}

static inline void pack_member(packer *self, const tl_json_pair *pair, unsigned role_of_value) {
    pack(self, (tl_text){pair->key.data - 1, pair->key.size + 2});
    pack_mark(self, ":");
    if (role_of_value != PART_TEXT)
        end_part(self, PART_TEXT);
    pack(self, pair->value);
    if (role_of_value != PART_TEXT)
        end_part(self, role_of_value);
    pack_mark(self, ",");
}

static inline unsigned role_of_value(tl_text key, tl_id_field first) {
    tl_id_field field = field_named(key, first);
    if (field != TL_ID_COUNT)
        return PART_ID + field;
    return first == TL_ID_PID && tl_text_is(key, "ts") ? PART_TIME : PART_TEXT;
}

/* An arg from an earlier fusion is a part of its own, since this one may write it again. */
static void pack_arg(packer *self, const tl_json_pair *pair) {
    for (tl_id_field field = 0; field < TL_ID_COUNT && tl_text_ends(pair->key, "_raw"); field++) {
        if (tl_text_equal(pair->key, fields[field].saved_key)) {
            end_part(self, PART_TEXT);
            pack_member(self, pair, PART_TEXT);
            end_part(self, PART_SAVED_ID + field);
            return;
        }
    }
    if (!tl_text_is(pair->key, "rank"))
        pack_member(self, pair, role_of_value(pair->key, TL_ID_CORRELATION));
}

void tl_element_pack(const tl_element *element, tl_buffer *packed) {
    packer self = {packed, packed->size, TL_TEXT("{")};
    tl_put(packed, TL_BYTES_OF((part_heading){0}));
    TL_EACH(pair, element->object.members)
        if (!tl_text_is(pair->key, "args"))
            pack_member(&self, pair, role_of_value(pair->key, TL_ID_PID));
    pack(&self, TL_TEXT("\"args\":{"));
    TL_EACH(pair, element->object.inner)
        pack_arg(&self, pair);
    end_part(&self, PART_TEXT);
    packed->size = self.heading;
}

void tl_element_unpack(tl_element *element, tl_text packed) {
    packed = tl_element_copy(element, packed);
    memset(element->ids, 0, sizeof element->ids);
    element->parts.count = 0;
    for (part_heading heading; packed.size;
         packed = tl_text_after(packed, sizeof heading + heading.size)) {
        memcpy(&heading, packed.data, sizeof heading);
        tl_text text = {packed.data + sizeof heading, heading.size};
        TL_PUSH(element->parts, (tl_element_part){text, heading.role});
        if (heading.role >= PART_ID && heading.role < PART_SAVED_ID)
            element->ids[heading.role - PART_ID] = text;
    }
}

static bool changes(const tl_element *element, const tl_placement *placement, tl_id_field field) {
    return (field <= TL_ID_FLOW || field == placement->link) && element->ids[field].data;
}

/* Each is false if the value stays as it is written. */
static bool put_new_id(tl_buffer *json, const tl_element *element, const tl_placement *placement,
                       tl_id_field field) {
    int64_t id = changes(element, placement, field) ? tl_element_id(element, field) : TL_MISSING;
    if (id != TL_MISSING)
        tl_put_integer(json, tl_id_space_map(&placement->spaces[field], placement->rank, id));
    return id != TL_MISSING;
}

/* A time of 0 is one that the profiler lost. */
static bool put_shifted_time(tl_buffer *json, tl_text value, const tl_placement *placement) {
    int64_t time_ns;
    if (tl_text_starts(value, "\"") && value.size > 2)
        value = (tl_text){value.data + 1, value.size - 2};
    if ((!placement->shift_ns && !placement->clock->is_off) || !tl_parse_time(value, &time_ns) ||
        !time_ns)
        return false;
    tl_put_time(json, tl_corrected_ns(placement->clock, TL_MIN(tl_add(time_ns, placement->shift_ns),
                                                               TL_TIME_LIMIT_NS)));
    return true;
}

static bool replace_part(tl_buffer *json, const tl_element *element, const tl_placement *placement,
                         unsigned role, tl_text part) {
    if (role >= PART_SAVED_ID)
        return changes(element, placement, role - PART_SAVED_ID);
    if (role >= PART_ID)
        return put_new_id(json, element, placement, role - PART_ID);
    return role == PART_TIME && put_shifted_time(json, part, placement);
}

void tl_put_placed_element(tl_buffer *json, const tl_element *element,
                           const tl_placement *placement) {
    TL_EACH(part, element->parts)
        if (!replace_part(json, element, placement, part->role, part->text))
            tl_put_padded(json, part->text);
    tl_put_string(json, "\"rank\":");
    tl_put_integer(json, placement->rank);
    for (tl_id_field field = 0; field < TL_ID_COUNT; field++) {
        if (!changes(element, placement, field))
            continue;
        tl_put_string(json, ",\"");
        tl_put(json, fields[field].saved_key);
        tl_put_string(json, "\":");
        tl_put(json, element->ids[field]);
    }
    tl_put_string(json, "}}");
}
