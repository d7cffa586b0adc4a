/* The busy time of every subtree at once.
 *
 * At any instant, list the running GPU events in tree order. A subtree that holds k of them holds
 * k - 1 pairs of neighbours in that list. So its busy time is the sum of its durations, less the
 * time for which each such pair were neighbours; and a pair lies in the subtrees from its lowest
 * common ancestor up. */
#include "base/sort.h"
#include "tree/lineage.h"

enum { WORD_BITS = 64, LEVELS = 6 }; /* 64^6 is above any index */

/* A set of places in `trace->gpu`. Each level has a bit for each word below that is not empty. */
typedef struct {
    uint64_t *words[LEVELS];
} place_set;

/* Two GPU events, by place, and how long they were neighbours. */
typedef struct {
    uint32_t left, right;
    int64_t time_ns;
} neighbours;

typedef struct {
    place_set running;
    int64_t *since_ns; /* by place: when it got its present right neighbour */
    TL_VECTOR(neighbours) pairs;
} sweep;

static void toggle(place_set *set, uint32_t place) {
    for (int level = 0; level < LEVELS; level++, place /= WORD_BITS) {
        uint64_t *word = &set->words[level][place / WORD_BITS];
        bool was_empty = !*word;
        *word ^= (uint64_t)1 << place % WORD_BITS;
        if (!was_empty && *word)
            break;
    }
}

static uint32_t nearest_bit(uint64_t word, bool rightward) {
    return (uint32_t)(rightward ? __builtin_ctzll(word) : WORD_BITS - 1 - __builtin_clzll(word));
}

/* The nearest member on one side of a place; or TL_NONE. */
static uint32_t beside(const place_set *set, uint32_t place, bool rightward) {
    for (int level = 0; level < LEVELS; level++, place /= WORD_BITS) {
        uint64_t below = ((uint64_t)1 << place % WORD_BITS) - 1;
        uint64_t word = set->words[level][place / WORD_BITS] & (rightward ? ~below << 1 : below);
        if (!word)
            continue;
        place = place - place % WORD_BITS + nearest_bit(word, rightward);
        while (level-- > 0)
            place = place * WORD_BITS + nearest_bit(set->words[level][place], rightward);
        return place;
    }
    return TL_NONE;
}

static void part(sweep *state, uint32_t left, uint32_t right, int64_t now_ns) {
    if (left == TL_NONE)
        return;
    if (right != TL_NONE && now_ns > state->since_ns[left])
        TL_PUSH(state->pairs, (neighbours){left, right, now_ns - state->since_ns[left]});
    state->since_ns[left] = now_ns;
}

static void change(sweep *state, uint32_t place, bool starts, int64_t now_ns) {
    uint32_t left = beside(&state->running, place, false);
    uint32_t right = beside(&state->running, place, true);
    part(state, left, starts ? right : place, now_ns);
    part(state, place, starts ? TL_NONE : right, now_ns);
    toggle(&state->running, place);
}

static tl_interval interval_at(const tl_trace *trace, uint32_t place) {
    return tl_node_interval(trace, trace->gpu.items[place]);
}

static tl_keys by_start(const void *trace, uint32_t place) {
    return (tl_keys){interval_at(trace, place).start_ns};
}

static tl_keys by_end(const void *trace, uint32_t place) {
    return (tl_keys){interval_at(trace, place).end_ns};
}

static void find_neighbours(const tl_trace *trace, sweep *state) {
    size_t count = trace->gpu.count;
    uint32_t *starts = tl_identity(count);
    uint32_t *ends = tl_identity(count);
    tl_sort_by_keys(starts, count, by_start, trace);
    tl_sort_by_keys(ends, count, by_end, trace);
    for (size_t started = 0, ended = 0; ended < count;) {
        int64_t end_ns = interval_at(trace, ends[ended]).end_ns;
        if (started < count && interval_at(trace, starts[started]).start_ns <= end_ns) {
            change(state, starts[started], true, interval_at(trace, starts[started]).start_ns);
            started++;
        } else {
            change(state, ends[ended++], false, end_ns);
        }
    }
    tl_free(starts);
    tl_free(ends);
}

static int by_right(const void *a, const void *b) {
    return TL_COMPARE(((const neighbours *)a)->right, ((const neighbours *)b)->right);
}

/* Takes each pair's time from the lowest node above both. Sums may wrap on the way. */
static void discount(const tl_trace *trace, sweep *state, uint64_t *busy_ns) {
    qsort(state->pairs.items, state->pairs.count, sizeof(neighbours), by_right);
    tl_indices path = {0};
    uint32_t next = 0;
    TL_EACH(pair, state->pairs) {
        for (; next <= trace->gpu.items[pair->right]; next++) {
            while (path.count && tl_node_at(trace, TL_LAST(path))->end <= next)
                path.count--;
            TL_PUSH(path, next);
        }
        size_t shared = 0;
        for (size_t high = path.count; shared < high;) {
            size_t middle = shared + (high - shared) / 2;
            if (path.items[middle] < trace->gpu.items[pair->left])
                shared = middle + 1;
            else
                high = middle;
        }
        if (shared)
            busy_ns[path.items[shared - 1]] -= (uint64_t)pair->time_ns;
    }
    TL_RELEASE(path);
}

int64_t *tl_subtree_busy_ns(const tl_trace *trace) {
    sweep state = {.since_ns = TL_NEW(int64_t, trace->gpu.count)};
    size_t words = trace->gpu.count;
    for (int level = 0; level < LEVELS; level++)
        state.running.words[level] = TL_NEW(uint64_t, words = words / WORD_BITS + 1);
    find_neighbours(trace, &state);

    uint64_t *busy_ns = TL_NEW(uint64_t, trace->nodes.count);
    if (state.pairs.count)
        discount(trace, &state, busy_ns);
    for (size_t index = trace->nodes.count; index-- > 0;) {
        const tl_node *node = &trace->nodes.items[index];
        busy_ns[index] += tl_kind_is_gpu(node->kind) ? (uint64_t)node->dur_ns : 0;
        if (node->parent != TL_NONE)
            busy_ns[node->parent] += busy_ns[index];
    }
    for (int level = 0; level < LEVELS; level++)
        tl_free(state.running.words[level]);
    tl_free(state.since_ns);
    TL_RELEASE(state.pairs);
    return (int64_t *)busy_ns;
}
