/* Two traces aligned, and each GPU event tied to its LCA: the nearest pair of nodes at or above it.
 *
 * A comparison borrows both traces, which were read with `idle` set. A side is 0 for the first
 * trace and 1 for the second. The id of an LCA is its place among the merged tree's matches. */
#ifndef TL_DIFF_COMPARISON_H
#define TL_DIFF_COMPARISON_H

#include "diff/merge.h"

/* A match owns GPU events if it is an LCA, or a root that only one trace has. */
typedef struct {
    uint32_t *owners; /* by a GPU event's place in the trace's `gpu`: a match, or TL_NONE */
    tl_groups owned;  /* by match: its GPU events that have an op above them */
    int64_t *busy_ns; /* by match */
} tl_comparison_side;

typedef struct tl_comparison {
    tl_merged_tree tree;
    tl_comparison_side sides[TL_SIDES];
    int64_t *first_kernel_ns; /* by match: the summed durations of the first side's events */
    tl_buffer text;
} tl_comparison;

tl_comparison *tl_comparison_new(const tl_trace *first, const tl_trace *second);
void tl_comparison_free(tl_comparison *comparison);

/* The LCA of a GPU event; TL_NONE if it has no op above it, or its root has no partner. */
uint32_t tl_comparison_lca(const tl_comparison *comparison, size_t side, uint32_t gpu_event);

/* One side's GPU events of an LCA, in tree order: those that are rows of diff_stats. */
static inline tl_span tl_comparison_events(const tl_comparison *comparison, size_t side,
                                           uint32_t lca) {
    return tl_group_span(&comparison->sides[side].owned, lca);
}

/* Unlike tl_busy_ns(), this counts overlapping time more than once. */
int64_t tl_duration_sum_ns(const tl_trace *trace, tl_span events);

void tl_put_lca_name(tl_buffer *buffer, const tl_comparison *comparison, uint32_t lca);

/* Ancestors of one key have the same name. */
uint64_t tl_lca_name_key(const tl_comparison *comparison, uint32_t lca);

/* The sheet diff_stats. The caller frees it. */
tl_sheet *tl_comparison_stats(const tl_comparison *comparison);

/* The columns that a comparison adds to unified_perf_summary, in order. */
enum {
    TL_COMPARISON_SPEEDUP,
    TL_COMPARISON_DELTA,
    TL_COMPARISON_SECOND_COUNT,
    TL_COMPARISON_IDS,
    TL_COMPARISON_NAMES,
    TL_COMPARISON_FIRST_TIME,
    TL_COMPARISON_SECOND_TIME,
};

/* A cell of the row that owns these GPU events of the first trace, and whose kernel time is
 * `row_time_ns`. Its text lasts until the next call. */
tl_cell tl_comparison_cell(tl_comparison *comparison, tl_span row_gpu_events, int64_t row_time_ns,
                           int column);

#endif
