#include "diff/levels.h"

#include "base/sort.h"

void tl_levels_free(tl_levels *levels) {
    tl_strings_free(&levels->multisets);
    TL_RELEASE(levels->keys);
    TL_RELEASE(levels->ends);
    TL_RELEASE(levels->nodes);
    TL_RELEASE(levels->next_nodes);
}

static int by_key(const void *unused, uint32_t a, uint32_t b) {
    (void)unused;
    return TL_COMPARE(a, b);
}

static tl_id multiset_of_nodes(tl_levels *levels, const tl_outline *outline) {
    size_t count = levels->nodes.count;
    TL_RESERVE(levels->keys, levels->keys.count + count + 1);
    uint32_t *keys = levels->keys.items + levels->keys.count;
    for (size_t i = 0; i < count; i++)
        keys[i] = tl_key(outline, levels->nodes.items[i]);
    tl_sort(keys, count, by_key, NULL);
    tl_id id = tl_intern(&levels->multisets, (tl_text){(const char *)keys, count * sizeof *keys});
    if (id == levels->ends.count) {
        levels->keys.count += count;
        TL_PUSH(levels->ends, (uint32_t)levels->keys.count);
    }
    return id;
}

void tl_levels_of(tl_levels *levels, const tl_outline *outline, uint32_t node,
                  tl_id ids[TL_LEVEL_COUNT]) {
    levels->nodes.count = 0;
    TL_PUSH(levels->nodes, node);
    for (size_t depth = 0; depth < TL_LEVEL_COUNT; depth++) {
        tl_indices below = levels->next_nodes;
        below.count = 0;
        TL_EACH(parent, levels->nodes) {
            tl_span children = tl_children(outline, *parent);
            TL_EACH(child, children)
                TL_PUSH(below, *child);
        }
        levels->next_nodes = levels->nodes;
        levels->nodes = below;
        ids[depth] = multiset_of_nodes(levels, outline);
    }
}

static tl_span keys_of(const tl_levels *levels, tl_id id) {
    uint32_t start = id ? levels->ends.items[id - 1] : 0;
    return (tl_span){levels->keys.items + start, levels->ends.items[id] - start};
}

/* The first place from `low` on whose key is not below `key`. */
static size_t seek(tl_span keys, size_t low, uint32_t key) {
    for (size_t high = keys.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (keys.items[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t tl_levels_shared(const tl_levels *levels, tl_id a, tl_id b) {
    bool a_is_smaller = keys_of(levels, a).count < keys_of(levels, b).count;
    tl_span smaller = keys_of(levels, a_is_smaller ? a : b);
    tl_span larger = keys_of(levels, a_is_smaller ? b : a);
    uint32_t shared = 0;
    size_t at = 0;
    TL_EACH(key, smaller) {
        at = seek(larger, at, *key);
        if (at < larger.count && larger.items[at] == *key) {
            shared++;
            at++;
        }
    }
    return shared;
}
