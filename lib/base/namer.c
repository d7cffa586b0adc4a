#include "base/namer.h"

#include "base/number.h"
#include "base/utf8.h"

/* Replaces the name with as much of `wanted` as fits in `room` bytes. */
static void spell_legally(tl_namer *namer, tl_text wanted, size_t room) {
    tl_buffer *name = &namer->name;
    name->size = 0;
    for (const char *at = wanted.data, *end = tl_text_end(wanted); at < end;) {
        size_t size = tl_utf8_printable(at, end);
        tl_text character =
            !size || strchr(namer->forbidden, *at) ? TL_TEXT("_") : (tl_text){at, size};
        if (name->size + character.size > room)
            break;
        tl_put(name, character);
        at += character.size;
    }
    if (!name->size)
        tl_put_char(name, '_');
    if (name->data[0] == namer->not_at_ends)
        name->data[0] = '_';
    if (name->data[name->size - 1] == namer->not_at_ends)
        name->data[name->size - 1] = '_';
}

/* Takes the current name. Returns TL_NONE, or the id of the name that it clashes with. */
static tl_id claim(tl_namer *namer) {
    tl_buffer lower = {0};
    for (size_t i = 0; i < namer->name.size; i++)
        tl_put_char(&lower, tl_lower(namer->name.data[i]));
    tl_id id = tl_intern(&namer->taken, tl_buffer_text(&lower));
    tl_buffer_free(&lower);
    if (id < namer->repeats.count)
        return id;
    TL_PUSH(namer->repeats, 1);
    return TL_NONE;
}

const char *tl_namer_next(tl_namer *namer, tl_text wanted) {
    spell_legally(namer, wanted, namer->longest);
    tl_id rival = claim(namer);
    tl_buffer suffix = {0};
    for (bool taken = rival != TL_NONE; taken; taken = claim(namer) != TL_NONE) {
        suffix.size = 0;
        tl_put_char(&suffix, '~');
        tl_put_integer(&suffix, ++namer->repeats.items[rival]);
        spell_legally(namer, wanted, namer->longest - suffix.size);
        tl_put(&namer->name, tl_buffer_text(&suffix));
    }
    tl_buffer_free(&suffix);
    return tl_buffer_string(&namer->name);
}

void tl_namer_free(tl_namer *namer) {
    tl_strings_free(&namer->taken);
    TL_RELEASE(namer->repeats);
    tl_buffer_free(&namer->name);
}
