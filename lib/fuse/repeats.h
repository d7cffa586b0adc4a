/* A trace repeats a few thousand elements that differ only in numbers. One that fits a template
 * need not be split, and is packed as its numbers alone. */
#ifndef TL_FUSE_REPEATS_H
#define TL_FUSE_REPEATS_H

#include "fuse/element.h"
#include "json/templates.h"

/* All zeros is an empty set; the holder frees it. Templates last as long as it does. */
typedef struct {
    tl_json_templates templates;
    TL_VECTOR(struct tl_element_repeat) known;
    tl_arena arena;
    tl_buffer packed;
    uint32_t current; /* the template of the element that was read last, or TL_NONE */
} tl_element_repeats;

void tl_element_repeats_free(tl_element_repeats *repeats);

/* These do what tl_element_read(), tl_element_pack() and tl_element_unpack() do. `template` is
 * what `current` was at packing. */
bool tl_repeats_read(tl_element_repeats *repeats, tl_element *element, tl_text json);
void tl_repeats_pack(const tl_element_repeats *repeats, const tl_element *element,
                     tl_buffer *packed);
void tl_repeats_unpack(const tl_element_repeats *repeats, tl_element *element, uint32_t template,
                       tl_text packed);

#endif
