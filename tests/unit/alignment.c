/* The fast parts of the alignment, against their definitions worked out the slow way. */
#include "check.h"
#include "diff/edit.h"
#include "diff/repeats.h"

enum { LONGEST = 200, NAME_COUNT = 3, MOST_ROOTS = 12 };

static void pair_by_full_table(tl_span a, tl_span b, uint32_t *partners) {
    static size_t table[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a.count; i++)
        for (size_t j = 0; j <= b.count; j++)
            table[i][j] = !i || !j
                              ? i + j
                              : TL_MIN(TL_MIN(table[i - 1][j], table[i][j - 1]) + 1,
                                       table[i - 1][j - 1] + (a.items[i - 1] != b.items[j - 1]));
    for (size_t i = 0; i < a.count; i++)
        partners[i] = TL_NONE;
    for (size_t i = a.count, j = b.count; i && j;) {
        if (a.items[i - 1] == b.items[j - 1])
            partners[--i] = (uint32_t)--j;
        else if (table[i][j] == table[i - 1][j] + 1)
            i--;
        else
            j--;
    }
}

static void test_edit_distance(uint64_t *seed) {
    tl_edit_table table = {.most_cells = TL_EDIT_MOST_CELLS};
    for (int round = 0; round < 500; round++) {
        uint32_t keys[TL_SIDES][LONGEST];
        uint32_t got[LONGEST];
        uint32_t wanted[LONGEST];
        uint64_t key_count = 2 + next_random(seed) % 30;
        for (size_t i = 0; i < TL_SIDES * LONGEST; i++)
            keys[i % TL_SIDES][i / TL_SIDES] = (uint32_t)(next_random(seed) % key_count);
        tl_span a = {keys[0], next_random(seed) % (LONGEST + 1)};
        tl_span b = {keys[1], next_random(seed) % (LONGEST + 1)};
        tl_edit_pairs(&table, a, b, got);
        pair_by_full_table(a, b, wanted);
        CHECK(memcmp(got, wanted, a.count * sizeof *got) == 0);
    }
    tl_edit_table_free(&table);
}

static void test_windows_find_what_was_inserted(void) {
    enum { COUNT = 5000, GAP = 7 };
    uint32_t all[COUNT];
    uint32_t most[COUNT];
    uint32_t partners[COUNT];
    size_t kept = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        all[i] = i;
        if (i % GAP)
            most[kept++] = i;
    }
    tl_edit_table table = {.most_cells = 128 * 128};
    tl_edit_pairs(&table, (tl_span){all, COUNT}, (tl_span){most, kept}, partners);
    for (uint32_t i = 0; i < COUNT; i++)
        CHECK(i % GAP ? partners[i] != TL_NONE && most[partners[i]] == i : partners[i] == TL_NONE);
    CHECK(table.rises.capacity < 1024);
    tl_edit_table_free(&table);
}

/* A forest in which every leaf is a kernel, so that every node is live. */
static void grow_forest(tl_trace *trace, uint64_t *seed) {
    static const char *const names[NAME_COUNT] = {"a", "b", "c"};
    uint32_t open = TL_NONE;
    size_t depth = 0;
    for (size_t roots = 1 + next_random(seed) % MOST_ROOTS; roots || depth;) {
        uint32_t node = (uint32_t)trace->nodes.count;
        if (depth && node > open + 1 && next_random(seed) % 3) {
            trace->nodes.items[open].end = node;
            open = trace->nodes.items[open].parent;
            depth--;
            continue;
        }
        bool is_leaf = depth && (depth > TL_LEVEL_COUNT || next_random(seed) % 3 == 0);
        const char *name = names[next_random(seed) % (depth ? 2 : NAME_COUNT)];
        TL_PUSH(trace->nodes, (tl_node){.start_ns = node,
                                        .parent = open,
                                        .end = node + 1,
                                        .first_gpu = (uint32_t)trace->gpu.count,
                                        .name = tl_intern(&trace->strings, tl_text_of(name)),
                                        .kind = is_leaf ? TL_KIND_KERNEL : TL_KIND_OP});
        roots -= !depth;
        if (is_leaf) {
            TL_PUSH(trace->gpu, node);
        } else {
            open = node;
            depth++;
        }
    }
}

typedef struct {
    uint32_t counts[TL_LEVEL_COUNT][NAME_COUNT];
} census;

static census take_census(const tl_outline *outline, uint32_t root) {
    census below = {0};
    for (uint32_t node = root + 1; node < tl_node_at(outline->trace, root)->end; node++) {
        size_t depth = 0;
        for (uint32_t at = node; at != root; at = tl_node_at(outline->trace, at)->parent)
            depth++;
        if (depth <= TL_LEVEL_COUNT)
            below.counts[depth - 1][tl_key(outline, node)]++;
    }
    return below;
}

/* Equal leading levels, then the intersection, then being a pair of the edit distance. */
static int merit_of(census a, census b, bool from_edit) {
    int level = 0;
    int shared = 0;
    while (level < TL_LEVEL_COUNT && !memcmp(a.counts[level], b.counts[level], sizeof *a.counts))
        level++;
    for (size_t key = 0; key < NAME_COUNT && level < TL_LEVEL_COUNT; key++)
        shared += (int)TL_MIN(a.counts[level][key], b.counts[level][key]);
    return (level * 100000 + shared) * 2 + from_edit;
}

static void pair_key_greedily(const tl_outline *outlines, const tl_span *keys, uint32_t key,
                              const uint32_t *edit, uint32_t *partners) {
    bool taken[MOST_ROOTS] = {0};
    for (int best = 0; best >= 0;) {
        uint32_t pair[TL_SIDES] = {0};
        best = -1;
        for (uint32_t i = 0; i < keys[0].count; i++) {
            for (uint32_t j = 0; j < keys[1].count; j++) {
                if (keys[0].items[i] != key || keys[1].items[j] != key || partners[i] != TL_NONE ||
                    taken[j])
                    continue;
                int merit =
                    merit_of(take_census(&outlines[0], outlines[0].roots.items[i]),
                             take_census(&outlines[1], outlines[1].roots.items[j]), edit[i] == j);
                if (merit > best) {
                    best = merit;
                    pair[0] = i;
                    pair[1] = j;
                }
            }
        }
        if (best >= 0) {
            partners[pair[0]] = pair[1];
            taken[pair[1]] = true;
        }
    }
}

static void test_repeated_names(uint64_t *seed) {
    tl_trace traces[TL_SIDES] = {0};
    tl_outline outlines[TL_SIDES];
    tl_strings all_keys = {0};
    uint32_t root_keys[TL_SIDES][MOST_ROOTS];
    tl_span lists[TL_SIDES];
    tl_span keys[TL_SIDES];
    for (size_t side = 0; side < TL_SIDES; side++) {
        grow_forest(&traces[side], seed);
        tl_outline_build(&outlines[side], &traces[side], &all_keys);
        lists[side] = (tl_span){outlines[side].roots.items, outlines[side].roots.count};
        keys[side] = (tl_span){root_keys[side], lists[side].count};
        for (size_t i = 0; i < lists[side].count; i++)
            root_keys[side][i] = tl_key(&outlines[side], lists[side].items[i]);
    }
    uint32_t got[MOST_ROOTS];
    uint32_t wanted[MOST_ROOTS];
    pair_by_full_table(keys[0], keys[1], got);
    memset(wanted, 0xFF, sizeof wanted);
    bool in_some_pair[NAME_COUNT] = {0};
    for (size_t i = 0; i < keys[0].count; i++)
        in_some_pair[keys[0].items[i]] |= got[i] != TL_NONE;
    for (uint32_t key = 0; key < NAME_COUNT; key++)
        if (in_some_pair[key])
            pair_key_greedily(outlines, keys, key, got, wanted);
    tl_levels levels = {0};
    tl_pair_repeats(&levels, outlines, lists, got);
    CHECK(memcmp(got, wanted, keys[0].count * sizeof *got) == 0);
    tl_levels_free(&levels);
    tl_strings_free(&all_keys);
    for (size_t side = 0; side < TL_SIDES; side++) {
        tl_outline_free(&outlines[side]);
        tl_trace_free(&traces[side]);
    }
}

int main(void) {
    uint64_t seed = 7;
    test_edit_distance(&seed);
    test_windows_find_what_was_inserted();
    for (int round = 0; round < 3000; round++)
        test_repeated_names(&seed);
    return check_status();
}
