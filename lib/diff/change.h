/* The difference between two runs, as parts that add up, and their sheets.
 * A change borrows from the totals of both. The caller frees each sheet. */
#ifndef TL_DIFF_CHANGE_H
#define TL_DIFF_CHANGE_H

#include "account/totals.h"
#include "diff/outline.h"

#define TL_WATERFALL "diff_waterfall"
#define TL_CHANGED_OPS "diff_ops"

/* The ops that a terminal shows unasked. */
enum { TL_BRIEF_OPS = 10 };

typedef struct {
    tl_text name, work;
    int64_t time_ns[TL_SIDES];
    double calls[TL_SIDES];
} tl_part_change;

typedef TL_VECTOR(tl_part_change) tl_part_changes;

typedef struct {
    const char *labels[TL_SIDES]; /* what sentences call the runs; the caller sets them */
    bool per_step;
    bool has_idle; /* else one run is a selection, and the total is the busy time */
    tl_part_change total, idle;
    tl_part_change remainder;   /* none, but in a report that has no step_times */
    tl_part_changes works, ops; /* the largest change first, whatever its sign */
} tl_run_change;

/* Of totals that are means. */
tl_run_change tl_change_between(const tl_run_totals *first, const tl_run_totals *second);
void tl_run_change_free(tl_run_change *change);

static inline int64_t tl_delta_ns(const tl_part_change *part) {
    return tl_add(part->time_ns[1], -part->time_ns[0]);
}

/* A tl_order of an array of tl_part_change: the largest change first. */
int tl_by_size_of_change(const void *context, uint32_t a, uint32_t b);

/* The op that grew most, among those of this work or name unless they are absent; or NULL. */
const tl_part_change *tl_worst_op(const tl_run_change *change, tl_text work, tl_text name);

/* The total, then the kinds of work, idle time and any remainder, which add up to it. */
tl_sheet *tl_change_waterfall(const tl_run_change *change, const char *name);

/* The first `top` ops whose time or count changed; all of them if it is negative. */
tl_sheet *tl_change_ops(const tl_run_change *change, const char *name, int64_t top);

/* Fields of a tl_part_change: those of a row of the first, and its times and calls. */
extern const tl_field tl_waterfall_fields[], tl_change_fields[];

/* The `make` of each takes a tl_run_change. */
extern const tl_sheet_def tl_waterfall_def, tl_changed_ops_def;

#endif
