#include "report/op_sheet.h"

/* What decides the place of a row. */
typedef struct {
    int64_t time_ns;
    uint32_t first;     /* instance */
    uint32_t plain_row; /* in an overlap sheet: the row of the plain sheet that it is part of */
} sort_key;

typedef struct {
    const tl_sheet_def *def;
    tl_instance_reader *reader;
    sort_key *groups;
} ranking;

static tl_cell first_key(const ranking *rank, uint32_t instance) {
    return rank->def->fields[0].read.get(
        &(tl_at){rank->reader, &rank->reader->list->items[instance]});
}

static int by_sort_key(const void *context, uint32_t a, uint32_t b) {
    const ranking *rank = context;
    const sort_key *left = &rank->groups[a];
    const sort_key *right = &rank->groups[b];
    const tl_instance *instances = rank->reader->list->items;
    int order = TL_COMPARE(left->plain_row, right->plain_row);
    if (!order && rank->def->argument & TL_BACKWARD_FIRST)
        order = TL_COMPARE(instances[right->first].backward, instances[left->first].backward);
    if (!order)
        order = TL_COMPARE(right->time_ns, left->time_ns);
    if (!order && rank->def->argument & TL_TIES_BY_KEY)
        order = tl_cell_compare(first_key(rank, left->first), first_key(rank, right->first));
    return order ? order : TL_COMPARE(instances[left->first].uid, instances[right->first].uid);
}

/* Everything that an instance's key cells are made from, overlaps apart. */
typedef struct {
    uint64_t words[5];
} signature;

static signature signature_of(tl_report *report, const tl_instance *instance) {
    const tl_node *host = tl_node_at(report->trace, instance->host);
    uint32_t module =
        report->settings->by_module ? tl_report_nearest_module(report, instance->host) : TL_NONE;
    return (signature){
        {(uintptr_t)instance->model, tl_pair(instance->name, instance->category),
         tl_pair(host->thread, host->tags),
         tl_pair(module == TL_NONE ? TL_NONE : tl_node_at(report->trace, module)->name,
                 instance->event_count),
         tl_pair(host->flags, instance->backward)}};
}

/* Two signatures with one hash take each other's place, which only makes more likes. */
static tl_likes find_likes(tl_report *report, const tl_instances *list) {
    tl_likes likes = {tl_resize(NULL, list->count, sizeof *likes.numbers)};
    TL_VECTOR(signature) known = {0};
    tl_map like_of_hash = {0};
    for (uint32_t item = 0; item < list->count; item++) {
        const tl_instance *later = &list->items[TL_MIN(item + TL_FETCH_AHEAD, list->count - 1)];
        TL_FETCH(tl_node_at(report->trace, later->host));
        signature key = signature_of(report, &list->items[item]);
        uint64_t hash = tl_hash_words(key.words, TL_COUNT_OF(key.words));
        uint32_t like = tl_map_get(&like_of_hash, hash);
        if (like == TL_NONE || memcmp(&known.items[like], &key, sizeof key) != 0) {
            tl_map_set(&like_of_hash, hash, like = (uint32_t)known.count);
            TL_PUSH(known, key);
            TL_PUSH(likes.examples, item);
        }
        likes.numbers[item] = like;
    }
    TL_RELEASE(known);
    tl_map_free(&like_of_hash);
    return likes;
}

/* The group of each instance, in order of first appearance. Keys are long texts and instances
 * mostly repeat, so keys are made for only one of the like ones. */
static uint32_t *number_by_keys(const tl_field *fields, tl_instance_reader *reader,
                                size_t *group_count) {
    tl_report *report = reader->report;
    const tl_instances *list = reader->list;
    if (reader->items.features & TL_IF_OVERLAP)
        return tl_number_items(fields, &reader->items, group_count);
    tl_likes own = {0};
    tl_likes *likes = list == &report->launchers ? &report->launcher_likes : &own;
    if (!likes->numbers)
        *likes = find_likes(report, list);
    tl_items sample = reader->items;
    sample.indices = likes->examples.items;
    sample.count = likes->examples.count;
    uint32_t *few = tl_number_items(fields, &sample, group_count);
    uint32_t *numbers = tl_resize(NULL, list->count, sizeof *numbers);
    for (size_t item = 0; item < list->count; item++)
        numbers[item] = few[likes->numbers[item]];
    tl_free(few);
    tl_likes_free(&own);
    return numbers;
}

/* The row of each instance. `plain_rows` is NULL, or the same for the plain sheet. */
static uint32_t *assign_rows(const tl_sheet_def *def, tl_instance_reader *reader,
                             const uint32_t *plain_rows, size_t *row_count) {
    const tl_instances *list = reader->list;
    uint32_t *rows = number_by_keys(def->fields, reader, row_count);
    ranking rank = {def, reader, TL_NEW(sort_key, *row_count)};
    for (uint32_t item = 0, groups = 0; item < list->count; item++) {
        sort_key *own = &rank.groups[rows[item]];
        if (rows[item] == groups)
            rank.groups[groups++] = (sort_key){0, item, plain_rows ? plain_rows[item] : 0};
        own->time_ns = tl_add(own->time_ns, list->items[item].time_ns);
    }
    uint32_t *order = tl_identity(*row_count);
    uint32_t *row_of_group = TL_NEW(uint32_t, *row_count);
    tl_sort(order, *row_count, by_sort_key, &rank);
    for (uint32_t row = 0; row < *row_count; row++)
        row_of_group[order[row]] = row;
    for (size_t item = 0; item < list->count; item++)
        rows[item] = row_of_group[rows[item]];
    tl_free(order);
    tl_free(row_of_group);
    tl_free(rank.groups);
    return rows;
}

static void split_by_overlap(tl_instance_reader *reader, bool split) {
    reader->items.features &= ~(unsigned)(TL_IF_OVERLAP | TL_IF_PLAIN);
    reader->items.features |= split ? TL_IF_OVERLAP : TL_IF_PLAIN;
}

static tl_groups op_sheet_rows(const tl_sheet_def *def, tl_instance_reader *reader) {
    uint32_t *plain_rows = NULL;
    if (reader->items.features & TL_IF_OVERLAP && !(def->argument & TL_OWN_ORDER)) {
        split_by_overlap(reader, false);
        plain_rows = assign_rows(def, reader, NULL, &reader->row_count);
        split_by_overlap(reader, true);
    }
    reader->row_of = assign_rows(def, reader, plain_rows, &reader->row_count);
    tl_free(plain_rows);
    return tl_group_by_number(reader->row_of, reader->row_count, NULL, reader->list->count);
}

/* As in TraceLens, these overlap sheets round their overlap figures, and give one value a deviation
 * of 0. */
static void round_overlaps(tl_sheet *sheet) {
    uint32_t mean = tl_sheet_find(sheet, "overlap_pct_mean");
    for (size_t row = 0; row < sheet->row_count && mean != TL_NONE; row++) {
        if (tl_sheet_get(sheet, row, mean).kind == TL_CELL_EMPTY)
            continue;
        for (uint32_t column = mean; column <= mean + TL_GREATEST - TL_MEAN; column++) {
            double value = tl_cell_number(tl_sheet_get(sheet, row, column));
            tl_sheet_set(sheet, row, column, tl_number_cell(isnan(value) ? 0 : tl_round(value, 2)));
        }
    }
}

tl_sheet *tl_op_sheet_make(const tl_sheet_def *def, tl_instance_reader *reader, int64_t top) {
    split_by_overlap(reader, tl_text_ends(tl_text_of(def->name), TL_OVERLAP_SUFFIX));
    tl_sheet *sheet = tl_sheet_new(tl_text_of(def->name));
    tl_groups rows = op_sheet_rows(def, reader);
    tl_add_group_rows(sheet, def->fields, &reader->items, &rows);
    tl_groups_free(&rows);
    if (!(def->argument & TL_OWN_ORDER))
        round_overlaps(sheet);
    tl_sheet_keep_first(tl_finish_sheet(def, sheet), top);
    return sheet;
}
