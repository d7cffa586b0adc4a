/* Annotations that are read the short way give the slice that they give the general way. */
#include "annotation_oracle.h"
#include "check.h"

static void put_annotation(tl_buffer *fields, uint64_t *seed) {
    enum { NAME_ID = 1, UNSIGNED = 3, STRING = 6 };
    static const char *const texts[] = {"", "Agent-2", "8 (x=4, y=2, z=1)", "1e3"};
    tl_buffer message = {0};
    uint64_t bits = next_random(seed);
    tl_put_wire_number(&message, NAME_ID, next_random(seed) % 10);
    if (bits % 3)
        tl_put_wire_number(&message, UNSIGNED + (uint32_t)(bits % 5 % 3),
                           bits >> next_random(seed) % 64);
    else
        tl_put_wire_bytes(&message, STRING, tl_text_of(texts[bits % TL_COUNT_OF(texts)]));
    tl_put_wire_bytes(fields, TL_EVENT_ANNOTATION, tl_buffer_text(&message));
    tl_buffer_free(&message);
}

int main(void) {
    uint64_t seed = 1;
    tl_buffer fields = {0};
    size_t taken_count = 0;
    for (int i = 0; i < 30000; i++) {
        fields.size = 0;
        for (int count = 0; count < 3; count++)
            put_annotation(&fields, &seed);
        size_t place = next_random(&seed) % fields.size;
        if (i % 3 == 1)
            fields.data[place] = (char)(fields.data[place] ^ 1 << next_random(&seed) % 8);
        size_t taken;
        CHECK(annotations_agree((tl_text){fields.data, i % 3 == 2 ? place : fields.size}, &taken));
        taken_count += taken > 0;
    }
    CHECK(taken_count > 10000);
    tl_buffer_free(&fields);
    return check_status();
}
