#include "formats/pftrace/annotation.h"

#include <math.h>

#include "formats/wire.h"
#include "json/quote.h"

/* The fields of DebugAnnotation. */
enum {
    NAME_ID = 1,
    FLAG = 2,
    UNSIGNED = 3,
    SIGNED = 4,
    DOUBLE = 5,
    STRING = 6,
    POINTER = 7,
    JSON_TEXT = 9,
    NAME = 10,
    MEMBER = 11,
    ITEM = 12,
    STRING_ID = 17,
};

/* Values nested deeper are written as null. */
enum { DEEPEST = 16 };

typedef struct {
    tl_text name;
    tl_argument argument;
    uint32_t type; /* the field that gave the value, or 0 */
    uint64_t bits;
    tl_text text;
} annotation;

static bool decode(const tl_sequence *sequence, tl_text message, annotation *out) {
    *out = (annotation){0};
    const tl_interned *string;
    tl_wire_field field;
    while (tl_wire_next(&message, &field) == TL_WIRE_TAKEN) {
        switch (field.number) {
        case NAME_ID:
            if (!(string = tl_sequence_find(sequence, TL_INTERNED_ARGUMENT_NAME, field.value)))
                return false;
            out->name = tl_sequence_text(sequence, string);
            out->argument = string->argument;
            break;
        case NAME:
            out->name = field.bytes;
            out->argument = tl_argument_named(field.bytes);
            break;
        case STRING_ID:
            if (!(string = tl_sequence_find(sequence, TL_INTERNED_VALUE, field.value)))
                return false;
            out->type = STRING;
            out->text = tl_sequence_text(sequence, string);
            break;
        case FLAG:
        case UNSIGNED:
        case SIGNED:
        case DOUBLE:
        case STRING:
        case POINTER:
        case JSON_TEXT:
        case MEMBER:
        case ITEM:
            out->type = field.number;
            out->bits = field.value;
            out->text = field.bytes;
            break;
        default: break;
        }
    }
    return !message.size;
}

static double double_of(const annotation *value) {
    double number;
    memcpy(&number, &value->bits, sizeof number);
    return number;
}

/* JSON text stays a string, since it may not be valid. */
static void put_scalar(tl_buffer *out, const annotation *value, const char *empty) {
    if (value->type == FLAG)
        tl_put_string(out, value->bits ? "true" : "false");
    else if (value->type == SIGNED || (value->type == UNSIGNED && value->bits <= INT64_MAX))
        tl_put_integer(out, (int64_t)value->bits);
    else if (value->type == UNSIGNED || value->type == POINTER)
        tl_put_format(out, value->type == POINTER ? "\"0x%llx\"" : "%llu",
                      (unsigned long long)value->bits);
    else if (value->type == DOUBLE && isfinite(double_of(value)))
        tl_put_double(out, double_of(value));
    else if (value->type == STRING || value->type == JSON_TEXT)
        tl_put_json_string(out, value->text);
    else
        tl_put_string(out, value->type ? "null" : empty);
}

/* A dictionary or array that is being written. */
typedef struct {
    tl_text rest;
    uint32_t type;
    bool begun;
} level;

/* Closes the levels that have no more children, and begins the next child. False if none is left.
 */
static bool next_child(level *levels, size_t *depth, tl_buffer *out, tl_text *child) {
    for (; *depth; --*depth) {
        level *top = &levels[*depth - 1];
        if (tl_wire_next_bytes(&top->rest, top->type, child)) {
            if (top->begun)
                tl_put_char(out, ',');
            top->begun = true;
            return true;
        }
        tl_put_char(out, top->type == MEMBER ? '}' : ']');
    }
    return false;
}

static bool put_value(const tl_sequence *sequence, tl_text message, const char *empty,
                      tl_buffer *out) {
    level levels[DEEPEST];
    size_t depth = 0;
    do {
        annotation value;
        if (!decode(sequence, message, &value))
            return false;
        if (depth && levels[depth - 1].type == MEMBER) {
            tl_put_json_string(out, value.name);
            tl_put_char(out, ':');
        }
        if ((value.type == MEMBER || value.type == ITEM) && depth < DEEPEST) {
            levels[depth++] = (level){message, value.type};
            tl_put_char(out, value.type == MEMBER ? '{' : '[');
        } else {
            put_scalar(out, &value, empty);
        }
    } while (next_child(levels, &depth, out, &message));
    return true;
}

bool tl_put_annotation_member(const tl_sequence *sequence, tl_text message, const char *empty,
                              tl_buffer *out) {
    annotation value;
    if (!decode(sequence, message, &value))
        return false;
    tl_put_json_string(out, value.name);
    tl_put_char(out, ':');
    return put_value(sequence, message, empty, out);
}

bool tl_read_annotation(const tl_sequence *sequence, tl_text message, tl_slice *slice) {
    annotation value;
    if (!decode(sequence, message, &value))
        return false;
    if (value.argument == TL_ARGUMENT_FOREIGN) {
        if (!value.name.size)
            return true;
        tl_put_foreign_key(&slice->tags, value.name);
        return put_value(sequence, message, "null", &slice->tags);
    }
    if (value.type == UNSIGNED || value.type == SIGNED)
        tl_slice_set_integer(slice, value.argument, (int64_t)value.bits);
    else if (value.type == STRING || value.type == JSON_TEXT)
        tl_slice_set_text(slice, value.argument, value.text);
    else if (value.type == DOUBLE && fabs(double_of(&value)) < 0x1p62)
        tl_slice_set_integer(slice, value.argument, (int64_t)double_of(&value));
    return true;
}

/* The integer must fill the bytes, so all but the last say "more". */
static inline bool take_integer(const unsigned char *at, size_t size, tl_argument argument,
                                tl_slice *slice) {
    uint64_t value = at[size - 1];
    unsigned more = ~at[size - 1] & 0x80U;
    for (size_t byte = size - 1; byte-- > 0;) {
        value = value << 7 | (at[byte] & 0x7F);
        more &= at[byte];
    }
    if (!more || size > TL_WIRE_LONGEST_VARINT)
        return false;
    tl_slice_set_integer(slice, argument, (int64_t)value);
    return true;
}

/* The bytes are the field's key and length, NAME_ID's key and the id, and the value's key. */
tl_text tl_take_plain_annotations(const tl_sequence *sequence, tl_text rest, tl_slice *slice) {
    enum { KEY, LENGTH, ID_KEY, ID, VALUE_KEY, VALUE };
    const unsigned char *at = (const unsigned char *)rest.data;
    const unsigned char *end = at + rest.size;
    while (end - at > VALUE && at[KEY] == (TL_EVENT_ANNOTATION << 3 | TL_WIRE_BYTES) &&
           (at[LENGTH] | at[ID]) < TL_SMALL_IDS && at[LENGTH] <= end - (at + ID_KEY) &&
           at[LENGTH] > VALUE - ID_KEY && at[ID_KEY] == NAME_ID << 3) {
        tl_argument argument = sequence->argument_of_id[at[ID]];
        size_t size = (size_t)at[LENGTH] - (VALUE - ID_KEY);
        if (argument == TL_ARGUMENT_FOREIGN)
            break;
        if (at[VALUE_KEY] == (STRING << 3 | TL_WIRE_BYTES) && at[VALUE] == size - 1)
            tl_slice_set_text(slice, argument, (tl_text){(const char *)at + VALUE + 1, size - 1});
        else if ((at[VALUE_KEY] != UNSIGNED << 3 && at[VALUE_KEY] != SIGNED << 3) ||
                 !take_integer(at + VALUE, size, argument, slice))
            break;
        at += VALUE + size;
    }
    return tl_text_between((const char *)at, (const char *)end);
}
