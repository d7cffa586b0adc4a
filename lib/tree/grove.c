#include "tree/grove.h"

void tl_grove_free(tl_grove *grove) {
    TL_EACH(forest, grove->forests)
        tl_forest_free(forest);
    TL_RELEASE(grove->forests);
    TL_RELEASE(grove->anchors);
    tl_map_free(&grove->forest_of_rank);
    tl_facts_free(&grove->facts);
    tl_store_free(&grove->store);
    tl_spool_free(&grove->spool);
}

static uint32_t forest_of(tl_grove *grove, uint32_t rank) {
    uint32_t place = tl_map_get(&grove->forest_of_rank, rank);
    if (place == TL_NONE) {
        place = (uint32_t)grove->forests.count;
        tl_map_set(&grove->forest_of_rank, rank, place);
        TL_PUSH(grove->forests, (tl_forest){&grove->store, rank});
    }
    return place;
}

static bool add_event(tl_grove *grove, const tl_line *line, uint64_t line_number, tl_error *error) {
    uint32_t place = forest_of(grove, line->event.rank);
    tl_forest *forest = &grove->forests.items[place];
    uint32_t record = (uint32_t)forest->records.count;
    const tl_line_anchor *last = grove->anchors.count ? &TL_LAST(grove->anchors) : NULL;
    if (!last || last->forest != place ||
        last->line_number + (record - last->record) != line_number)
        TL_PUSH(grove->anchors, (tl_line_anchor){place, record, line_number});
    return tl_forest_add(forest, &line->event, line->text, error);
}

static unsigned long long line_of(const tl_grove *grove, const tl_forest *forest, uint32_t record) {
    uint64_t line_number = 0;
    TL_EACH(anchor, grove->anchors)
        if (&grove->forests.items[anchor->forest] == forest && anchor->record <= record)
            line_number = anchor->line_number + (record - anchor->record);
    return line_number;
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

static bool link_forest(tl_grove *grove, tl_forest *forest, const char *name, tl_error *error) {
    int64_t stated = tl_value_integer(tl_facts_meta(&grove->facts, "next_uid"), 0);
    if (stated > forest->next_uid && stated < TL_ROOT)
        forest->next_uid = (uint32_t)stated;
    uint32_t repeated = tl_forest_settle(forest);
    if (repeated != TL_NONE)
        return tl_fail(error,
                       "%s:%llu: duplicate uid %u; remove repeated lines (awk '!seen[$0]++'), "
                       "give an inserted line the uid '.', or keep the # lines between two traces",
                       name, line_of(grove, forest, repeated), tl_record_at(forest, repeated)->uid);
    uint32_t stripped = first_stripped(forest);
    if (stripped != TL_NONE)
        return tl_fail(error,
                       "%s:%llu: no line has tags, so GPU events cannot be linked to their "
                       "launches; keep the fields after the ninth",
                       name, line_of(grove, forest, stripped));
    tl_forest_nest(forest);
    if (!tl_forest_link_launches(forest, error))
        return false;
    tl_forest_link_backward(forest);
    tl_forest_find_steps(forest);
    return tl_forest_order(forest) ||
           tl_fail(error, "%s: the parents in field 4 form a loop; set them to '.' to link afresh",
                   name);
}

static int by_rank(const void *a, const void *b) {
    return TL_COMPARE(((const tl_forest *)a)->rank, ((const tl_forest *)b)->rank);
}

bool tl_grove_read(tl_grove *grove, tl_reader *reader, tl_error *error) {
    tl_line line;
    if (!tl_reader_next(reader, &line, error))
        return false;
    grove->rank = line.rank;
    tl_store_open(&grove->store, &grove->spool);
    while (tl_reader_next(reader, &line, error) && line.kind != TL_LINE_END) {
        if (line.kind == TL_LINE_EVENT)
            add_event(grove, &line, tl_reader_line_number(reader), error);
        else
            tl_facts_add(&grove->facts, line.text);
    }
    if (!grove->forests.count)
        forest_of(grove, grove->rank);
    TL_EACH(forest, grove->forests)
        if (error->failed || !link_forest(grove, forest, tl_reader_name(reader), error))
            return false;
    qsort(grove->forests.items, grove->forests.count, sizeof(tl_forest), by_rank);
    return true;
}

/* The row of the table for a warning that an earlier tl-tree gave; else TL_TRUST_COUNT. */
static tl_trust earlier_doubt(const tl_fact *fact) {
    tl_text code = fact->kind == TL_FACT_WARNING ? tl_tag_find(fact->tags, "code") : TL_ABSENT;
    for (tl_trust what = TL_TRUST_NO_GPU; what <= TL_TRUST_GRAPHS && code.data; what++)
        if (what != TL_TRUST_SHARED_CORRELATION && tl_text_is(code, tl_trust_warnings[what].code))
            return what;
    return TL_TRUST_COUNT;
}

/* When the source starts, and how many of its steps launch GPU work. */
static void put_outline(tl_buffer *buffer, const tl_forest *forest, const tl_facts *facts) {
    int64_t start_ns = forest->by_time.count
                           ? tl_record_at(forest, forest->by_time.items[0])->start_ns
                           : TL_MISSING;
    int64_t steps = 0;
    TL_EACH(step, forest->steps)
        steps += step->launches;
    bool new_start = start_ns != TL_MISSING && !tl_facts_meta(facts, "start").data;
    bool new_steps = steps && steps != tl_value_integer(tl_facts_meta(facts, "steps"), 0);
    if (!new_start && !new_steps)
        return;
    tl_put_fact(buffer, TL_FACT_META, forest->rank);
    if (new_start)
        tl_put_tag_time(buffer, "start", start_ns);
    if (new_steps)
        tl_put_tag_integer(buffer, "steps", steps);
    tl_put_char(buffer, '\n');
}

bool tl_grove_write(tl_grove *grove, tl_forest *forest, tl_output *output, tl_error *error) {
    tl_buffer *buffer = &output->buffer;
    bool printed[TL_TRUST_COUNT + 1] = {0};
    tl_put_begin(buffer, forest->rank);
    TL_EACH(fact, grove->facts) {
        if (fact->kind != TL_FACT_OTHER && fact->rank != forest->rank && fact->rank != grove->rank)
            continue;
        /* Lines may have been cut since, so such a doubt is found afresh, but not printed again. */
        tl_trust earlier = earlier_doubt(fact);
        printed[earlier] = true;
        if (earlier == TL_TRUST_COUNT) {
            tl_put(buffer, fact->line);
            tl_put_char(buffer, '\n');
        }
    }
    tl_forest_find_doubts(forest, tl_facts_count_unlinked(&grove->facts));
    put_outline(buffer, forest, &grove->facts);
    tl_arena arena = {0};
    for (tl_trust what = 0; what < TL_TRUST_COUNT; what++) {
        const tl_warning *warning = &forest->doubts.warnings[what];
        if (warning->type && printed[what])
            tl_put_warning(buffer, forest->rank, warning);
        else if (warning->type)
            tl_warn(buffer, forest->rank, tl_facts_file(&grove->facts, &arena), warning);
    }
    tl_arena_free(&arena);
    if (!tl_forest_write(forest, output, error))
        return false;
    tl_put_end(buffer);
    return tl_output_flush(output, error);
}
