/* The top-level members in which a fused or split trace keeps the facts that its events cannot
 * show. Each is an array with an object for each fact: its tags and, in a fused trace, its rank. */
#ifndef TL_FORMATS_KINETO_SAVED_H
#define TL_FORMATS_KINETO_SAVED_H

#include "formats/source.h"

#define TL_SAVED_WARNINGS "tl_warnings"
#define TL_SAVED_META "tl_meta"
#define TL_SAVED_DEVICES "tl_devices"

/* The numbers that tl_meta keeps of each rank. */
#define TL_SAVED_NUMBERS TL_LIST("steps", "world_size", "host_id")

/* Writes such a member as facts again. False if the key is none of them. */
bool tl_kineto_restore_facts(tl_source *source, tl_text key, tl_text value);

#endif
