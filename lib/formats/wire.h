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

/* As tl_wire_next_any(). Nearly every field is a varint or bytes under a key of one byte,
 * and taking those here, where the field can stay in registers, doubles the speed of a reader. */
static inline __attribute__((always_inline)) tl_wire_status tl_wire_next(tl_text *rest,
                                                                         tl_wire_field *field) {
    const unsigned char *at = (const unsigned char *)rest->data;
    size_t left = rest->size;
    if (left >= 2 && at[0] >= 1 << 3 && at[0] < 0x80) {
        tl_wire_type type = at[0] & 7;
        uint64_t value = at[1] & 0x7F;
        size_t used = 2;
        for (; at[used - 1] >= 0x80 && used < left && used <= TL_WIRE_LONGEST_VARINT; used++)
            value |= (uint64_t)(at[used] & 0x7F) << 7 * (used - 1);
        bool has_bytes = type == TL_WIRE_BYTES && value <= left - used;
        if (at[used - 1] < 0x80 && (type == TL_WIRE_VARINT || has_bytes)) {
            size_t size = has_bytes ? (size_t)value : 0;
            *field = (tl_wire_field){
                at[0] >> 3, type, value, {has_bytes ? rest->data + used : NULL, size}};
            *rest = (tl_text){rest->data + used + size, left - used - size};
            return TL_WIRE_TAKEN;
        }
    }
    tl_text other_rest = *rest;
    tl_wire_field other = {0};
    tl_wire_status status = left ? tl_wire_next_any(&other_rest, &other) : TL_WIRE_END;
    *rest = other_rest;
    *field = other;
    return status;
}

/* Takes fields up to and including the next one of bytes with this number. False when there is
 * none: `rest` is then empty, or starts at the damage. */
bool tl_wire_next_bytes(tl_text *rest, uint32_t number, tl_text *bytes);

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
