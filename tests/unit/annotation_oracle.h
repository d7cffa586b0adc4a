/* Holds the short way of reading a track event's annotations against the general one. */
#ifndef TL_TESTS_ANNOTATION_ORACLE_H
#define TL_TESTS_ANNOTATION_ORACLE_H

#include "formats/pftrace/annotation.h"
#include "formats/wire.h"

static inline void intern_arguments(tl_sequence *sequence) {
    static const char *const names[] = {"begin_ns",  "delta_ns",  "agent",
                                        "grid_size", "kind",      "kernel_name",
                                        "stream_id", "stream_ID", "foreign"};
    for (size_t id = 0; id < TL_COUNT_OF(names); id++) {
        Tl__Pftrace__InternedData__Entry entry = {
            .iid = id, .name = {strlen(names[id]), (uint8_t *)names[id]}};
        Tl__Pftrace__InternedData__Entry *entries[] = {&entry};
        tl_sequence_intern(sequence,
                           &(Tl__Pftrace__InternedData){.n_debug_annotation_names = 1,
                                                        .debug_annotation_names = entries});
    }
}

/* `*taken` becomes the number of bytes that the short way took. */
static inline bool annotations_agree(tl_text fields, size_t *taken) {
    tl_sequence sequence = {0};
    tl_slice fast = {0};
    tl_slice plain = {0};
    intern_arguments(&sequence);
    tl_slice_start(&fast);
    tl_slice_start(&plain);
    *taken = fields.size - tl_take_plain_annotations(&sequence, fields, &fast).size;
    tl_text rest = tl_text_first(fields, *taken);
    bool agree = true;
    for (tl_wire_field field; tl_wire_next(&rest, &field) == TL_WIRE_TAKEN;)
        agree &= field.number == TL_EVENT_ANNOTATION &&
                 tl_read_annotation(&sequence, field.bytes, &plain);
    agree &= !rest.size && !plain.tags.size && fast.length_ns == plain.length_ns &&
             memcmp(fast.record.values, plain.record.values, sizeof fast.record.values) == 0 &&
             tl_text_equal(tl_buffer_text(&fast.kernel_name), tl_buffer_text(&plain.kernel_name));
    tl_slice_free(&fast);
    tl_slice_free(&plain);
    tl_sequence_clear(&sequence);
    return agree;
}

#endif
