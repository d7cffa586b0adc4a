#include "render/overview.h"

#include "table/summary.h"

const char *const tl_time_part_names[TL_PART_COUNT] = {"compute", "exposed communication",
                                                       "exposed copies", "idle"};

static const struct {
    const char *type;
    tl_time_part part;
} timeline_rows[] = {
    {"computation_time", TL_PART_COMPUTE},
    {"kernel", TL_PART_COMPUTE},
    {"exposed_comm_time", TL_PART_COMM},
    {"exposed_memcpy_time", TL_PART_MEMCPY},
    {"memory", TL_PART_MEMCPY},
    {"idle", TL_PART_IDLE},
    {"*idle_time", TL_PART_IDLE},
};

static const struct {
    const char *title, *word;
} origins[] = {
    {"source", "source"}, {"rank", "rank"},     {"gpu_pid", "GPU"},
    {"device", "GPU"},    {"stream", "stream"}, {"is_recompute", "recompute"},
};

#define DIRECT_MS "total_direct_kernel_time_ms"

/* The first that a book has applies. */
static const tl_ranking_source sources[] = {
    {TL_RANK_CATEGORIES, "ops_summary_by_category", "op category", DIRECT_MS, "Count", 1e3},
    {TL_RANK_CATEGORIES, "kernel_launchers_summary_by_category", "op category", DIRECT_MS, "Count",
     1e3},
    {TL_RANK_CATEGORIES, "kernel_summary_by_category", "op category", DIRECT_MS, "Count", 1e3},
    {TL_RANK_CATEGORIES, "category_summary", "Category", "Total runtime (ms)", "Total count", 1e3},
    {TL_RANK_OPS, "ops_summary", "name", DIRECT_MS, "Count", 1e3},
    {TL_RANK_OPS, "kernel_launchers_summary", "name", DIRECT_MS, "Count", 1e3},
    {TL_RANK_KERNELS, "kernel_summary", "Kernel name", "Kernel duration (µs)_sum",
     "Kernel duration (µs)_count", 1},
    {TL_RANK_KERNELS, "kernel_summary", "name", "Total Kernel Time (ms)", "Count", 1e3},
    {TL_RANK_KERNELS, "kernel_summary", "Name", "Total Time (ns)", "Instances", 1e-3},
    {TL_RANK_PHASES, "phase_summary", "phase", "GPU time (ms)", "steps", 1e3},
};

bool tl_is_answer(const tl_sheet *sheet) {
    return tl_text_is(sheet->name, "answer") && sheet->columns.count == 1;
}

const tl_sheet *tl_answer_of(const tl_book *book) {
    const tl_sheet *sheet = tl_book_find(book, "answer");
    return sheet && tl_is_answer(sheet) ? sheet : NULL;
}

const tl_sheet *tl_findings_of(const tl_book *book) {
    return tl_book_find_filled(book, "findings", "finding");
}

bool tl_is_family_sheet(const tl_sheet *sheet) {
    return tl_sheet_find(sheet, "GFLOPS_first") != TL_NONE &&
           !tl_text_ends(sheet->name, "_kl_overlap");
}

void tl_put_row_origin(tl_buffer *buffer, const tl_sheet *sheet, size_t row) {
    size_t start = buffer->size;
    for (size_t i = 0; i < TL_COUNT_OF(origins); i++) {
        tl_cell cell = tl_cell_under(sheet, row, origins[i].title);
        if (cell.kind == TL_CELL_EMPTY)
            continue;
        bool is_flag = cell.kind == TL_CELL_FLAG;
        tl_put_format(buffer, "%s%s%s%s", buffer->size > start ? ", " : "",
                      is_flag && !cell.integer ? "no " : "", origins[i].word, is_flag ? "" : " ");
        if (!is_flag)
            tl_put_cell(buffer, cell);
    }
}

tl_time_part tl_time_part_of(tl_text type) {
    for (size_t i = 0; i < TL_COUNT_OF(timeline_rows); i++)
        if (tl_text_matches(type, timeline_rows[i].type))
            return timeline_rows[i].part;
    return TL_PART_COUNT;
}

static tl_time_split *block_for(tl_breakdown *breakdown, tl_text label) {
    tl_id id = tl_intern(&breakdown->labels, label);
    if (id == breakdown->blocks.count)
        TL_PUSH(breakdown->blocks,
                (tl_time_split){tl_string(&breakdown->labels, id), {NAN, NAN, NAN, NAN}, 0});
    return &breakdown->blocks.items[id];
}

/* `side` names one report of a comparison, or is empty. */
static void add_blocks(tl_breakdown *breakdown, const tl_sheet *sheet, uint32_t column,
                       tl_text side) {
    tl_buffer label = {0};
    for (size_t row = 0; row < sheet->row_count; row++) {
        tl_text type = tl_cell_text(tl_cell_under(sheet, row, "type"));
        tl_time_part part = tl_time_part_of(type);
        double time_us = 1e3 * tl_cell_number(tl_sheet_get(sheet, row, column));
        if (!isfinite(time_us) || (part == TL_PART_COUNT && !tl_text_is(type, "total_time")))
            continue;
        label.size = 0;
        tl_put_row_origin(&label, sheet, row);
        tl_put_string(&label, label.size && side.size ? ", " : "");
        tl_put(&label, side);
        tl_time_split *block = block_for(breakdown, tl_buffer_text(&label));
        double *sum = part == TL_PART_COUNT ? &block->total_us : &block->time_us[part];
        *sum = fmax(*sum, 0) + fmax(time_us, 0);
    }
    tl_buffer_free(&label);
}

tl_breakdown tl_breakdown_of(const tl_book *book) {
    tl_breakdown breakdown = {0};
    const tl_sheet *sheet = tl_book_find_filled(book, "gpu_timeline", "type");
    for (uint32_t column = 0; sheet && column < sheet->columns.count; column++) {
        tl_text title = sheet->columns.items[column].title;
        if (tl_text_is(title, "time ms"))
            add_blocks(&breakdown, sheet, column, TL_ABSENT);
        else if (tl_text_ends(title, "::time ms"))
            add_blocks(&breakdown, sheet, column,
                       tl_text_first(title, title.size - strlen("::time ms")));
    }
    TL_EACH(block, breakdown.blocks) {
        bool lacks_total = block->total_us == 0;
        for (size_t part = 0; part < TL_PART_COUNT && lacks_total; part++)
            block->total_us += fmax(block->time_us[part], 0);
    }
    return breakdown;
}

void tl_breakdown_free(tl_breakdown *breakdown) {
    TL_RELEASE(breakdown->blocks);
    tl_strings_free(&breakdown->labels);
}

const tl_ranking_source *tl_ranking_source_of(const tl_book *book, tl_ranking_kind what) {
    for (const tl_ranking_source *source = sources; source < sources + TL_COUNT_OF(sources);
         source++) {
        const tl_sheet *sheet = tl_book_find_filled(book, source->sheet, source->time);
        bool suits =
            source->what == what || (what == TL_RANK_OPS && source->what == TL_RANK_KERNELS);
        if (suits && sheet && tl_sheet_find(sheet, source->name) != TL_NONE)
            return source;
    }
    return NULL;
}

const char *tl_ranking_noun(tl_ranking_kind what) {
    static const char *const nouns[] = {"category", "op", "kernel", "phase"};
    return nouns[what];
}

typedef struct {
    const tl_sheet *sheet;
    const tl_ranking_source *source;
} listing;

static tl_cell field_of_row(void *context, uint32_t row, int field) {
    const listing *list = context;
    const tl_ranking_source *source = list->source;
    if (field == TL_RANKING_TIME_US)
        return tl_number_cell(source->unit_us * tl_number_under(list->sheet, row, source->time));
    if (field == TL_RANKING_NAME)
        return tl_cell_under(list->sheet, row, source->name);
    tl_cell count = tl_cell_under(list->sheet, row, source->count);
    return tl_cell_is_number(count) ? count : TL_EMPTY;
}

tl_sheet *tl_ranking_of(const tl_book *book, tl_ranking_kind what) {
    static const tl_column columns[] = {
        {"name", TL_KEY, TL_RANKING_NAME},
        {"time_us", TL_SUM, TL_RANKING_TIME_US},
        {"count", TL_SUM, TL_RANKING_COUNT},
        {0},
    };
    static const tl_sort_key by_time[] = {{"time_us", true}, {0}};
    const tl_ranking_source *source = tl_ranking_source_of(book, what);
    if (!source)
        return NULL;
    listing list = {tl_book_find(book, source->sheet), source};
    tl_sheet *ranking =
        tl_summarize(tl_ranking_noun(source->what), columns, &(tl_fields){&list, field_of_row},
                     NULL, list.sheet->row_count);
    tl_sheet_sort(ranking, by_time);
    tl_sheet_add_shares(ranking, "time_us");
    return ranking;
}
