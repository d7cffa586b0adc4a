/* Walks a JSON document of any size in constant memory, one value at a time, repairing damage.
 *
 *     tl_json_cursor cursor = {.input = &input};
 *     if (tl_json_enter(&cursor, '{'))
 *         while (tl_json_more(&cursor) && tl_json_read_key(&cursor, &key) == TL_JSON_READ)
 *             ... tl_json_read(), tl_json_skip() or tl_json_enter() ...
 *
 * Keys and values belong to the cursor. Each lasts until the next of its kind is read. */
#ifndef TL_JSON_CURSOR_H
#define TL_JSON_CURSOR_H

#include "base/input.h"
#include "json/members.h"
#include "json/repair.h"
#include "json/scan.h"

typedef struct {
    tl_input *input;
    const tl_json_dialect *dialect; /* may be NULL */
    bool truncated;                 /* the input ended inside the document */
    uint64_t repairs;               /* the values and separators that were mended */
    uint64_t first_repair;          /* its offset */
    char closer;      /* the bracket that last ended a container, which may be of the wrong kind */
    char before_item; /* the last byte but blanks before the item that recovery found */
    /* Private. */
    bool after_value, after_key;
    tl_scan_function scan;
    tl_buffer key, value;
    tl_json_document tokens;
} tl_json_cursor;

void tl_json_cursor_free(tl_json_cursor *cursor);

/* The next byte that is not blank, which stays unconsumed; -1 at the end of the input. */
int tl_json_peek(tl_json_cursor *cursor);

/* Steps into the next value if it begins with `bracket`, which is { or [. */
bool tl_json_enter(tl_json_cursor *cursor, char bracket);

/* Moves to the next item or member. False after stepping out of the container, or at the end of
 * the input, which sets `truncated`. */
bool tl_json_more(tl_json_cursor *cursor);

/* A key as it is written between its quotes. Consumes the colon too. */
tl_json_result tl_json_read_key(tl_json_cursor *cursor, tl_text *key);

/* The next value as compact text, ready for jsmn and followed by TL_INPUT_SLACK readable bytes. */
tl_json_result tl_json_read(tl_json_cursor *cursor, tl_text *value);

/* The same, but slower and strictly valid: bare words and surplus commas are mended too. */
tl_json_result tl_json_read_valid(tl_json_cursor *cursor, tl_text *value);

/* The next value as an object's members, which are valid JSON; `object->text` is all of it. */
tl_json_result tl_json_read_members(tl_json_cursor *cursor, tl_json_object *object);

/* The same if the scanner takes the value, which stays unconsumed. Returns its size, or else 0. */
size_t tl_json_peek_members(tl_json_cursor *cursor, tl_json_object *object);

/* Consumes a value that the caller knows the scanner would find, of fewer bytes than the window.
 * False if what follows it shows damage. */
bool tl_json_pass(tl_json_cursor *cursor, size_t size);

/* Passes over the next value, without copying it if it is sound. */
tl_json_result tl_json_skip(tl_json_cursor *cursor);

/* After TL_JSON_GARBLED: moves to the first place, here or later, where `key` and a colon stand.
 * False, with everything consumed, if there is none. */
bool tl_json_recover_at_key(tl_json_cursor *cursor, const char *key);

/* The next three need a dialect. Whether one of its items begins here. */
bool tl_json_is_at_item(tl_json_cursor *cursor);

/* After TL_JSON_GARBLED: moves to the next item, or to an object that is no member's value and
 * begins with one of `keys`, which end with NULL. False, with everything consumed, if none comes.
 */
bool tl_json_recover_at_item(tl_json_cursor *cursor, const char *const *keys);

/* After an array has closed: if only closing brackets come before a further item, moves to it. */
bool tl_json_pass_stray_brackets(tl_json_cursor *cursor);

/* Turns a result other than TL_JSON_READ into an error at the cursor's offset. Always false. */
bool tl_json_fail(const tl_json_cursor *cursor, tl_json_result result, tl_error *error);

#endif
