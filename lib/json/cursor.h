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

/* Limits on one value that is read whole. */
enum { TL_JSON_LARGEST_VALUE = 64 << 20, TL_JSON_DEEPEST = 1000 };

typedef struct {
    tl_input *input;
    tl_buffer key, value;
    bool plain;            /* the last value came from the scanner: it is ASCII, with no escapes */
    bool after_value;      /* so one comma is due */
    bool truncated;        /* the input ended inside the document */
    uint64_t repairs;      /* the values and separators that were mended */
    uint64_t first_repair; /* its offset */
} tl_json_cursor;

typedef enum {
    TL_JSON_READ,
    TL_JSON_CUT,      /* the input ends first */
    TL_JSON_GARBLED,  /* beyond repair; nothing was consumed */
    TL_JSON_TOO_LONG, /* past TL_JSON_LARGEST_VALUE */
    TL_JSON_TOO_DEEP, /* past TL_JSON_DEEPEST */
} tl_json_result;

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

/* Passes over the next value, without copying it if it is sound. */
tl_json_result tl_json_skip(tl_json_cursor *cursor);

/* Turns a result other than TL_JSON_READ into an error at the cursor's offset. Always false. */
bool tl_json_fail(const tl_json_cursor *cursor, tl_json_result result, tl_error *error);

#endif
