/* One source of events, read into a forest for each rank that it holds, and linked. */
#ifndef TL_TREE_GROVE_H
#define TL_TREE_GROVE_H

#include "stream/reader.h"
#include "tree/forest.h"

/* From this record on, line numbers run this far ahead of record numbers. */
typedef struct {
    uint32_t forest, record;
    uint64_t line_number;
} tl_line_anchor;

/* All zeros but for the spool's memory limit. It must not move: its forests share the spool. */
typedef struct {
    tl_spool spool;
    uint32_t rank;
    tl_facts facts;
    TL_VECTOR(tl_forest) forests; /* by rank; at least one */
    /* Private. */
    tl_store store;
    tl_map forest_of_rank;
    TL_VECTOR(tl_line_anchor) anchors;
} tl_grove;

/* Reads the next source, then nests, links and orders each forest. False if there is no source
 * left, or on failure. The caller frees the grove either way, and may then use it again. */
bool tl_grove_read(tl_grove *grove, tl_reader *reader, tl_error *error);

/* Writes an ordered forest as a source of its own, with the facts and doubts that concern it. */
bool tl_grove_write(tl_grove *grove, tl_forest *forest, tl_output *output, tl_error *error);

void tl_grove_free(tl_grove *grove);

#endif
