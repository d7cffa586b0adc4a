/* The columns that a comparison adds to the rows of the first trace's report. */
#include "base/sort.h"
#include "diff/comparison.h"

/* A row's GPU events that have an LCA, in order of LCA, and what those LCAs add up to. */
typedef struct {
    tl_indices events, lcas;
    int64_t busy_ns[TL_SIDES];
    double second_share_ns;
    int64_t second_count;
} row_ties;

static int by_lca(const void *comparison, uint32_t a, uint32_t b) {
    return TL_COMPARE(tl_comparison_lca(comparison, 0, a), tl_comparison_lca(comparison, 0, b));
}

/* Events that all took no time share equally. */
static double share_of_lca(const tl_comparison *comparison, uint32_t lca, tl_span events) {
    const tl_trace *trace = comparison->tree.outlines[0].trace;
    int64_t whole_ns = comparison->first_kernel_ns[lca];
    if (!whole_ns)
        return (double)events.count / (double)tl_comparison_events(comparison, 0, lca).count;
    return (double)tl_duration_sum_ns(trace, events) / (double)whole_ns;
}

static row_ties tie_row(const tl_comparison *comparison, tl_span row_events) {
    row_ties ties = {0};
    TL_EACH(event, row_events)
        if (tl_comparison_lca(comparison, 0, *event) != TL_NONE)
            TL_PUSH(ties.events, *event);
    const uint32_t *events = ties.events.items;
    tl_sort(ties.events.items, ties.events.count, by_lca, comparison);
    for (size_t start = 0, end = 0; start < ties.events.count; start = end) {
        uint32_t lca = tl_comparison_lca(comparison, 0, events[start]);
        while (end < ties.events.count && tl_comparison_lca(comparison, 0, events[end]) == lca)
            end++;
        TL_PUSH(ties.lcas, lca);
        for (size_t side = 0; side < TL_SIDES; side++)
            ties.busy_ns[side] = tl_add(ties.busy_ns[side], comparison->sides[side].busy_ns[lca]);
        ties.second_count += tl_comparison_events(comparison, 1, lca).count > 0;
        ties.second_share_ns +=
            (double)comparison->sides[1].busy_ns[lca] *
            share_of_lca(comparison, lca, (tl_span){events + start, end - start});
    }
    return ties;
}

static tl_cell list_lcas(tl_comparison *comparison, const tl_indices *lcas, bool by_name) {
    tl_buffer *text = &comparison->text;
    text->size = 0;
    TL_EACH(lca, *lcas) {
        if (lca != lcas->items)
            tl_put_string(text, "; ");
        if (by_name)
            tl_put_lca_name(text, comparison, *lca);
        else
            tl_put_integer(text, *lca);
    }
    return tl_text_cell(tl_buffer_text(text));
}

static tl_cell cell_of(tl_comparison *comparison, const row_ties *ties, int64_t row_time_ns,
                       int column) {
    switch (column) {
    case TL_COMPARISON_SPEEDUP:
        return tl_number_cell(tl_ratio((double)ties->busy_ns[1], (double)ties->busy_ns[0]));
    case TL_COMPARISON_DELTA:
        return tl_number_cell((ties->second_share_ns - (double)row_time_ns) / 1e3);
    case TL_COMPARISON_SECOND_COUNT: return tl_integer_cell(ties->second_count);
    case TL_COMPARISON_FIRST_TIME: return tl_time_cell(ties->busy_ns[0]);
    case TL_COMPARISON_SECOND_TIME: return tl_time_cell(ties->busy_ns[1]);
    default: return list_lcas(comparison, &ties->lcas, column == TL_COMPARISON_NAMES);
    }
}

tl_cell tl_comparison_cell(tl_comparison *comparison, tl_span row_gpu_events, int64_t row_time_ns,
                           int column) {
    row_ties ties = tie_row(comparison, row_gpu_events);
    tl_cell cell = ties.lcas.count ? cell_of(comparison, &ties, row_time_ns, column) : TL_EMPTY;
    TL_RELEASE(ties.events);
    TL_RELEASE(ties.lcas);
    return cell;
}
