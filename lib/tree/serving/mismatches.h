/* The table of what can go wrong in grafting captures or an eager run. None of it stops the run. */
#ifndef TL_TREE_SERVING_MISMATCHES_H
#define TL_TREE_SERVING_MISMATCHES_H

#include "stream/warning.h"

typedef enum {
    TL_CAPTURE_SKIPPED,
    TL_CAPTURE_NO_STEPS,
    TL_CAPTURE_NO_SIZE,
    TL_CAPTURE_NO_FILE,
    TL_CAPTURE_GRAPH_COUNT,
    TL_CAPTURE_NO_EVENTS,
    TL_CAPTURE_MISMATCH,
    TL_CAPTURE_UNCHECKED,
    TL_CAPTURE_DROPPED,
    TL_EAGER_UNMATCHED,
    TL_CAPTURE_MISMATCH_COUNT
} tl_capture_mismatch;

/* All zeros is an empty tally. */
typedef struct {
    tl_warning warnings[TL_CAPTURE_MISMATCH_COUNT];
    tl_arena arena;
} tl_capture_mismatches;

/* Counts one more case. The description is kept only for the first. */
void tl_capture_mismatch_add(tl_capture_mismatches *mismatches, tl_capture_mismatch what,
                             tl_text detail);

/* Prints each warning and adds it to the facts, unless they have it already. Empties the tally. */
void tl_capture_mismatches_report(tl_capture_mismatches *mismatches, uint32_t rank,
                                  tl_facts *facts);

#endif
