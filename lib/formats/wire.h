/* The protobuf wire format, for files too large to unpack whole.
 *
 * A reader walks the outer messages field by field, which needs no memory and shows where a cut
 * or corrupt file stops making sense, and hands each small inner message to protobuf-c. */
#ifndef TL_FORMATS_WIRE_H
#define TL_FORMATS_WIRE_H

#include <protobuf-c/protobuf-c.h>

#include "base/arena.h"
#include "base/buffer.h"

enum { TL_WIRE_LONGEST_VARINT = 10 };

typedef enum {
    TL_WIRE_VARINT = 0,
    TL_WIRE_FIXED64 = 1,
    TL_WIRE_BYTES = 2,
    TL_WIRE_FIXED32 = 5,
} tl_wire_type;

typedef struct {
    uint32_t number;
    tl_wire_type type;
    uint64_t value; /* the number; for TL_WIRE_BYTES, the length that the field states */
    tl_text bytes;  /* borrowed from the message; absent unless the type is TL_WIRE_BYTES */
} tl_wire_field;

typedef enum {
    TL_WIRE_TAKEN,
    TL_WIRE_END,     /* nothing is left */
    TL_WIRE_CUT,     /* the bytes end inside a field */
    TL_WIRE_CORRUPT, /* the bytes are not a field */
} tl_wire_status;

/* Each takes one item from the front of `rest`. Unless it is TL_WIRE_TAKEN, `rest` stays as it
 * was, so `rest->data` is the place to report. A field of bytes that is cut has what there is of
 * its content in `field->bytes`; after any other failure that is absent. */
tl_wire_status tl_wire_varint(tl_text *rest, uint64_t *value);
tl_wire_status tl_wire_next_any(tl_text *rest, tl_wire_field *field);

/* As tl_wire_next_any(). Taking a whole field with a key of up to two bytes here, where it can stay
 * in registers, doubles the speed of a reader. */
static inline __attribute__((always_inline)) tl_wire_status tl_wire_next(tl_text *rest,
                                                                         tl_wire_field *field) {
    const unsigned char *at = (const unsigned char *)rest->data;
    const unsigned char *end = (const unsigned char *)tl_text_end(*rest);
    uint32_t key = rest->size >= 2 ? *at++ : 0;
    if (__builtin_expect(key >= 0x80, 0))
        key = rest->size > 2 && *at < 0x80 ? (key & 0x7F) | (uint32_t)*at++ << 7 : 0;
    tl_wire_type type = key & 7;
    if (key >> 3 && (type == TL_WIRE_VARINT || type == TL_WIRE_BYTES)) {
        uint64_t value = *at & 0x7F;
        for (unsigned shift = 7; *at >= 0x80 && at + 1 < end && shift < 64; shift += 7)
            value |= (uint64_t)(*++at & 0x7F) << shift;
        uint64_t size = type == TL_WIRE_BYTES ? value : 0;
        if (*at++ < 0x80 && size <= (size_t)(end - at)) {
            *field =
                (tl_wire_field){key >> 3,
                                type,
                                value,
                                {type == TL_WIRE_BYTES ? (const char *)at : NULL, (size_t)size}};
            *rest = tl_text_between((const char *)at + size, (const char *)end);
            return TL_WIRE_TAKEN;
        }
    }
    tl_text other_rest = *rest;
    tl_wire_field other = {0};
    tl_wire_status status = rest->size ? tl_wire_next_any(&other_rest, &other) : TL_WIRE_END;
    *rest = other_rest;
    *field = other;
    return status;
}

/* Takes fields up to and including the next one of bytes with this number. False when there is
 * none: `rest` is then empty, or starts at the damage. */
bool tl_wire_next_bytes(tl_text *rest, uint32_t number, tl_text *bytes);

/* The content of the last field with this number; absent if there is none, or it is not of bytes.
 */
tl_text tl_wire_last(tl_text message, uint32_t number);

/* Each appends one field. */
void tl_put_wire_number(tl_buffer *buffer, uint32_t number, uint64_t value);
void tl_put_wire_bytes(tl_buffer *buffer, uint32_t number, tl_text bytes);

/* Memory for unpacked messages, used again after each reset. All zeros is an empty one. */
typedef struct {
    char *block;
    size_t capacity, used;
    tl_arena overflow; /* what did not fit; the next reset enlarges the block instead */
} tl_unpacker;

void tl_unpacker_free(tl_unpacker *unpacker);

/* Ends the life of every message unpacked so far. */
void tl_unpacker_reset(tl_unpacker *unpacker);

/* Room for `count` elements, not zeroed, that lasts as long as the messages do. */
void *tl_unpacker_allocate(tl_unpacker *unpacker, size_t count, size_t size);

/* A message of this type, or NULL if the bytes do not parse. protobuf-c recurses into nested
 * messages, so a schema must declare as `bytes` any field that would make a type hold itself. */
void *tl_unpack(tl_unpacker *unpacker, const ProtobufCMessageDescriptor *type, tl_text bytes);

static inline tl_text tl_wire_text(ProtobufCBinaryData bytes) {
    return (tl_text){bytes.data ? (const char *)bytes.data : "", bytes.len};
}

#endif
