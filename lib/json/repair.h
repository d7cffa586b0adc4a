/* Rewrites one JSON value, sound or damaged, as valid and compact JSON.
 *
 * It mends what profilers really write: quotes, backslashes, control bytes and invalid UTF-8 left
 * raw in strings; bare words such as nan, which become strings; surplus commas; missing values. */
#ifndef TL_JSON_REPAIR_H
#define TL_JSON_REPAIR_H

#include "base/buffer.h"

/* Limits on one value that is read whole. */
enum { TL_JSON_LARGEST_VALUE = 64 << 20, TL_JSON_DEEPEST = 1000 };

/* The scanner cannot see a missing bracket, so it is trusted no further than this. Longer values
 * go to the repairer, which checks the whole grammar. */
enum { TL_JSON_LONGEST_SCAN = 1 << 16 };

typedef enum {
    TL_JSON_READ,
    TL_JSON_CUT,      /* the input ends first */
    TL_JSON_GARBLED,  /* beyond repair; nothing was consumed */
    TL_JSON_TOO_LONG, /* past TL_JSON_LARGEST_VALUE */
    TL_JSON_TOO_DEEP, /* past TL_JSON_DEEPEST */
} tl_json_result;

/* What a format knows of its documents, to tell where a string with raw quotes ends. */
typedef struct {
    const char *free_key;         /* a member of the outermost object that may hold any text */
    const char *following_key;    /* the member that its writer puts next */
    const char *const *landmarks; /* keys that no string runs over; ends with NULL */
    const char *top_key;  /* a key that is only ever at the top, so shows an unclosed value */
    const char *item_key; /* a key that every item has, in any place, and no other object has */
    bool (*is_credible)(tl_text item, tl_text written); /* judges a repair; may be NULL */
} tl_json_dialect;

typedef struct {
    tl_text text; /* begins with the value */
    bool is_all;  /* else a verdict that depends on what follows the text is TL_JSON_CUT */
    bool is_item; /* it stands in an array, not after a key */
    const tl_json_dialect *dialect; /* may be NULL */
    /* Results. */
    size_t size;
    bool repaired;
} tl_repair;

/* Replaces the content of `clean`. */
tl_json_result tl_json_repair(tl_repair *repair, tl_buffer *clean);

/* Whether `rest` surely begins as the text after an item does, in an array of objects. */
bool tl_json_array_goes_on(tl_text rest);

/* Whether the text begins as an item does: with an object that is sound up to the key `item_key`.
 * At most TL_JSON_LONGEST_SCAN bytes are looked at. */
bool tl_json_begins_item(tl_text text, const char *item_key);

/* The end of the number, true, false or null at `at`; NULL if there is none. It must be followed by
 * a byte that cannot be part of it. */
const char *tl_json_literal_end(const char *at);

#endif
