/* The difference between two runs, as parts that add up, and their sheets.
 * A change borrows from the totals of both. The caller frees each sheet. */
#ifndef TL_DIFF_CHANGE_H
#define TL_DIFF_CHANGE_H

#include "diff/outline.h"
#include "diff/totals.h"

#define TL_WATERFALL "diff_waterfall"
#define TL_CHANGED_OPS "diff_ops"

/* The ops that a terminal shows unasked. */
enum { TL_BRIEF_OPS = 10 };

typedef struct {
    tl_text name, category;
    int64_t time_ns[TL_SIDES], counts[TL_SIDES];
    bool present[TL_SIDES];
} tl_part_change;

typedef TL_VECTOR(tl_part_change) tl_part_changes;

typedef struct {
    const char *labels[TL_SIDES];
    tl_part_change total, idle, remainder;
    tl_part_changes categories, ops; /* the largest change first, whatever its sign */
} tl_change;

tl_change tl_change_between(const tl_run_totals *first, const tl_run_totals *second);
void tl_change_free(tl_change *change);

static inline int64_t tl_delta_ns(const tl_part_change *part) {
    return tl_add(part->time_ns[1], -part->time_ns[0]);
}

/* The total, then the categories, idle time and the remainder, which add up to it. */
tl_sheet *tl_change_waterfall(const tl_change *change, const char *name);

/* The first `top` ops whose time or count changed; all of them if it is negative. */
tl_sheet *tl_change_ops(const tl_change *change, const char *name, int64_t top);

/* The fields of a tl_part_change that is a row of the first. */
extern const tl_field tl_waterfall_fields[];

/* The `make` of each takes a tl_change. */
extern const tl_sheet_def tl_waterfall_def, tl_changed_ops_def;

#endif
