#include "path/cover.h"

#include "base/sort.h"

typedef struct {
    tl_cover *cover;
    const tl_trace *trace;
    tl_indices open;
    int64_t now_ns;
} sweep;

static int outer_first(const void *trace, uint32_t a, uint32_t b) {
    const tl_node *left = tl_node_at(trace, a);
    const tl_node *right = tl_node_at(trace, b);
    if (left->thread != right->thread)
        return TL_COMPARE(left->thread, right->thread);
    if (left->start_ns != right->start_ns)
        return TL_COMPARE(left->start_ns, right->start_ns);
    return left->dur_ns != right->dur_ns ? TL_COMPARE(right->dur_ns, left->dur_ns)
                                         : TL_COMPARE(a, b);
}

static void advance(sweep *state, int64_t until_ns) {
    while (state->open.count && state->now_ns < until_ns) {
        uint32_t node = TL_LAST(state->open);
        int64_t end_ns = tl_node_end_ns(state->trace, node);
        if (end_ns > state->now_ns) {
            tl_stretch stretch = {state->now_ns, TL_MIN(end_ns, until_ns),
                                  tl_node_at(state->trace, node)->thread, node};
            TL_PUSH(*state->cover, stretch);
            state->now_ns = stretch.end_ns;
        }
        state->open.count -= end_ns <= until_ns;
    }
    state->now_ns = until_ns;
}

void tl_cover_nodes(tl_cover *cover, const tl_trace *trace, uint32_t *nodes, size_t count) {
    sweep state = {cover, trace};
    cover->count = 0;
    tl_sort(nodes, count, outer_first, trace);
    for (size_t i = 0; i < count; i++) {
        const tl_node *node = tl_node_at(trace, nodes[i]);
        if (i && tl_node_at(trace, nodes[i - 1])->thread != node->thread)
            advance(&state, INT64_MAX);
        if (node->dur_ns > 0) {
            advance(&state, node->start_ns);
            TL_PUSH(state.open, nodes[i]);
        }
    }
    advance(&state, INT64_MAX);
    TL_RELEASE(state.open);
}

/* The number of stretches of earlier threads, and of this one that start before the instant. */
static size_t count_before(const tl_cover *cover, uint32_t thread, int64_t time_ns) {
    size_t low = 0;
    size_t high = cover->count;
    while (low < high) {
        const tl_stretch *middle = &cover->items[low + (high - low) / 2];
        if (middle->thread != thread ? middle->thread < thread : middle->start_ns < time_ns)
            low = (size_t)(middle - cover->items) + 1;
        else
            high = (size_t)(middle - cover->items);
    }
    return low;
}

static const tl_stretch *of_thread(const tl_cover *cover, size_t place, uint32_t thread) {
    return place < cover->count && cover->items[place].thread == thread ? &cover->items[place]
                                                                        : NULL;
}

const tl_stretch *tl_cover_from(const tl_cover *cover, uint32_t thread, int64_t time_ns) {
    size_t count = count_before(cover, thread, time_ns);
    const tl_stretch *last = count ? of_thread(cover, count - 1, thread) : NULL;
    return last && last->end_ns > time_ns ? last : of_thread(cover, count, thread);
}
