#include "base/sort.h"
#include "tree/forest.h"

static int by_old_place(const void *spans, uint32_t a, uint32_t b) {
    return TL_COMPARE(((const tl_old_span *)spans)[a].place, ((const tl_old_span *)spans)[b].place);
}

static uint32_t record_with_uid(const tl_forest *forest, const uint32_t *sorted, uint32_t uid) {
    size_t low = 0;
    for (size_t high = forest->records.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (tl_record_at(forest, sorted[middle])->uid < uid)
            low = middle + 1;
        else
            high = middle;
    }
    return low < forest->records.count && tl_record_at(forest, sorted[low])->uid == uid
               ? sorted[low]
               : TL_NONE;
}

/* Where a line's parent was cut from a tree, the nearest ancestor that is left takes its place. */
static void close_up(tl_forest *forest, const bool *orphaned) {
    const tl_old_span *spans = forest->old_spans.items;
    uint32_t *sorted = tl_identity(forest->old_spans.count);
    tl_sort(sorted, forest->old_spans.count, by_old_place, spans);
    TL_VECTOR(tl_old_span) open = {0};
    for (size_t i = 0; i < forest->old_spans.count; i++) {
        tl_old_span span = spans[sorted[i]];
        while (open.count && TL_LAST(open).last < span.place)
            open.count--;
        if (orphaned[span.record])
            tl_record_at(forest, span.record)->parent = open.count ? TL_LAST(open).record : TL_ROOT;
        TL_PUSH(open, span);
    }
    TL_RELEASE(open);
    tl_free(sorted);
}

static void resolve_parents(tl_forest *forest, const uint32_t *sorted) {
    bool *orphaned = NULL;
    TL_EACH(record, forest->records) {
        if (record->parent >= TL_ROOT)
            continue;
        record->parent = record_with_uid(forest, sorted, record->parent);
        if (record->parent != TL_NONE &&
            tl_kind_is_host(tl_record_at(forest, record->parent)->kind))
            continue;
        record->parent = TL_NONE;
        orphaned = orphaned ? orphaned : TL_NEW(bool, forest->records.count);
        orphaned[record - forest->records.items] = true;
    }
    if (orphaned)
        close_up(forest, orphaned);
    tl_free(orphaned);
}

/* Whether there is nothing to look up by uid: no parent is given, and no uid repeats. It declines
 * uids that are too sparse for a bit each. */
static bool has_only_new_uids(const tl_forest *forest) {
    enum { WORD_BITS = 64 };
    size_t words = forest->next_uid / WORD_BITS + 1;
    if (words > forest->records.count)
        return false;
    uint64_t *seen = TL_NEW(uint64_t, words);
    bool are_new = true;
    TL_EACH(record, forest->records) {
        uint64_t bit = (uint64_t)1 << record->uid % WORD_BITS;
        are_new &= record->parent >= TL_ROOT && !(seen[record->uid / WORD_BITS] & bit);
        seen[record->uid / WORD_BITS] |= bit;
    }
    tl_free(seen);
    return are_new;
}

static uint32_t resolve_uids(tl_forest *forest) {
    uint32_t *sorted = tl_identity(forest->records.count);
    tl_sort_by_keys(sorted, forest->records.count, tl_record_uid_keys, forest);
    uint32_t repeated = TL_NONE;
    for (size_t i = 1; i < forest->records.count; i++)
        if (tl_record_at(forest, sorted[i - 1])->uid == tl_record_at(forest, sorted[i])->uid)
            repeated = TL_MIN(repeated, sorted[i]);
    resolve_parents(forest, sorted);
    tl_free(sorted);
    return repeated;
}

uint32_t tl_forest_settle(tl_forest *forest) {
    if (!forest->is_unsettled) {
        TL_RELEASE(forest->old_spans);
        return TL_NONE;
    }
    TL_EACH(record, forest->records)
        if (record->uid == TL_NONE)
            record->uid = forest->next_uid < TL_ROOT ? forest->next_uid++ : TL_ROOT - 1;
    uint32_t repeated = has_only_new_uids(forest) ? TL_NONE : resolve_uids(forest);
    TL_RELEASE(forest->old_spans);
    return repeated;
}
