#include "fuse/repeats.h"

#include "base/input.h"
#include "base/intern.h"

/* Past this, or their greatest number, no more templates are made. */
enum { MOST_BYTES = 8 << 20 };

enum { NO_HOLE = TL_MOST_HOLES };

/* A part of the element, whose text may be that of a hole. */
typedef struct {
    tl_element_part part;
    uint8_t hole;
} piece;

typedef struct tl_element_repeat {
    const piece *pieces;
    size_t piece_count, hole_count;
    piece ids[TL_ID_COUNT];
} repeat;

void tl_element_repeats_free(tl_element_repeats *repeats) {
    tl_json_templates_free(&repeats->templates);
    TL_RELEASE(repeats->known);
    tl_arena_free(&repeats->arena);
    tl_buffer_free(&repeats->packed);
}

static tl_text text_of(const piece *some, const tl_text *holes) {
    return some->hole == NO_HOLE ? some->part.text : holes[some->hole];
}

static void set_ids(tl_element *element, const repeat *like, const tl_text *holes) {
    for (tl_id_field field = 0; field < TL_ID_COUNT; field++)
        element->ids[field] = text_of(&like->ids[field], holes);
}

/* The first numbers among the members and args, in the order of the text. */
static size_t find_holes(const tl_json_object *object, tl_json_pair **found) {
    const tl_json_pairs *members = &object->members;
    const tl_json_pairs *args = &object->inner;
    size_t count = 0;
    for (size_t member = 0, arg = 0;
         (member < members->count || arg < args->count) && count < TL_MOST_HOLES;) {
        bool is_arg =
            member == members->count ||
            (arg < args->count && args->items[arg].key.data < members->items[member].key.data);
        tl_json_pair *pair = is_arg ? &args->items[arg++] : &members->items[member++];
        if (pair->value.data[0] != '"' && tl_json_fits_hole(pair->value))
            found[count++] = pair;
    }
    return count;
}

/* The element has been unpacked with a mark, TL_HOLE and its number, in place of each hole. */
static repeat cut_at_marks(const tl_element *element, size_t hole_count, tl_arena *arena) {
    piece *pieces = TL_ARENA_NEW(arena, piece, element->parts.count + 2 * hole_count);
    repeat made = {pieces, 0, hole_count};
    TL_EACH(part, element->parts) {
        tl_text rest = tl_padded_copy(arena, part->text);
        for (tl_text text; tl_text_split(&rest, TL_HOLE, &text); rest = tl_text_after(rest, 1)) {
            if (text.size)
                pieces[made.piece_count++] = (piece){{text, part->role}, NO_HOLE};
            if (rest.data)
                pieces[made.piece_count++] = (piece){{.role = part->role}, (uint8_t)rest.data[0]};
        }
    }
    for (tl_id_field field = 0; field < TL_ID_COUNT; field++) {
        tl_text id = tl_arena_copy(arena, element->ids[field]);
        made.ids[field] =
            (piece){{id}, id.size && id.data[0] == TL_HOLE ? (uint8_t)id.data[1] : NO_HOLE};
    }
    return made;
}

/* Makes a template of the element that has been split, and of the element its first match. */
static void learn(tl_element_repeats *repeats, tl_element *element) {
    tl_text text = tl_buffer_text(&element->text);
    if (!element->is_plain || tl_text_find_byte(text, TL_HOLE) ||
        tl_json_templates_bytes(&repeats->templates) + repeats->arena.total > MOST_BYTES)
        return;
    tl_json_pair *pairs[TL_MOST_HOLES];
    tl_text *holes = repeats->templates.holes;
    size_t count = find_holes(&element->object, pairs);
    for (size_t hole = 0; hole < count; hole++)
        holes[hole] = pairs[hole]->value;
    repeats->current = tl_json_learn(&repeats->templates, text, text, holes, count);
    if (repeats->current == TL_NONE)
        return;
    char marks[TL_MOST_HOLES][3] = {{0}}; /* packing reads the byte after a value */
    for (size_t hole = 0; hole < count; hole++) {
        marks[hole][0] = TL_HOLE;
        marks[hole][1] = (char)hole;
        pairs[hole]->value = (tl_text){marks[hole], 2};
    }
    repeats->packed.size = 0;
    tl_element_pack(element, &repeats->packed);
    tl_element marked = {0};
    tl_element_unpack(&marked, tl_buffer_text(&repeats->packed));
    TL_PUSH(repeats->known, cut_at_marks(&marked, count, &repeats->arena));
    tl_element_free(&marked);
}

bool tl_repeats_read(tl_element_repeats *repeats, tl_element *element, tl_text json) {
    tl_text text = tl_element_copy(element, json);
    /* A match needs a byte after its end. */
    repeats->current = tl_json_match(&repeats->templates, (tl_text){text.data, text.size + 1});
    if (repeats->current == TL_NONE || repeats->templates.size != text.size) {
        repeats->current = TL_NONE;
        if (!tl_element_read(element, json))
            return false;
        learn(repeats, element);
    }
    if (repeats->current != TL_NONE)
        set_ids(element, &repeats->known.items[repeats->current], repeats->templates.holes);
    return true;
}

/* The size of each hole, which is under TL_LONGEST_TEMPLATE, and then its text. */
void tl_repeats_pack(const tl_element_repeats *repeats, const tl_element *element,
                     tl_buffer *packed) {
    if (repeats->current == TL_NONE) {
        tl_element_pack(element, packed);
        return;
    }
    for (size_t hole = 0; hole < repeats->known.items[repeats->current].hole_count; hole++) {
        uint16_t size = (uint16_t)repeats->templates.holes[hole].size;
        tl_put(packed, TL_BYTES_OF(size));
        tl_put_padded(packed, repeats->templates.holes[hole]);
    }
}

void tl_repeats_unpack(const tl_element_repeats *repeats, tl_element *element, uint32_t template,
                       tl_text packed) {
    if (template == TL_NONE) {
        tl_element_unpack(element, packed);
        return;
    }
    const repeat *like = &repeats->known.items[template];
    tl_text holes[TL_MOST_HOLES];
    const char *at = tl_element_copy(element, packed).data;
    for (size_t hole = 0; hole < like->hole_count; hole++) {
        uint16_t size;
        memcpy(&size, at, sizeof size);
        holes[hole] = (tl_text){at + sizeof size, size};
        at += sizeof size + size;
    }
    set_ids(element, like, holes);
    TL_RESERVE(element->parts, like->piece_count);
    element->parts.count = like->piece_count;
    for (size_t i = 0; i < like->piece_count; i++)
        element->parts.items[i] =
            (tl_element_part){text_of(&like->pieces[i], holes), like->pieces[i].part.role};
}
