/* tl_wire_next() for the loops that run some sixty times for each event: the usual fields are
 * taken inline, and a varint a word at a time. */
#ifndef TL_FORMATS_PFTRACE_FIELD_H
#define TL_FORMATS_PFTRACE_FIELD_H

#include <endian.h>

#include "formats/wire.h"

/* The place after the varint at `at`; NULL if that is cut or corrupt. Ten bytes
 * from `at` must be readable, even past `end`. */
static inline const char *tl_next_varint(const char *at, const char *end, uint64_t *value) {
    if ((signed char)*at >= 0) {
        *value = (uint64_t)*at;
        return at < end ? at + 1 : NULL;
    }
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = le64toh(word);
    uint64_t last_bytes = ~word & UINT64_C(0x8080808080808080);
    size_t size = last_bytes ? (size_t)__builtin_ctzll(last_bytes) / 8 + 1 : sizeof word;
    /* Drop what follows the last byte, then close the gaps between the groups of seven bits. */
    word &= (last_bytes ^ (last_bytes - 1)) & UINT64_C(0x7F7F7F7F7F7F7F7F);
    word = (word & UINT64_C(0x007F007F007F007F)) | (word & UINT64_C(0x7F007F007F007F00)) >> 1;
    word = (word & UINT64_C(0x00003FFF00003FFF)) | (word & UINT64_C(0x3FFF00003FFF0000)) >> 2;
    *value = (word & UINT64_C(0x0FFFFFFF)) | word >> 32 << 28;
    if (!last_bytes) {
        /* The uuids of tracks use all 64 bits. */
        bool ten = (signed char)at[8] < 0;
        if (ten && (signed char)at[9] < 0)
            return NULL;
        *value |= (uint64_t)(at[8] & 0x7F) << 56 | (uint64_t)(ten & at[9]) << 63;
        size += 1 + ten;
    }
    return size <= (size_t)(end - at) ? at + size : NULL;
}

/* False at the end, or at damage, which stays in `rest`. The message must be followed by
 * TL_INPUT_SLACK readable bytes. */
static inline __attribute__((always_inline)) bool tl_next_field(tl_text *rest,
                                                                tl_wire_field *field) {
    if (!rest->size)
        return false;
    const char *end = rest->data + rest->size;
    uint64_t key;
    uint64_t value;
    const char *at = tl_next_varint(rest->data, end, &key);
    if (at && key >> 3 && key <= UINT32_MAX && (at = tl_next_varint(at, end, &value))) {
        tl_wire_type type = (tl_wire_type)(key & 7);
        if (type == TL_WIRE_VARINT) {
            *field = (tl_wire_field){(uint32_t)(key >> 3), type, value};
            *rest = tl_text_between(at, end);
            return true;
        }
        if (type == TL_WIRE_BYTES && value <= (size_t)(end - at)) {
            *field = (tl_wire_field){(uint32_t)(key >> 3), type, value, {at, (size_t)value}};
            *rest = tl_text_between(at + value, end);
            return true;
        }
    }
    /* Copies, so that the caller's own can stay in registers. */
    tl_text after = *rest;
    tl_wire_field unusual;
    bool taken = tl_wire_next(&after, &unusual) == TL_WIRE_TAKEN;
    *rest = after;
    *field = unusual;
    return taken;
}

#endif
