#include "table/source.h"

#include "stream/warning.h"

enum { ITEM, VALUE, COUNT, TIME_MS, REMEDY };

static const char *const titles[] = {"item", "value", "count", "time ms", "remedy"};

const tl_source_item tl_source_items[] = {
    {TL_FACT_META, "file", "file"},
    {TL_FACT_META, "format", "format"},
    {TL_FACT_META, "world_size", "world size", .is_read_back = true},
    {TL_FACT_META, "steps", "steps", .is_read_back = true},
    {TL_FACT_DEVICE, "name", "GPU", .is_counted = true, .is_read_back = true},
    {TL_FACT_META, "gpu_used", "GPU used", .is_counted = true, .is_read_back = true},
    {TL_FACT_META, "roofline_gpu", "roofline GPU", .is_read_back = true},
    {TL_FACT_META, "roofline_basis", "roofline basis", .is_read_back = true},
    {TL_FACT_META, "mem_bw_gbps", "memory bandwidth (GB/s)"},
    {0},
};

/* Every rank lists all the GPUs of its machine, so those of the first to name a model count. */
static void add_values(tl_sheet *sheet, const tl_facts *facts, const tl_source_item *what,
                       tl_arena *arena) {
    tl_strings values = {0};
    tl_strings devices = {0};
    tl_indices ranks = {0};
    bool is_file = strcmp(what->key, "file") == 0;
    size_t first_row = sheet->row_count;
    TL_EACH(fact, *facts) {
        tl_text value =
            fact->kind == what->kind ? tl_tag_text(fact->tags, what->key, arena) : TL_ABSENT;
        if (!value.size)
            continue;
        tl_id id = tl_intern(&values, value);
        if (id == ranks.count) {
            TL_PUSH(ranks, fact->rank);
            tl_sheet_set(sheet, tl_sheet_add_row(sheet), ITEM, tl_string_cell(what->item));
            tl_sheet_set(sheet, first_row + id, VALUE,
                         tl_text_cell(is_file ? tl_shared_name(value) : value));
        }
        size_t known = tl_strings_count(&devices);
        if (what->is_counted && (what->kind != TL_FACT_DEVICE || fact->rank == ranks.items[id]) &&
            tl_intern(&devices, fact->line) == known)
            tl_sheet_set(sheet, first_row + id, COUNT,
                         tl_integer_cell(tl_sheet_get(sheet, first_row + id, COUNT).integer + 1));
    }
    tl_strings_free(&values);
    tl_strings_free(&devices);
    TL_RELEASE(ranks);
}

static void add_warning(tl_sheet *sheet, tl_text tags, tl_arena *arena) {
    tl_text cause = tl_tag_text(tags, "cause", arena);
    tl_text detail = tl_tag_text(tags, "detail", arena);
    if (detail.size)
        cause = tl_arena_format(arena, "%.*s (%.*s)", TL_SPELL(cause), TL_SPELL(detail));
    size_t row = tl_sheet_add_row(sheet);
    tl_sheet_set(sheet, row, ITEM, tl_string_cell("warning"));
    tl_sheet_set(sheet, row, VALUE, tl_text_cell(cause));
    tl_sheet_set(sheet, row, COUNT, tl_integer_cell(tl_tag_integer(tags, "count", TL_MISSING)));
    tl_sheet_set(sheet, row, TIME_MS, tl_number_cell(tl_tag_double(tags, "time", NAN) / 1e3));
    tl_sheet_set(sheet, row, REMEDY, tl_text_cell(tl_tag_text(tags, "remedy", arena)));
}

bool tl_is_job_warning(const tl_fact *warning) {
    return tl_text_is(tl_tag_find(warning->tags, "scope"), "job");
}

tl_sheet *tl_source_sheet(const tl_facts *facts) {
    tl_sheet *sheet = tl_sheet_new(TL_TEXT("source"));
    tl_arena arena = {0};
    for (size_t i = 0; i < TL_COUNT_OF(titles); i++)
        tl_sheet_column_for(sheet, tl_text_of(titles[i]));
    for (const tl_source_item *what = tl_source_items; what->item; what++)
        add_values(sheet, facts, what, &arena);
    bool several_ranks = false;
    TL_EACH(fact, *facts)
        several_ranks |= fact->kind != TL_FACT_OTHER && fact->rank != facts->items[0].rank;
    TL_EACH(fact, *facts) {
        if (fact->kind != TL_FACT_WARNING)
            continue;
        add_warning(sheet, fact->tags, &arena);
        if (several_ranks && !tl_is_job_warning(fact))
            tl_sheet_put(sheet, "rank", tl_integer_cell(fact->rank));
    }
    tl_arena_free(&arena);
    return sheet;
}

static bool is_item(const tl_sheet *source, size_t row, const char *item) {
    return tl_text_is(tl_cell_text(tl_sheet_get(source, row, ITEM)), item);
}

tl_cell tl_source_cell(const tl_sheet *source, const char *item, const char *title) {
    for (size_t row = 0; row < source->row_count; row++)
        if (is_item(source, row, item))
            return tl_cell_under(source, row, title);
    return TL_EMPTY;
}

static void put_brief_value(tl_buffer *buffer, const tl_sheet *source, size_t row) {
    tl_text value = tl_cell_text(tl_sheet_get(source, row, VALUE));
    int64_t count = tl_sheet_get(source, row, COUNT).integer;
    if (count > 1 && !is_item(source, row, "GPU"))
        tl_put_format(buffer, "%lld × ", (long long)count);
    tl_put(buffer, value);
}

bool tl_put_source_item(tl_buffer *buffer, const tl_sheet *source, const char *item) {
    size_t found = 0;
    size_t last = 0;
    for (size_t row = 0; row < source->row_count; row++) {
        if (!is_item(source, row, item))
            continue;
        if (!found++)
            put_brief_value(buffer, source, row);
        last = row;
    }
    tl_put_string(buffer, found > 1 ? " and " : "");
    if (found == 2)
        put_brief_value(buffer, source, last);
    else if (found > 2)
        tl_put_format(buffer, "%zu more", found - 1);
    return found > 0;
}

static int64_t count_of(const tl_sheet *source, const char *item) {
    int64_t count = 0;
    for (size_t row = 0; row < source->row_count; row++)
        count += is_item(source, row, item) ? tl_sheet_get(source, row, COUNT).integer : 0;
    return count;
}

/* A trace lists all the GPUs of its machine, of which a rank mostly uses one. */
static bool put_gpus(tl_buffer *buffer, const tl_sheet *source, const char *item) {
    int64_t used = count_of(source, item);
    int64_t listed = count_of(source, "GPU");
    bool named = tl_put_source_item(buffer, source, used ? item : "GPU");
    if (used && used < listed)
        tl_put_format(buffer, " (%lld of %lld GPUs)", (long long)used, (long long)listed);
    return named;
}

void tl_put_source_line(tl_buffer *buffer, const tl_sheet *source) {
    static const struct {
        const char *item, *separator, *before;
        bool (*put)(tl_buffer *buffer, const tl_sheet *source, const char *item);
    } parts[] = {
        {"format", "", "", tl_put_source_item},
        {"GPU used", "; ", "", put_gpus},
        {"roofline GPU", "; ", "roofline of ", tl_put_source_item},
        {"roofline basis", ": ", "", tl_put_source_item},
    };
    size_t start = buffer->size;
    for (size_t i = 0; i < TL_COUNT_OF(parts); i++) {
        size_t size = buffer->size;
        tl_put_format(buffer, "%s%s", size > start ? parts[i].separator : "", parts[i].before);
        if (!parts[i].put(buffer, source, parts[i].item))
            buffer->size = size;
    }
}

void tl_put_source_warning(tl_buffer *buffer, const tl_sheet *source, const tl_fact *warning) {
    if (source && tl_sheet_find(source, "rank") != TL_NONE && !tl_is_job_warning(warning))
        tl_put_format(buffer, "rank %u: ", warning->rank);
    tl_put_warning_sentence(buffer, warning->tags);
}
