/* The inlined way of taking a protobuf field agrees with the general one, on any bytes. */
#include "formats/wire.h"

#include "check.h"

static void check_agreement(tl_text bytes) {
    tl_text fast_rest = bytes;
    tl_text rest = bytes;
    tl_wire_field fast;
    tl_wire_field field;
    CHECK(tl_wire_next(&fast_rest, &fast) == tl_wire_next_any(&rest, &field));
    CHECK(fast_rest.data == rest.data && fast_rest.size == rest.size);
    CHECK(fast.number == field.number && fast.type == field.type && fast.value == field.value);
    CHECK(fast.bytes.data == field.bytes.data && fast.bytes.size == field.bytes.size);
}

static void check_round_trip(void) {
    tl_buffer message = {0};
    tl_put_wire_number(&message, 99, UINT64_MAX);
    tl_put_wire_bytes(&message, 2, TL_TEXT("text"));
    tl_text rest = tl_buffer_text(&message);
    tl_wire_field field;
    CHECK(tl_wire_next(&rest, &field) == TL_WIRE_TAKEN);
    CHECK(field.number == 99 && field.value == UINT64_MAX);
    tl_text cut = tl_text_first(rest, rest.size - 1);
    CHECK(tl_wire_next(&cut, &field) == TL_WIRE_CUT && cut.data == rest.data);
    CHECK_TEXT(field.bytes, "tex");
    CHECK(tl_wire_next(&rest, &field) == TL_WIRE_TAKEN);
    CHECK_TEXT(field.bytes, "text");
    CHECK(tl_wire_next(&rest, &field) == TL_WIRE_END);
    tl_buffer_free(&message);
}

int main(void) {
    check_round_trip();
    uint64_t seed = 1;
    for (int i = 0; i < 300000; i++) {
        char bytes[16];
        size_t continued = next_random(&seed) % 14;
        for (size_t at = 0; at < sizeof bytes; at++)
            bytes[at] = (char)(next_random(&seed) >> (i % 2 && at ? 60 : 0) |
                               (at && at < continued ? 0x80 : 0));
        check_agreement((tl_text){bytes, next_random(&seed) % (sizeof bytes + 1)});
    }
    return check_status();
}
