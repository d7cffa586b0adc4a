/* The stage of tl-tree: events in, the same events out in tree order. */
#ifndef TL_TREE_TREE_H
#define TL_TREE_TREE_H

#include "tree/builder.h"

typedef struct {
    int64_t memory_limit;
    const char *capture;     /* a folder of graph captures; NULL for those beside each trace */
    const char *step_marker; /* a pattern for the ranges that are steps, or NULL */
    bool pseudo_ops;
    bool serving; /* pseudo ops, if the trace is a serving engine's */
    bool lean;
    bool only_link;          /* the input has been given its captures and pseudo ops */
    unsigned ignored_faults; /* a bit for each tl_fault that does not concern the program */
    const char *shapes_from; /* the trace of an eager run, or NULL */
    tl_sink copy;            /* if there is one, it too gets each source, and its end second */
    bool may_use_threads;
    bool no_steps; /* a trace with no host events need not be searched for them */
} tl_tree_settings;

typedef struct tl_tree_stage tl_tree_stage;

/* The trees go to `next`. If that is the sink of a builder, give the builder too: it then takes the
 * events straight from their records. The settings must outlive the stage. */
tl_tree_stage *tl_tree_open(const tl_tree_settings *settings, tl_sink next, tl_builder *builder);

/* Grafts the captures of this folder into the sources that follow; NULL for none. The name must
 * last as long as sources come. */
bool tl_tree_use_captures(tl_tree_stage *stage, const char *folder, tl_error *error);

tl_sink tl_tree_sink(tl_tree_stage *stage);

void tl_tree_close(tl_tree_stage *stage);

#endif
