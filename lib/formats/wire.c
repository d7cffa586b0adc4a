#include "formats/wire.h"

#include <stdalign.h>

#include "base/memory.h"

enum { LARGEST_FIELD_NUMBER = (1 << 29) - 1 };

tl_wire_status tl_wire_varint(tl_text *rest, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; i < TL_WIRE_LONGEST_VARINT; i++) {
        if (i == rest->size)
            return i ? TL_WIRE_CUT : TL_WIRE_END;
        unsigned char byte = (unsigned char)rest->data[i];
        sum |= (uint64_t)(byte & 0x7F) << (7 * i);
        if (byte < 0x80) {
            *value = sum;
            *rest = tl_text_after(*rest, i + 1);
            return TL_WIRE_TAKEN;
        }
    }
    return TL_WIRE_CORRUPT;
}

static tl_wire_status take_fixed(tl_text *rest, size_t size, uint64_t *value) {
    if (rest->size < size)
        return TL_WIRE_CUT;
    memcpy(value, rest->data, size);
    *value = le64toh(*value);
    *rest = tl_text_after(*rest, size);
    return TL_WIRE_TAKEN;
}

static tl_wire_status take_bytes(tl_text *rest, tl_wire_field *field) {
    tl_wire_status status = tl_wire_varint(rest, &field->value);
    if (status != TL_WIRE_TAKEN)
        return status;
    if (field->value > rest->size) {
        field->bytes = *rest;
        return TL_WIRE_CUT;
    }
    field->bytes = tl_text_first(*rest, (size_t)field->value);
    *rest = tl_text_after(*rest, field->bytes.size);
    return TL_WIRE_TAKEN;
}

static tl_wire_status take_value(tl_text *rest, tl_wire_field *field) {
    switch (field->type) {
    case TL_WIRE_VARINT: return tl_wire_varint(rest, &field->value);
    case TL_WIRE_FIXED64: return take_fixed(rest, sizeof(uint64_t), &field->value);
    case TL_WIRE_BYTES: return take_bytes(rest, field);
    case TL_WIRE_FIXED32: return take_fixed(rest, sizeof(uint32_t), &field->value);
    }
    return TL_WIRE_CORRUPT;
}

tl_wire_status tl_wire_next_any(tl_text *rest, tl_wire_field *field) {
    tl_text after = *rest;
    uint64_t key;
    *field = (tl_wire_field){0};
    tl_wire_status status = tl_wire_varint(&after, &key);
    if (status != TL_WIRE_TAKEN)
        return status;
    if (key >> 3 == 0 || key >> 3 > LARGEST_FIELD_NUMBER)
        return TL_WIRE_CORRUPT;
    field->number = (uint32_t)(key >> 3);
    field->type = (tl_wire_type)(key & 7);
    status = take_value(&after, field);
    if (status == TL_WIRE_TAKEN)
        *rest = after;
    return status == TL_WIRE_END ? TL_WIRE_CUT : status;
}

bool tl_wire_next_bytes(tl_text *rest, uint32_t number, tl_text *bytes) {
    for (tl_wire_field field; tl_wire_next(rest, &field) == TL_WIRE_TAKEN;) {
        if (field.number == number && field.type == TL_WIRE_BYTES) {
            *bytes = field.bytes;
            return true;
        }
    }
    return false;
}

tl_text tl_wire_last(tl_text message, uint32_t number) {
    tl_text last = TL_ABSENT;
    for (tl_wire_field field; tl_wire_next(&message, &field) == TL_WIRE_TAKEN;)
        if (field.number == number)
            last = field.bytes;
    return last;
}

static void put_varint(tl_buffer *buffer, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        tl_put_char(buffer, (char)(value | 0x80));
    tl_put_char(buffer, (char)value);
}

void tl_put_wire_number(tl_buffer *buffer, uint32_t number, uint64_t value) {
    put_varint(buffer, (uint64_t)number << 3 | TL_WIRE_VARINT);
    put_varint(buffer, value);
}

void tl_put_wire_bytes(tl_buffer *buffer, uint32_t number, tl_text bytes) {
    put_varint(buffer, (uint64_t)number << 3 | TL_WIRE_BYTES);
    put_varint(buffer, bytes.size);
    tl_put(buffer, bytes);
}

void tl_unpacker_free(tl_unpacker *unpacker) {
    tl_free(unpacker->block);
    tl_arena_free(&unpacker->overflow);
    *unpacker = (tl_unpacker){0};
}

void tl_unpacker_reset(tl_unpacker *unpacker) {
    if (unpacker->overflow.total) {
        size_t capacity = unpacker->capacity + unpacker->overflow.total;
        tl_unpacker_free(unpacker);
        unpacker->block = tl_resize(NULL, capacity, 1);
        unpacker->capacity = capacity;
    }
    unpacker->used = 0;
}

static void *allocate(void *context, size_t size) {
    tl_unpacker *unpacker = context;
    size_t start = (unpacker->used + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (start >= unpacker->capacity || size > unpacker->capacity - start)
        return tl_arena_allocate(&unpacker->overflow, 1, size);
    unpacker->used = start + size;
    return unpacker->block + start;
}

void *tl_unpacker_allocate(tl_unpacker *unpacker, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        tl_out_of_memory();
    return allocate(unpacker, bytes);
}

static void keep_until_reset(void *context, void *block) {
    (void)context;
    (void)block;
}

void *tl_unpack(tl_unpacker *unpacker, const ProtobufCMessageDescriptor *type, tl_text bytes) {
    ProtobufCAllocator allocator = {allocate, keep_until_reset, unpacker};
    return protobuf_c_message_unpack(type, &allocator, bytes.size, (const uint8_t *)bytes.data);
}
