#include "render/overview.h"

#include "table/field.h"
#include "table/titles.h"

const char *const tl_time_part_names[TL_PART_COUNT] = {"compute", "exposed communication",
                                                       "exposed copies", "idle"};
const tl_role tl_time_part_roles[TL_PART_COUNT] = {TL_IS_COMPUTE, TL_IS_COMM, TL_IS_COPY,
                                                   TL_IS_IDLE};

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
    tl_role role;
    const char *word;
} origins[] = {
    {TL_IS_SOURCE, "source"},
    {TL_IS_RANK, "rank"},
    {TL_IS_DEVICE, "GPU"},
    {TL_IS_RECOMPUTE, "recompute"},
};

/* By tl_ranking_kind. The first sheet that a book has applies. */
static const struct {
    const char *noun;
    const char *const *sheets;
} rankings[] = {
    {"category", TL_LIST(TL_CATEGORY_SHEETS)},
    {"op", TL_LIST(TL_OP_SHEETS)},
    {"kernel", TL_LIST("kernel_summary")},
    {"phase", TL_LIST("phase_summary")},
};

bool tl_is_answer(const tl_sheet *sheet) {
    return tl_text_is(sheet->name, "answer") && sheet->columns.count == 1;
}

const tl_sheet *tl_answer_of(const tl_book *book) {
    const tl_sheet *sheet = tl_book_find(book, "answer");
    return sheet && tl_is_answer(sheet) ? sheet : NULL;
}

const tl_sheet *tl_findings_of(const tl_book *book) {
    return tl_sheet_with(book, "findings", TL_IS_NAME);
}

bool tl_is_family_sheet(const tl_sheet *sheet) {
    return TL_COLUMN(sheet, TL_IS_FLOP_RATE, TL_MEAN) != TL_NONE &&
           !tl_text_starts(sheet->name, "unified_perf_summary") &&
           !tl_text_ends(sheet->name, "_kl_overlap");
}

void tl_put_row_origin(tl_buffer *buffer, const tl_sheet *sheet, size_t row) {
    size_t start = buffer->size;
    for (size_t i = 0; i < TL_COUNT_OF(origins); i++) {
        tl_cell cell = tl_cell_of(sheet, row, origins[i].role);
        if (cell.kind == TL_CELL_EMPTY)
            continue;
        bool is_flag = cell.kind == TL_CELL_FLAG;
        tl_put_format(buffer, "%s%s%s%s", buffer->size > start ? ", " : "",
                      is_flag && !cell.integer ? "no " : "", origins[i].word, is_flag ? "" : " ");
        if (!is_flag)
            tl_put_cell(buffer, cell);
    }
}

size_t tl_count_origins(const tl_sheet *sheet) {
    tl_strings seen = {0};
    tl_buffer origin = {0};
    for (size_t row = 0; row < sheet->row_count; row++) {
        origin.size = 0;
        tl_put_char(&origin, ' ');
        tl_put_row_origin(&origin, sheet, row);
        tl_intern(&seen, tl_buffer_text(&origin));
    }
    size_t count = tl_strings_count(&seen);
    tl_strings_free(&seen);
    tl_buffer_free(&origin);
    return count;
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
        tl_text type = tl_cell_text(tl_cell_of(sheet, row, TL_IS_NAME));
        tl_time_part part = tl_time_part_of(type);
        double time_us = tl_sheet_number(sheet, row, column, TL_US);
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
    const tl_sheet *sheet = tl_sheet_with(book, "gpu_timeline", TL_IS_NAME);
    for (uint32_t column = 0; sheet && column < sheet->columns.count; column++) {
        const tl_sheet_column *times = &sheet->columns.items[column];
        if (times->meaning.role == TL_IS_GPU_TIME && times->meaning.how <= TL_SUM)
            add_blocks(&breakdown, sheet, column,
                       times->meaning.compared ? tl_compared_name(times) : TL_ABSENT);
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

tl_totals tl_totals_of(const tl_sheet *sheet) {
    tl_totals totals = {sheet, TL_COLUMN(sheet, TL_IS_NAME),
                        TL_COLUMN(sheet, TL_IS_GPU_TIME, .unit = TL_MS),
                        TL_COLUMN(sheet, TL_IS_COUNT)};
    if (totals.name == TL_NONE)
        totals.name = TL_COLUMN(sheet, TL_IS_CATEGORY);
    if (totals.time == TL_NONE)
        totals.time = TL_COLUMN(sheet, TL_IS_GPU_TIME);
    return totals.name == TL_NONE || totals.time == TL_NONE ? (tl_totals){0} : totals;
}

tl_totals tl_ranking_source(const tl_book *book, tl_ranking_kind what) {
    for (tl_ranking_kind kind = what; kind <= (what == TL_RANK_OPS ? TL_RANK_KERNELS : what);
         kind++) {
        for (const char *const *name = rankings[kind].sheets; *name; name++) {
            tl_totals totals = tl_totals_of(tl_book_find(book, *name));
            totals.noun = rankings[kind].noun;
            if (totals.sheet && totals.sheet->row_count)
                return totals;
        }
    }
    return (tl_totals){0};
}

static tl_cell read_ranked(const tl_at *at) {
    const tl_totals *from = at->context;
    if (at->argument == TL_RANKING_NAME)
        return tl_sheet_get(from->sheet, at->index, from->name);
    if (at->argument == TL_RANKING_TIME_US)
        return tl_number_cell(tl_sheet_number(from->sheet, at->index, from->time, TL_US));
    tl_cell count = tl_sheet_get(from->sheet, at->index, from->count);
    return tl_cell_is_number(count) ? count : TL_EMPTY;
}

tl_sheet *tl_ranking_of(const tl_book *book, tl_ranking_kind what) {
    static const tl_field fields[] = {
        {"name", TL_KEY, TL_GET(read_ranked, TL_RANKING_NAME), TL_IS_NAME},
        {"time_us", TL_SUM, TL_GET(read_ranked, TL_RANKING_TIME_US), TL_IS_GPU_TIME, TL_US},
        {"count", TL_SUM, TL_GET(read_ranked, TL_RANKING_COUNT), TL_IS_COUNT},
        {0},
    };
    tl_totals from = tl_ranking_source(book, what);
    tl_sheet_def def = {from.noun, .fields = fields, .order = "time_us", .shares_of = "time_us"};
    return from.sheet ? tl_group_sheet(&def, &(tl_items){&from, .count = from.sheet->row_count})
                      : NULL;
}
