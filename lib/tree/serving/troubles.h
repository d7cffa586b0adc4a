/* The table of what can go wrong in grafting captures. None of it stops the run. */
#ifndef TL_TREE_SERVING_TROUBLES_H
#define TL_TREE_SERVING_TROUBLES_H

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
    TL_CAPTURE_TROUBLE_COUNT
} tl_capture_trouble;

/* All zeros is an empty tally. */
typedef struct {
    tl_warning warnings[TL_CAPTURE_TROUBLE_COUNT];
    tl_arena arena;
} tl_capture_troubles;

/* Counts one more case. The description is kept only for the first. */
void tl_capture_trouble_add(tl_capture_troubles *troubles, tl_capture_trouble what, tl_text detail);

/* Prints each warning and adds it to the facts, unless they have it already. Empties the tally. */
void tl_capture_troubles_report(tl_capture_troubles *troubles, uint32_t rank, tl_facts *facts);

#endif
