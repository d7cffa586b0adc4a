#include "tree/serving/pairing.h"

#include "base/map.h"

/* These bound the work for each dispatch of a graph on several streams. */
enum { MOST_STREAMS = 128, FURTHEST_LOOKAHEAD = 512 };

static bool fits(const tl_dispatch *dispatch, tl_text name) {
    return tl_text_equal(dispatch->key, name) ||
           (dispatch->copies && tl_text_has(name, "Memcpy")) ||
           (dispatch->fills && (tl_text_has(name, "Memset") || tl_text_has(name, "fillBuffer")));
}

static bool has_unnamed_kernels(const tl_graph *graph) {
    TL_EACH(dispatch, graph->dispatches)
        if (!dispatch->names_kernel && !dispatch->copies && !dispatch->fills)
            return true;
    return false;
}

static tl_pairing fail_at(const tl_graph *graph, tl_replay replay, size_t event, size_t dispatch,
                          tl_buffer *mismatch) {
    enum { SHOWN = 48 };
    tl_text captured = dispatch < graph->dispatches.count ? graph->dispatches.items[dispatch].key
                                                          : TL_TEXT("none");
    tl_put_format(mismatch, "GPU event %zu of %zu is %.*s, but of %zu captured the next is %.*s",
                  event + 1, replay.count,
                  TL_SPELL(tl_text_characters(replay.items[event].name, SHOWN)),
                  graph->dispatches.count, TL_SPELL(tl_text_characters(captured, SHOWN)));
    return TL_PAIRING_FAILED;
}

/* The n-th dispatch of each key takes the n-th event of that name. The counts are equal. */
static bool pair_by_name(const tl_graph *graph, tl_replay replay) {
    tl_strings keys = {0};
    uint32_t *first = TL_NEW(uint32_t, replay.count);
    uint32_t *next = TL_NEW(uint32_t, replay.count);
    memset(first, 0xFF, replay.count * sizeof *first);
    for (uint32_t i = (uint32_t)replay.count; i-- > 0;) {
        tl_id key = tl_intern(&keys, graph->dispatches.items[i].key);
        next[i] = first[key];
        first[key] = i;
    }
    size_t paired = 0;
    TL_EACH(event, replay) {
        tl_id key = tl_strings_find(&keys, event->name);
        if (key == TL_NONE || first[key] == TL_NONE)
            break;
        event->dispatch = first[key];
        first[key] = next[first[key]];
        paired++;
    }
    tl_strings_free(&keys);
    tl_free(first);
    tl_free(next);
    return paired == replay.count;
}

static tl_pairing pair_as_many(const tl_graph *graph, tl_replay replay, tl_buffer *mismatch) {
    for (uint32_t i = 0; i < replay.count; i++) {
        const tl_dispatch *dispatch = &graph->dispatches.items[i];
        if (dispatch->names_kernel && !tl_text_equal(dispatch->key, replay.items[i].name))
            return pair_by_name(graph, replay) ? TL_PAIRED : fail_at(graph, replay, i, i, mismatch);
        replay.items[i].dispatch = i;
    }
    return has_unnamed_kernels(graph) ? TL_PAIRED_UNCHECKED : TL_PAIRED;
}

static tl_pairing pair_in_turn(const tl_graph *graph, tl_replay replay, tl_buffer *mismatch) {
    uint32_t next = 0;
    for (size_t i = 0; i < replay.count; i++) {
        uint32_t expected = next;
        while (next < graph->dispatches.count &&
               !fits(&graph->dispatches.items[next], replay.items[i].name))
            next++;
        if (next == graph->dispatches.count)
            return fail_at(graph, replay, i, expected, mismatch);
        replay.items[i].dispatch = next++;
    }
    return TL_PAIRED;
}

/* The events of each stream, as lists. */
typedef struct {
    tl_indices heads; /* in order of first appearance; TL_NONE once a list is used up */
    uint32_t *next;
} queues;

static queues queue_by_stream(tl_replay replay) {
    queues made = {.next = TL_NEW(uint32_t, replay.count)};
    tl_map tails = {0};
    for (uint32_t i = 0; i < replay.count; i++) {
        uint32_t tail = tl_map_set(&tails, (uint64_t)replay.items[i].stream, i);
        made.next[i] = TL_NONE;
        if (tail == TL_NONE)
            TL_PUSH(made.heads, i);
        else
            made.next[tail] = i;
    }
    tl_map_free(&tails);
    return made;
}

/* How many events of a queue fit the dispatches from `first` on, up to `most`. */
static size_t fitting_run(const tl_graph *graph, size_t first, tl_replay replay,
                          const queues *streams, uint32_t event, size_t most) {
    size_t length = 0;
    for (; length < most && event != TL_NONE && first + length < graph->dispatches.count &&
           fits(&graph->dispatches.items[first + length], replay.items[event].name);
         event = streams->next[event])
        length++;
    return length;
}

/* The head of the queue that a dispatch takes from; or NULL. Only rivals need looking ahead. */
static uint32_t *choose_queue(const tl_graph *graph, size_t dispatch, tl_replay replay,
                              const queues *streams) {
    uint32_t *best = NULL;
    size_t longest = 0;
    TL_EACH(head, streams->heads) {
        if (!fitting_run(graph, dispatch, replay, streams, *head, 1))
            continue;
        if (best && !longest)
            longest = fitting_run(graph, dispatch, replay, streams, *best, FURTHEST_LOOKAHEAD);
        size_t length =
            best ? fitting_run(graph, dispatch, replay, streams, *head, FURTHEST_LOOKAHEAD) : 0;
        if (!best || length > longest) {
            best = head;
            longest = length;
        }
    }
    return best;
}

static tl_pairing pair_streams(const tl_graph *graph, tl_replay replay, const queues *streams,
                               tl_buffer *mismatch) {
    if (has_unnamed_kernels(graph))
        return TL_PAIRING_HOPELESS;
    if (streams->heads.count > MOST_STREAMS) {
        tl_put_format(mismatch, "it runs on more streams than the limit of %d", MOST_STREAMS);
        return TL_PAIRING_FAILED;
    }
    uint32_t passed_over = TL_NONE;
    for (uint32_t dispatch = 0; dispatch < graph->dispatches.count; dispatch++) {
        uint32_t *head = choose_queue(graph, dispatch, replay, streams);
        if (!head) {
            passed_over = TL_MIN(passed_over, dispatch);
            continue;
        }
        replay.items[*head].dispatch = dispatch;
        *head = streams->next[*head];
    }
    uint32_t left = TL_NONE;
    TL_EACH(head, streams->heads)
        left = TL_MIN(left, *head);
    return left == TL_NONE ? TL_PAIRED : fail_at(graph, replay, left, passed_over, mismatch);
}

tl_pairing tl_pair_replay(const tl_graph *graph, tl_replay replay, tl_buffer *mismatch) {
    queues streams = queue_by_stream(replay);
    tl_pairing result = streams.heads.count > 1 ? pair_streams(graph, replay, &streams, mismatch)
                        : replay.count == graph->dispatches.count
                            ? pair_as_many(graph, replay, mismatch)
                            : pair_in_turn(graph, replay, mismatch);
    TL_RELEASE(streams.heads);
    tl_free(streams.next);
    return result;
}
