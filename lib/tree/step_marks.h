/* The evidence for steps. Each source of it gives marks, of which steps.c makes the steps. */
#ifndef TL_TREE_STEP_MARKS_H
#define TL_TREE_STEP_MARKS_H

#include "tree/launches.h"

typedef struct {
    tl_id process;
    tl_interval time;
    int64_t number;  /* TL_MISSING to count */
    uint32_t record; /* the range or op that it was found by, or TL_NONE */
    /* Whether the start and the end of `time` are those of a range, and so bound the period. */
    bool has_start, has_end;
} tl_step_mark;

typedef TL_VECTOR(tl_step_mark) tl_step_marks;

typedef struct {
    tl_forest *forest;
    const tl_launch_list *launches;
    const char *marker; /* the user's pattern, or NULL */
    tl_error *error;
} tl_step_evidence;

/* Each appends marks, in any order. They may nest, and may launch nothing. */
void tl_mark_by_marker(const tl_step_evidence *evidence, tl_step_marks *marks);
void tl_mark_by_profiler(const tl_step_evidence *evidence, tl_step_marks *marks);
void tl_mark_by_engine(const tl_step_evidence *evidence, tl_step_marks *marks);
void tl_mark_by_optimizer(const tl_step_evidence *evidence, tl_step_marks *marks);
void tl_mark_by_tags(const tl_step_evidence *evidence, tl_step_marks *marks);
/* loop.c */
void tl_mark_by_loop(const tl_step_evidence *evidence, tl_step_marks *marks);

/* The number in a record's tag `step`; else TL_MISSING. */
int64_t tl_stated_step(tl_forest *forest, uint32_t record, tl_error *error);

#endif
