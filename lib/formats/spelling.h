/* The name, thread and tags of the event that a record becomes.
 *
 * A profile repeats a few thousand records that differ only in times and ids, so the rest is
 * spelled once for each. */
#ifndef TL_FORMATS_SPELLING_H
#define TL_FORMATS_SPELLING_H

#include "base/predictor.h"
#include "formats/emitted.h"
#include "formats/record.h"

typedef struct {
    tl_text name;
    tl_text tags; /* those that follow its ids, each after a tab */
    tl_numbered_thread thread;
    uint32_t pattern; /* as in tl_line */
    /* Private. What it was made from. */
    tl_record record;
    tl_emitted_range range;
    bool has_ids;
} tl_spelling;

/* All zeros is an empty set; the holder frees it. */
typedef struct tl_spellings {
    TL_VECTOR(tl_spelling) known;
    tl_map place_of_hash;
    tl_arena arena;
    tl_buffer tags;
    tl_predictor order;
    uint32_t pattern_count;
} tl_spellings;

void tl_spellings_free(tl_spellings *spellings);

/* `range` has the record's kind and name, or those that a range's text gives. The result lasts
 * until the next call. */
const tl_spelling *tl_spell_record(tl_spellings *spellings, const tl_record *record,
                                   const tl_emitted_range *range, bool has_ids, bool *is_new);

#endif
