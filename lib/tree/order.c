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

/* The GPU events by uid, which is mostly the order of their records. */
static tl_indices list_gpu_events(const tl_forest *forest, uint32_t *scratch) {
    tl_indices gpu = {0};
    TL_RESERVE(gpu, forest->gpu_by_time.count);
    TL_EACH(event, forest->gpu_by_time)
        scratch[*event] = true;
    for (uint32_t record = 0; record < forest->records.count; record++)
        if (scratch[record])
            TL_PUSH(gpu, record);
    tl_sort_by_keys(gpu.items, gpu.count, tl_record_uid_keys, forest);
    return gpu;
}

static void reverse(tl_indices *list) {
    for (size_t low = 0, high = list->count; low + 1 < high; low++, high--) {
        uint32_t held = list->items[low];
        list->items[low] = list->items[high - 1];
        list->items[high - 1] = held;
    }
}

/* Roots run marks, trees, unlinked GPU events. Under a node its own GPU events come first, by uid.
 * All else goes by time. The lists are built from their ends. */
static void list_children(tl_forest *forest, family *lists) {
    const uint32_t *by_time = forest->by_time.items;
    tl_indices gpu = list_gpu_events(forest, lists->next);
    tl_indices *marks = &forest->marks;
    marks->count = 0;
    for (size_t i = gpu.count; i-- > 0;)
        if (tl_record_at(forest, gpu.items[i])->parent >= TL_ROOT)
            prepend(lists, gpu.items[i]);
    for (size_t i = forest->by_time.count; i-- > 0;) {
        tl_fetch_record(forest, by_time[i - TL_MIN(i, TL_FETCH_AHEAD)]);
        if (tl_kind_is_host(tl_record_at(forest, by_time[i])->kind))
            prepend(lists, by_time[i]);
        else
            TL_PUSH(*marks, by_time[i]);
    }
    TL_EACH(mark, *marks)
        prepend(lists, *mark);
    reverse(marks);
    for (size_t i = gpu.count; i-- > 0;)
        if (tl_record_at(forest, gpu.items[i])->parent < TL_ROOT)
            prepend(lists, gpu.items[i]);
    TL_RELEASE(gpu);
}

/* Fills `order`, and returns how many records the roots lead to. A record's `first` becomes the
 * place of its last descendant. */
static size_t walk(tl_forest *forest, family *lists) {
    tl_indices open = {0};
    uint32_t place = 0;
    for (uint32_t record = lists->first[forest->records.count]; record != TL_NONE;) {
        forest->order[place++] = record;
        TL_PUSH(open, record);
        for (record = lists->first[record]; record == TL_NONE && open.count;) {
            uint32_t closed = open.items[--open.count];
            lists->first[closed] = place - 1;
            record = lists->next[closed];
        }
    }
    TL_RELEASE(open);
    return place;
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
    tl_free(recomputes);
}

bool tl_forest_order(tl_forest *forest) {
    tl_forest_list_records(forest);
    tl_forest_sort_by_time(forest, forest->by_time);
    tl_forest_sort_by_time(forest, forest->gpu_by_time);
    return tl_forest_order_sorted(forest);
}

bool tl_forest_order_sorted(tl_forest *forest) {
    size_t count = forest->records.count;
    family lists = {forest, TL_NEW(uint32_t, count + 1), TL_NEW(uint32_t, count)};
    memset(lists.first, 0xFF, (count + 1) * sizeof *lists.first);
    list_children(forest, &lists);
    forest->order = tl_resize(forest->order, count, sizeof *forest->order);
    forest->ordered_count = walk(forest, &lists);
    tl_free(forest->last);
    forest->last = lists.next;
    for (size_t place = 0; place < forest->ordered_count; place++)
        forest->last[place] = lists.first[forest->order[place]];
    tl_free(lists.first);
    if (forest->ordered_count < count)
        return false;
    mark_recompute(forest);
    return true;
}
