#include "tree/linker.h"

#include "tree/launches.h"

void tl_linker_free(tl_linker *linker) {
    TL_EACH(forest, linker->forests)
        tl_forest_free(forest);
    TL_RELEASE(linker->forests);
    TL_RELEASE(linker->anchors);
    tl_map_free(&linker->forest_of_rank);
    tl_facts_free(&linker->facts);
    tl_store_free(&linker->store);
}

static uint32_t forest_of(tl_linker *linker, uint32_t rank) {
    uint32_t place = tl_map_get(&linker->forest_of_rank, rank);
    if (place == TL_NONE) {
        place = (uint32_t)linker->forests.count;
        tl_map_set(&linker->forest_of_rank, rank, place);
        TL_PUSH(linker->forests, (tl_forest){&linker->store, rank, linker->step_marker != NULL});
    }
    return place;
}

static bool add_event(tl_linker *linker, const tl_line *line, tl_error *error) {
    bool same = linker->forests.count && TL_LAST(linker->forests).rank == line->rank;
    uint32_t place = same ? (uint32_t)linker->forests.count - 1 : forest_of(linker, line->rank);
    tl_forest *forest = &linker->forests.items[place];
    uint32_t record = (uint32_t)forest->records.count;
    const tl_line_anchor *last = linker->anchors.count ? &TL_LAST(linker->anchors) : NULL;
    if (line->number && (!last || last->forest != place ||
                         last->line_number + (record - last->record) != line->number))
        TL_PUSH(linker->anchors, (tl_line_anchor){place, record, line->number});
    return tl_forest_add_like(forest, &line->event, line->pattern, error);
}

static bool fail_at(const tl_linker *linker, const tl_forest *forest, uint32_t record,
                    const char *problem, tl_error *error) {
    tl_line line = {.file = linker->file};
    TL_EACH(anchor, linker->anchors)
        if (&linker->forests.items[anchor->forest] == forest && anchor->record <= record)
            line.number = anchor->line_number + (record - anchor->record);
    return tl_line_fail(&line, problem, error);
}

/* The first GPU event, if it and all others lack the tags that could link them; else TL_NONE. */
static uint32_t first_stripped(const tl_forest *forest) {
    uint32_t first = TL_NONE;
    TL_EACH(record, forest->records) {
        if (record->flags & TL_RECORD_HAS_TAGS)
            return TL_NONE;
        if (first == TL_NONE && tl_kind_is_gpu(record->kind) && record->parent == TL_NONE)
            first = (uint32_t)(record - forest->records.items);
    }
    return forest->kind_counts[TL_KIND_API] ? first : TL_NONE;
}

static bool link_forest(tl_linker *linker, tl_forest *forest, tl_error *error) {
    int64_t stated = tl_value_integer(tl_facts_meta(&linker->facts, "next_uid"), 0);
    if (stated > forest->next_uid && stated < TL_ROOT)
        forest->next_uid = (uint32_t)stated;
    uint32_t repeated = tl_forest_settle(forest);
    if (repeated != TL_NONE) {
        tl_buffer problem = {0};
        tl_put_format(&problem,
                      "duplicate uid %u; remove repeated lines (awk '!seen[$0]++'), give an "
                      "inserted line the uid '.', or keep the # lines between two traces",
                      tl_record_at(forest, repeated)->uid);
        fail_at(linker, forest, repeated, tl_buffer_string(&problem), error);
        tl_buffer_free(&problem);
        return false;
    }
    uint32_t stripped = first_stripped(forest);
    if (stripped != TL_NONE)
        return fail_at(linker, forest, stripped,
                       "no line has tags, so GPU events cannot be linked to their launches; keep "
                       "the fields after the ninth",
                       error);
    if (!tl_forest_link(forest, linker->may_use_threads, error))
        return false;
    if (!tl_forest_order_sorted(forest))
        return tl_fail(error,
                       "%s: the parents in field 4 form a loop; set them to '.' to link afresh",
                       linker->file);
    bool needs_launches = !linker->no_steps || forest->by_time.count;
    tl_launch_list launches = needs_launches ? tl_list_launches(forest) : (tl_launch_list){0};
    tl_forest_repair_times(forest, &launches);
    forest->step_source = TL_NO_STEPS;
    if (needs_launches)
        tl_forest_find_steps(forest, &launches, &linker->facts, linker->step_marker, error);
    TL_RELEASE(launches);
    return !error->failed;
}

static int by_rank(const void *a, const void *b) {
    return TL_COMPARE(((const tl_forest *)a)->rank, ((const tl_forest *)b)->rank);
}

static bool end_source(tl_linker *linker, tl_error *error) {
    if (!linker->forests.count)
        forest_of(linker, linker->rank);
    TL_EACH(forest, linker->forests)
        if (!link_forest(linker, forest, error))
            return false;
    qsort(linker->forests.items, linker->forests.count, sizeof(tl_forest), by_rank);
    return linker->take(linker->context, linker, error);
}

static bool take_line(void *context, const tl_line *line, tl_error *error) {
    tl_linker *linker = context;
    switch (line->kind) {
    case TL_LINE_BEGIN:
        tl_linker_free(linker);
        tl_store_open(&linker->store, linker->memory_limit);
        linker->file = line->file;
        linker->rank = line->rank;
        return true;
    case TL_LINE_FACT: tl_facts_add(&linker->facts, line->text); return true;
    case TL_LINE_EVENT: return add_event(linker, line, error);
    case TL_LINE_END: return end_source(linker, error);
    default: return tl_line_fail(line, TL_SHEET_AMONG_EVENTS, error);
    }
}

tl_sink tl_linker_sink(tl_linker *linker) {
    return (tl_sink){take_line, linker};
}
