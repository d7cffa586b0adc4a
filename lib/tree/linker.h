/* A sink that gathers each source of events into a forest for each of its ranks, and links them. */
#ifndef TL_TREE_LINKER_H
#define TL_TREE_LINKER_H

#include "stream/sink.h"
#include "tree/forest.h"

/* From this record on, line numbers run this far ahead of record numbers. */
typedef struct {
    uint32_t forest, record;
    uint64_t line_number;
} tl_line_anchor;

/* Set the first six members. It must not move: its forests share the store. */
typedef struct tl_linker {
    int64_t memory_limit;
    /* Called at the end of each source, when its forests are nested, linked and ordered. */
    bool (*take)(void *context, struct tl_linker *linked, tl_error *error);
    void *context;
    const char *step_marker; /* a pattern for the ranges that are steps, or NULL */
    bool may_use_threads;
    bool no_steps; /* as in tl_tree_settings */
    /* Of the source in hand. */
    const char *file;
    uint32_t rank;
    tl_facts facts;
    TL_VECTOR(tl_forest) forests; /* by rank; at least one */
    /* Private. */
    tl_store store;
    tl_map forest_of_rank;
    TL_VECTOR(tl_line_anchor) anchors;
} tl_linker;

tl_sink tl_linker_sink(tl_linker *linker);

/* Frees the source in hand, which otherwise stays until the next begins. */
void tl_linker_free(tl_linker *linker);

#endif
