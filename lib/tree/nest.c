/* Nesting by time. Each thread has two stacks of open records: one of ops and calls alone, which
 * decides who owns a kernel, and one that also has the frames, which must fit around them. */
#include "tree/forest.h"

/* A record that starts this close to the end of another is taken to follow it. */
enum { TOLERANCE_NS = 1000 };

typedef struct {
    uint32_t record;
    uint32_t nearest_op; /* at or above it, calls included; or TL_ROOT */
    int64_t end_ns;
    size_t op_depth; /* of that op, on its own stack */
} entry;

typedef TL_VECTOR(entry) stack;

typedef struct {
    stack ops, all;
} thread;

typedef enum { FITS, JUST_FOLLOWS, CROSSES } fit;

static fit fit_under_top(const stack *open, const tl_tree_record *record) {
    if (!open->count || record->start_ns + record->dur_ns <= TL_LAST(*open).end_ns)
        return FITS;
    return TL_LAST(*open).end_ns - record->start_ns < TOLERANCE_NS ? JUST_FOLLOWS : CROSSES;
}

static bool top_has_ended(const stack *open, const tl_tree_record *record) {
    return open->count && TL_LAST(*open).end_ns <= record->start_ns;
}

static entry top(const stack *open) {
    return open->count ? TL_LAST(*open) : (entry){TL_ROOT, TL_ROOT, 0};
}

static bool is_under_closed_op(const stack *ops, entry open) {
    return open.nearest_op != TL_ROOT &&
           (open.op_depth >= ops->count || ops->items[open.op_depth].record != open.nearest_op);
}

/* These two return the parent, or TL_NONE for a record that crosses the end of another. */
static uint32_t place_frame(thread *open, uint32_t index, const tl_tree_record *frame) {
    fit how = fit_under_top(&open->all, frame);
    if (how == CROSSES)
        return TL_NONE;
    open->all.count -= how == JUST_FOLLOWS;
    entry parent = top(&open->all);
    TL_PUSH(open->all,
            (entry){index, parent.nearest_op, frame->start_ns + frame->dur_ns, parent.op_depth});
    return parent.record;
}

static uint32_t place_op(thread *open, uint32_t index, const tl_tree_record *op) {
    while (top_has_ended(&open->ops, op))
        open->ops.count--;
    fit how = fit_under_top(&open->ops, op);
    if (how == CROSSES)
        return TL_NONE;
    if (how == JUST_FOLLOWS)
        open->ops.count--;
    uint32_t owner = top(&open->ops).record;

    while (is_under_closed_op(&open->ops, top(&open->all)))
        open->all.count--;
    for (bool test = how == FITS; test && top(&open->all).record != top(&open->all).nearest_op;) {
        fit in_frame = fit_under_top(&open->all, op);
        test = in_frame == CROSSES || top_has_ended(&open->all, op);
        open->all.count -= in_frame != FITS || test;
    }
    entry above = top(&open->all);
    entry opened = {index, index, op->start_ns + op->dur_ns, open->ops.count};
    TL_PUSH(open->ops, opened);
    TL_PUSH(open->all, opened);
    return above.nearest_op == owner ? above.record : owner;
}

static void place(tl_forest *forest, thread *open, uint32_t index, tl_indices *crossing) {
    tl_tree_record *record = tl_record_at(forest, index);
    while (top_has_ended(&open->all, record))
        open->all.count--;
    uint32_t parent = record->kind == TL_KIND_FRAME ? place_frame(open, index, record)
                                                    : place_op(open, index, record);
    if (record->parent != TL_NONE)
        return;
    record->parent = parent == TL_NONE ? TL_ROOT : parent;
    if (parent == TL_NONE)
        TL_PUSH(*crossing, index);
}

tl_indices tl_forest_nest(tl_forest *forest) {
    tl_indices crossing = {0};
    size_t thread_count = tl_threads_count(&forest->threads);
    thread *threads = TL_NEW(thread, thread_count);
    const uint32_t *sorted = forest->by_time.items;
    for (size_t i = 0; i < forest->by_time.count; i++) {
        tl_tree_record *record = tl_record_among(forest, TL_SPAN(forest->by_time), i);
        if (tl_kind_is_host(record->kind) && record->start_ns != TL_MISSING &&
            !(record->flags & TL_RECORD_BLEEDS))
            place(forest, &threads[record->thread], sorted[i], &crossing);
        else if (record->parent == TL_NONE)
            record->parent = TL_ROOT;
    }
    for (size_t i = 0; i < thread_count; i++) {
        TL_RELEASE(threads[i].ops);
        TL_RELEASE(threads[i].all);
    }
    tl_free(threads);
    return crossing;
}
