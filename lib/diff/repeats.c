#include "diff/repeats.h"

#include "base/map.h"
#include "base/sort.h"

/* Nodes with more candidates than this between them are paired in order, without scores. */
enum { MOST_CANDIDATES = 1 << 20, MOST_CANDIDATES_A_NODE = 16 };

/* A node of either list. Those of the first list come first, and each list keeps its order. */
typedef struct {
    tl_id path[1 + TL_LEVEL_COUNT]; /* its key, then its levels */
    uint32_t edit_partner, partner; /* items, or TL_NONE */
    uint32_t class_number;          /* among the classes of the group being paired */
    bool anew;
} item;

/* Free items of the second list that are alike down to one level. They lie in `seconds`. */
typedef struct {
    tl_id level;
    uint32_t next, end;
} item_class;

/* An item of the first list with a class of the second. */
typedef struct {
    uint32_t shared, first, class_number;
    bool from_edit;
} candidate;

typedef struct {
    const tl_levels *levels;
    item *items;
    uint32_t first_count, count;
    size_t depth; /* the items of a group have this much of their paths in common */
    tl_indices seconds;
    TL_VECTOR(item_class) classes;
    TL_VECTOR(candidate) candidates;
    tl_indices ranking;
} pairing;

static void join(pairing *work, uint32_t first, uint32_t second) {
    work->items[first].partner = second;
    work->items[second].partner = first;
}

static int compare_paths(const item *a, const item *b, size_t from, size_t to) {
    for (size_t i = from; i < to; i++)
        if (a->path[i] != b->path[i])
            return TL_COMPARE(a->path[i], b->path[i]);
    return 0;
}

static int by_group(const void *context, uint32_t a, uint32_t b) {
    const pairing *work = context;
    int order = compare_paths(&work->items[a], &work->items[b], 0, work->depth);
    return order ? order : TL_COMPARE(a, b);
}

static int by_next_level(const void *context, uint32_t a, uint32_t b) {
    const pairing *work = context;
    return compare_paths(&work->items[a], &work->items[b], work->depth, work->depth + 1);
}

static int by_merit(const void *context, uint32_t a, uint32_t b) {
    const candidate *x = (const candidate *)context + a;
    const candidate *y = (const candidate *)context + b;
    return x->shared != y->shared         ? TL_COMPARE(y->shared, x->shared)
           : x->from_edit != y->from_edit ? TL_COMPARE(y->from_edit, x->from_edit)
                                          : TL_COMPARE(x->first, y->first);
}

static void make_classes(pairing *work, tl_span seconds, bool by_level) {
    work->seconds.count = work->classes.count = 0;
    TL_EACH(second, seconds)
        TL_PUSH(work->seconds, *second);
    if (by_level)
        tl_sort(work->seconds.items, seconds.count, by_next_level, work);
    for (uint32_t at = 0; at < seconds.count; at++) {
        item *member = &work->items[work->seconds.items[at]];
        tl_id level = by_level ? member->path[work->depth] : TL_NONE;
        if (!at || TL_LAST(work->classes).level != level)
            TL_PUSH(work->classes, (item_class){level, at, at});
        TL_LAST(work->classes).end++;
        member->class_number = (uint32_t)work->classes.count - 1;
    }
}

static bool is_open_edit_pair(const pairing *work, const item *first) {
    if (first->edit_partner == TL_NONE)
        return false;
    const item *second = &work->items[first->edit_partner];
    return second->partner == TL_NONE && compare_paths(first, second, 0, work->depth) == 0;
}

static void list_candidates(pairing *work, tl_span firsts) {
    work->candidates.count = work->ranking.count = 0;
    TL_EACH(first, firsts) {
        const item *member = &work->items[*first];
        uint32_t edit_class = is_open_edit_pair(work, member)
                                  ? work->items[member->edit_partner].class_number
                                  : TL_NONE;
        for (uint32_t number = 0; number < work->classes.count; number++) {
            tl_id level = work->classes.items[number].level;
            uint32_t shared =
                level == TL_NONE ? 0
                                 : tl_levels_shared(work->levels, member->path[work->depth], level);
            TL_PUSH(work->candidates, (candidate){shared, *first, number, false});
            if (number == edit_class)
                TL_PUSH(work->candidates, (candidate){shared, *first, number, true});
        }
    }
    for (uint32_t i = 0; i < work->candidates.count; i++)
        TL_PUSH(work->ranking, i);
    tl_sort(work->ranking.items, work->ranking.count, by_merit, work->candidates.items);
}

/* The earliest free item that a candidate stands for, or TL_NONE. */
static uint32_t free_second(pairing *work, const candidate *choice) {
    if (choice->from_edit) {
        uint32_t second = work->items[choice->first].edit_partner;
        return work->items[second].partner == TL_NONE ? second : TL_NONE;
    }
    item_class *members = &work->classes.items[choice->class_number];
    for (; members->next < members->end; members->next++)
        if (work->items[work->seconds.items[members->next]].partner == TL_NONE)
            return work->seconds.items[members->next];
    return TL_NONE;
}

static void pair_group(pairing *work, tl_span firsts, tl_span seconds) {
    make_classes(work, seconds, work->depth <= TL_LEVEL_COUNT);
    if (firsts.count * work->classes.count >
        MOST_CANDIDATES + MOST_CANDIDATES_A_NODE * (firsts.count + seconds.count))
        make_classes(work, seconds, false);
    list_candidates(work, firsts);
    const uint32_t *ranking = work->ranking.items;
    uint32_t best = TL_NONE;
    for (size_t at = 0; at < work->ranking.count; at++) {
        const candidate *choice = &work->candidates.items[ranking[at]];
        uint32_t second = free_second(work, choice);
        best = TL_MIN(best, second);
        if (at + 1 < work->ranking.count &&
            by_merit(work->candidates.items, ranking[at], ranking[at + 1]) == 0)
            continue;
        if (best != TL_NONE && work->items[choice->first].partner == TL_NONE)
            join(work, choice->first, best);
        best = TL_NONE;
    }
}

/* Pairs within each group of free items, and leaves in `free_items` those that stay free. */
static void pair_groups(pairing *work, tl_indices *free_items) {
    uint32_t *order = free_items->items;
    tl_sort(order, free_items->count, by_group, work);
    for (size_t start = 0, end; start < free_items->count; start = end) {
        const item *leader = &work->items[order[start]];
        size_t firsts = 0;
        for (end = start; end < free_items->count &&
                          compare_paths(leader, &work->items[order[end]], 0, work->depth) == 0;
             end++)
            firsts += order[end] < work->first_count;
        if (firsts && start + firsts < end)
            pair_group(work, (tl_span){order + start, firsts},
                       (tl_span){order + start + firsts, end - start - firsts});
    }
    size_t kept = 0;
    TL_EACH(each, *free_items)
        if (work->items[*each].partner == TL_NONE)
            order[kept++] = *each;
    free_items->count = kept;
}

/* The items whose key is in some pair, in both lists, and in one of them more than once. */
static tl_indices find_repeated(pairing *work) {
    enum { IN_FIRST = 1, IN_SECOND = 2, PAIRED = 4, REPEATED = 8, ALL = 15 };
    tl_map traits_of_key = {0};
    for (uint32_t i = 0; i < work->count; i++) {
        uint32_t traits = tl_map_get(&traits_of_key, work->items[i].path[0]);
        uint32_t list = i < work->first_count ? IN_FIRST : IN_SECOND;
        traits = traits == TL_NONE ? 0 : traits;
        traits |= list | (traits & list ? REPEATED : 0) |
                  (work->items[i].edit_partner != TL_NONE ? PAIRED : 0);
        tl_map_set(&traits_of_key, work->items[i].path[0], traits);
    }
    tl_indices repeated = {0};
    for (uint32_t i = 0; i < work->count; i++) {
        work->items[i].anew = tl_map_get(&traits_of_key, work->items[i].path[0]) == ALL;
        if (work->items[i].anew)
            TL_PUSH(repeated, i);
    }
    tl_map_free(&traits_of_key);
    return repeated;
}

/* Leaves the pairs of the edit distance as they are unless a new one was found. */
static void store_pairs(const pairing *work, uint32_t *partners) {
    bool has_news = false;
    for (uint32_t i = 0; i < work->first_count; i++)
        has_news |= work->items[i].partner != TL_NONE &&
                    work->items[i].partner != work->items[i].edit_partner;
    for (uint32_t i = 0; i < work->first_count && has_news; i++) {
        const item *first = &work->items[i];
        if (first->anew || (partners[i] != TL_NONE && work->items[first->edit_partner].anew))
            partners[i] = first->partner == TL_NONE ? TL_NONE : first->partner - work->first_count;
    }
}

void tl_pair_repeats(tl_levels *levels, const tl_outline outlines[TL_SIDES],
                     const tl_span lists[TL_SIDES], uint32_t *partners) {
    pairing work = {.levels = levels, .first_count = (uint32_t)lists[0].count};
    work.items = TL_NEW(item, lists[0].count + lists[1].count);
    for (size_t side = 0; side < TL_SIDES; side++)
        TL_EACH(node, lists[side])
            work.items[work.count++] = (item){{tl_key(&outlines[side], *node)}, TL_NONE, TL_NONE};
    for (uint32_t i = 0; i < work.first_count; i++) {
        if (partners[i] != TL_NONE) {
            work.items[i].edit_partner = work.first_count + partners[i];
            work.items[work.first_count + partners[i]].edit_partner = i;
        }
    }
    tl_indices free_items = find_repeated(&work);
    TL_EACH(each, free_items) {
        size_t side = *each >= work.first_count;
        tl_levels_of(levels, &outlines[side], lists[side].items[*each - side * work.first_count],
                     work.items[*each].path + 1);
    }
    for (work.depth = 1 + TL_LEVEL_COUNT; work.depth > 0; work.depth--)
        pair_groups(&work, &free_items);
    store_pairs(&work, partners);
    TL_RELEASE(free_items);
    TL_RELEASE(work.seconds);
    TL_RELEASE(work.classes);
    TL_RELEASE(work.candidates);
    TL_RELEASE(work.ranking);
    tl_free(work.items);
}
