/* Holds fusing by template against fusing each element on its own. */
#ifndef TL_TESTS_FUSE_ORACLE_H
#define TL_TESTS_FUSE_ORACLE_H

#include "fuse/repeats.h"

static inline void put_placed(tl_buffer *json, const tl_element *element) {
    tl_id_space spaces[TL_ID_COUNT] = {0};
    tl_put_placed_element(json, element,
                          &(tl_placement){3, spaces, TL_ID_EXTERNAL, 500, &(tl_clock){0}});
    for (tl_id_field field = 0; field < TL_ID_COUNT; field++)
        tl_id_space_free(&spaces[field]);
}

static inline bool fusions_agree(tl_element_repeats *repeats, tl_text json) {
    tl_element fast = {0};
    tl_element plain = {0};
    bool is_read = tl_element_read(&plain, json);
    bool agree = tl_repeats_read(repeats, &fast, json) == is_read;
    tl_buffer packed[2] = {0};
    tl_buffer placed[2] = {0};
    if (agree && is_read) {
        for (tl_id_field field = 0; field < TL_ID_COUNT; field++)
            agree &= tl_text_equal(fast.ids[field], plain.ids[field]);
        tl_repeats_pack(repeats, &fast, &packed[0]);
        tl_repeats_unpack(repeats, &fast, repeats->current, tl_buffer_text(&packed[0]));
        put_placed(&placed[0], &fast);
        tl_element_pack(&plain, &packed[1]);
        tl_element_unpack(&plain, tl_buffer_text(&packed[1]));
        put_placed(&placed[1], &plain);
        agree &= tl_text_equal(tl_buffer_text(&placed[0]), tl_buffer_text(&placed[1]));
    }
    for (size_t way = 0; way < 2; way++) {
        tl_buffer_free(&packed[way]);
        tl_buffer_free(&placed[way]);
    }
    tl_element_free(&fast);
    tl_element_free(&plain);
    return agree;
}

#endif
