/* One element of a trace, taken apart and put together again as part of a fused trace. */
#ifndef TL_FUSE_ELEMENT_H
#define TL_FUSE_ELEMENT_H

#include "comm/clock.h"
#include "fuse/ids.h"
#include "json/members.h"

/* The first two are members of an element, the others of its args. */
typedef enum { TL_ID_PID, TL_ID_FLOW, TL_ID_CORRELATION, TL_ID_EXTERNAL, TL_ID_COUNT } tl_id_field;

/* Some of an element's JSON, and what placing it may do to that. */
typedef struct {
    tl_text text;
    unsigned role;
} tl_element_part;

/* All zeros is an empty one; the holder frees it. It owns a copy of the text. */
typedef struct {
    tl_json_object object;
    tl_text ids[TL_ID_COUNT]; /* as they are written; absent if missing */
    tl_buffer text;
    bool is_plain;                    /* it is valid, compact and ASCII, and has no escape */
    TL_VECTOR(tl_element_part) parts; /* once unpacked. TL_INPUT_SLACK bytes follow each text */
    tl_json_document tokens;
} tl_element;

void tl_element_free(tl_element *element);

/* Gives the element's own copy of a text, which TL_INPUT_SLACK bytes and one more follow. */
tl_text tl_element_copy(tl_element *element, tl_text json);

/* False unless `json` is an object with members. */
bool tl_element_read(tl_element *element, tl_text json);

/* Appends the element that was read in a form that need not be split again. */
void tl_element_pack(const tl_element *element, tl_buffer *packed);

/* Makes that the current element. It can be placed, but not packed again. */
void tl_element_unpack(tl_element *element, tl_text packed);

/* TL_MISSING unless the field is an integer. */
int64_t tl_element_id(const tl_element *element, tl_id_field field);

/* What becomes of the elements of one rank. */
typedef struct {
    uint32_t rank;
    tl_id_space *spaces;   /* for each field */
    tl_id_field link;      /* the one field of the args that changes */
    int64_t shift_ns;      /* added to the time */
    const tl_clock *clock; /* of the shifted times */
} tl_placement;

/* Appends an unpacked element with its rank, its new ids, and the old ones in args named *_raw. */
void tl_put_placed_element(tl_buffer *json, const tl_element *element,
                           const tl_placement *placement);

#endif
