/* Splits a compact JSON object into its members, and one object within it into its own. */
#ifndef TL_JSON_MEMBERS_H
#define TL_JSON_MEMBERS_H

#include "json/value.h"

/* The key is as it is written between its quotes; the value is whole. Both are borrowed. */
typedef struct {
    tl_text key, value;
} tl_json_pair;

typedef TL_VECTOR(tl_json_pair) tl_json_pairs;

typedef struct {
    tl_text inner_key; /* set by the caller: the member to split as well, such as "args" */
    tl_text text;
    tl_json_pairs members, inner; /* the first lacks that member; both are empty for a non-object */
} tl_json_object;

void tl_json_object_free(tl_json_object *object);

/* For what the scanner copied, which must be followed by 8 readable bytes. False unless it is a
 * valid object. */
bool tl_json_split_plain(tl_json_object *object, tl_text text);

/* For any valid JSON, through jsmn. */
void tl_json_split(tl_json_object *object, tl_text text, tl_json_document *tokens);

#endif
