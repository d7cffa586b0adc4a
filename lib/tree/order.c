#include "base/sort.h"
#include "tree/forest.h"
#include "tree/names.h"

/* Lists of children, each linked through `next`. The list of roots is at first[count]. */
typedef struct {
    const tl_forest *forest;
    uint32_t *first, *next;
} family;

static void prepend(family *lists, uint32_t record) {
    uint32_t parent = tl_record_at(lists->forest, record)->parent;
    uint32_t *first = &lists->first[parent < TL_ROOT ? parent : lists->forest->records.count];
    lists->next[record] = *first;
    *first = record;
}

/* Roots run marks, trees, unlinked GPU events. Under a node its own GPU events come first, by uid.
 * All else goes by time. The lists are built from their ends. */
static void list_children(tl_forest *forest, family *lists) {
    const uint32_t *by_time = forest->by_time.items;
    tl_indices gpu = {0};
    tl_indices marks = {0};
    for (uint32_t record = 0; record < forest->records.count; record++)
        if (tl_kind_is_gpu(tl_record_at(forest, record)->kind))
            TL_PUSH(gpu, record);
    tl_sort(gpu.items, gpu.count, tl_records_by_uid, forest);

    for (size_t i = gpu.count; i-- > 0;)
        if (tl_record_at(forest, gpu.items[i])->parent >= TL_ROOT)
            prepend(lists, gpu.items[i]);
    for (size_t i = forest->records.count; i-- > 0;) {
        tl_kind kind = tl_record_at(forest, by_time[i])->kind;
        if (tl_kind_is_host(kind))
            prepend(lists, by_time[i]);
        else if (!tl_kind_is_gpu(kind))
            TL_PUSH(marks, by_time[i]);
    }
    TL_EACH(mark, marks)
        prepend(lists, *mark);
    for (size_t i = gpu.count; i-- > 0;)
        if (tl_record_at(forest, gpu.items[i])->parent < TL_ROOT)
            prepend(lists, gpu.items[i]);
    TL_RELEASE(gpu);
    TL_RELEASE(marks);
}

/* Fills `order`, and returns how many records the roots lead to. */
static size_t walk(tl_forest *forest, const family *lists) {
    size_t place = 0;
    for (uint32_t record = lists->first[forest->records.count]; record < TL_ROOT;) {
        forest->order[place++] = record;
        if (lists->first[record] != TL_NONE) {
            record = lists->first[record];
            continue;
        }
        while (record < TL_ROOT && lists->next[record] == TL_NONE)
            record = tl_record_at(forest, record)->parent;
        if (record < TL_ROOT)
            record = lists->next[record];
    }
    return place;
}

static void find_last_descendants(tl_forest *forest) {
    tl_indices open = {0};
    size_t count = forest->records.count;
    for (uint32_t place = 0; place <= count; place++) {
        uint32_t parent = place < count ? tl_record_in_order(forest, place)->parent : TL_ROOT;
        while (open.count && forest->order[TL_LAST(open)] != parent)
            forest->last[open.items[--open.count]] = place - 1;
        TL_PUSH(open, place);
    }
    TL_RELEASE(open);
}

static void mark_recompute(tl_forest *forest) {
    size_t name_count = tl_strings_count(&forest->names);
    bool *recomputes = TL_NEW(bool, name_count);
    bool any = false;
    for (tl_id name = 0; name < name_count; name++)
        any |= recomputes[name] = tl_is_recompute_frame(tl_string(&forest->names, name));
    size_t marked_end = 0;
    for (uint32_t place = 0; any && place < forest->records.count; place++) {
        tl_tree_record *record = tl_record_in_order(forest, place);
        if (record->kind == TL_KIND_FRAME && recomputes[record->name])
            marked_end = TL_MAX(marked_end, (size_t)forest->last[place] + 1);
        if (place < marked_end)
            record->flags |= TL_RECORD_RECOMPUTE;
    }
    free(recomputes);
}

bool tl_forest_order(tl_forest *forest) {
    tl_forest_by_time(forest);
    return tl_forest_order_sorted(forest);
}

bool tl_forest_order_sorted(tl_forest *forest) {
    size_t count = forest->records.count;
    family lists = {forest, TL_NEW(uint32_t, count + 1), TL_NEW(uint32_t, count)};
    memset(lists.first, 0xFF, (count + 1) * sizeof *lists.first);
    list_children(forest, &lists);
    forest->order = tl_resize(forest->order, count, sizeof *forest->order);
    bool whole = walk(forest, &lists) == count;
    free(lists.first);
    free(forest->last);
    forest->last = lists.next;
    if (whole) {
        find_last_descendants(forest);
        mark_recompute(forest);
    }
    return whole;
}
