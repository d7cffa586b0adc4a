#include "base/intern.h"

struct tl_intern_slot {
    uint32_t hash;
    uint32_t id_plus_one; /* 0 marks a free slot */
};

void tl_strings_free(tl_strings *strings) {
    TL_RELEASE(strings->texts);
    tl_free(strings->slots);
    tl_arena_free(&strings->arena);
    *strings = (tl_strings){0};
}

static struct tl_intern_slot *slot_of(const tl_strings *strings, tl_text text, uint32_t hash) {
    for (size_t at = hash;; at++) {
        struct tl_intern_slot *slot = &strings->slots[at & (strings->slot_count - 1)];
        if (!slot->id_plus_one ||
            (slot->hash == hash && tl_text_equal(tl_string(strings, slot->id_plus_one - 1), text)))
            return slot;
    }
}

static void double_slots(tl_strings *strings) {
    size_t count = TL_MAX(strings->slot_count * 2, 16);
    struct tl_intern_slot *slots = TL_NEW(struct tl_intern_slot, count);
    for (size_t old = 0; old < strings->slot_count; old++) {
        if (!strings->slots[old].id_plus_one)
            continue;
        size_t at = strings->slots[old].hash;
        while (slots[at & (count - 1)].id_plus_one)
            at++;
        slots[at & (count - 1)] = strings->slots[old];
    }
    tl_free(strings->slots);
    strings->slots = slots;
    strings->slot_count = count;
}

tl_id tl_intern(tl_strings *strings, tl_text text) {
    if (strings->texts.count * 2 >= strings->slot_count)
        double_slots(strings);
    uint32_t hash = (uint32_t)tl_text_hash(text);
    struct tl_intern_slot *slot = slot_of(strings, text, hash);
    if (!slot->id_plus_one) {
        TL_PUSH(strings->texts, tl_arena_copy(&strings->arena, text.data ? text : TL_TEXT("")));
        *slot = (struct tl_intern_slot){hash, (uint32_t)strings->texts.count};
    }
    return slot->id_plus_one - 1;
}

tl_id tl_strings_find(const tl_strings *strings, tl_text text) {
    if (!strings->slot_count)
        return TL_NONE;
    return slot_of(strings, text, (uint32_t)tl_text_hash(text))->id_plus_one - 1;
}
