#include "report/job/spread.h"

#include "table/lookup.h"

typedef struct tl_spread_sample {
    tl_text name;
    uint32_t rank;
    double time_us;
} sample;

static const struct {
    const char *name;
    tl_meaning column;
} figures[] = {
    {"step", {TL_IS_TIME, TL_MEAN}},
    {"compute", {TL_IS_COMPUTE}},
    {"exposed communication", {TL_IS_COMM}},
    {"exposed copies", {TL_IS_COPY}},
    {"idle", {TL_IS_IDLE}},
    {"waiting for the host", {TL_IS_HOST_WAIT}},
};

/* The argument is 1 for the greatest, and -1 for the least. */
static tl_cell extreme_rank(const tl_at *at) {
    const sample *samples = at->context;
    const sample *found = &samples[at->index];
    TL_EACH(index, at->group)
        if (at->argument * samples[*index].time_us > at->argument * found->time_us)
            found = &samples[*index];
    return tl_integer_cell(found->rank);
}

/* clang-format off */
static const tl_field fields[] = {
    {"figure",    TL_KEY,      TL_MEMBER(sample, name),      TL_IS_NAME, 0,     "the step, a part of its budget, or the time of one kind of work"},
    {"min_us",    TL_LEAST,    TL_MEMBER(sample, time_us),   TL_IS_TIME, TL_US, "in a step of the rank that has least"},
    {"median_us", TL_MEDIAN,   TL_MEMBER(sample, time_us),   TL_IS_TIME, TL_US, "the median of the ranks that have any"},
    {"max_us",    TL_GREATEST, TL_MEMBER(sample, time_us),   TL_IS_TIME, TL_US, "on the rank that has most"},
    {"min_rank",  TL_VALUE,    TL_GET_ROW(extreme_rank, -1), TL_IS_ID,   0,     "the rank that has least"},
    {"max_rank",  TL_VALUE,    TL_GET_ROW(extreme_rank, 1),  TL_IS_ID,   0,     "the rank that has most"},
    {0},
};
/* clang-format on */

const tl_sheet_def tl_spread_def = {"spread", "How the ranks of a job differ.", fields};

uint32_t tl_rank_of_row(const tl_sheet *sheet, size_t row) {
    double rank = tl_number_of(sheet, row, TL_IS_RANK, 0);
    return rank >= 0 && rank < TL_NONE ? (uint32_t)rank : 0;
}

static void add_sample(tl_spread *spread, tl_text name, uint32_t rank, double time_us) {
    if (isfinite(time_us))
        TL_PUSH(
            spread->samples,
            (sample){tl_string(&spread->names, tl_intern(&spread->names, name)), rank, time_us});
}

void tl_spread_add_work(tl_spread *spread, const tl_sheet *work, uint32_t rank) {
    tl_buffer name = {0};
    for (size_t row = 0; work && row < work->row_count; row++) {
        tl_text kind = tl_cell_text(tl_cell_of(work, row, TL_IS_NAME));
        name.size = 0;
        tl_put_format(&name, "work: %.*s", TL_BRIEF(kind));
        if (!tl_text_is(kind, "idle"))
            add_sample(spread, tl_buffer_text(&name), rank,
                       tl_number_of(work, row, TL_IS_TIME, TL_US));
    }
    tl_buffer_free(&name);
}

tl_sheet *tl_spread_sheet(tl_spread *spread, const tl_sheet *summary) {
    size_t work_count = spread->samples.count;
    for (size_t i = 0; i < TL_COUNT_OF(figures); i++) {
        uint32_t column = tl_find_column(summary, figures[i].column);
        for (size_t row = 0; row < summary->row_count; row++)
            add_sample(spread, tl_text_of(figures[i].name), tl_rank_of_row(summary, row),
                       tl_sheet_number(summary, row, column, TL_US));
    }
    tl_indices order = {0};
    for (size_t i = 0; i < spread->samples.count; i++)
        TL_PUSH(order, (uint32_t)((i + work_count) % spread->samples.count));
    tl_sheet *sheet = tl_group_sheet(
        &tl_spread_def, &(tl_items){TL_ITEMS(spread->samples.items, spread->samples), order.items});
    TL_RELEASE(order);
    return sheet;
}

void tl_spread_free(tl_spread *spread) {
    tl_strings_free(&spread->names);
    TL_RELEASE(spread->samples);
}

/* A cycle counts by its steady steps. One without steps counts only if none has any. */
static tl_cell joined_cell(const tl_sheet *summary, tl_span rows, uint32_t column) {
    tl_meaning meaning = summary->columns.items[column].meaning;
    double steps = 0;
    TL_EACH(row, rows)
        steps += fmax(tl_number_of(summary, *row, TL_IS_STEADY, 0), 0);
    tl_cell first = TL_EMPTY;
    double sum = 0;
    double weighted = 0;
    double weights = 0;
    double least = NAN;
    double greatest = NAN;
    TL_EACH(row, rows) {
        double weight = steps > 0 ? tl_number_of(summary, *row, TL_IS_STEADY, 0) : 1;
        double value = tl_sheet_number(summary, *row, column, 0);
        if (weight > 0 && first.kind == TL_CELL_EMPTY)
            first = tl_sheet_get(summary, *row, column);
        if (!(weight > 0) || !isfinite(value))
            continue;
        sum += value;
        weighted += weight * value;
        weights += weight;
        least = fmin(least, value);
        greatest = fmax(greatest, value);
    }
    if (meaning.how == TL_COUNT || meaning.role == TL_IS_STEADY)
        return tl_integer_cell(llround(fmin(fmax(sum, 0), 0x1p53)));
    if (!meaning.unit || !(weights > 0))
        return first;
    return tl_number_cell(meaning.how == TL_LEAST      ? least
                          : meaning.how == TL_GREATEST ? greatest
                                                       : weighted / weights);
}

TL_GETTER(cell_of_role, tl_cell_of(at->context, at->index, (tl_role)at->argument))

void tl_join_cycles(tl_sheet *summary) {
    static const tl_field keys[] = {{"", TL_KEY, TL_GET(cell_of_role, TL_IS_RANK)},
                                    {"", TL_KEY, TL_GET(cell_of_role, TL_IS_DEVICE)},
                                    {0}};
    tl_groups gpus = tl_group_items(keys, &(tl_items){summary, .count = summary->row_count});
    tl_indices kept = {0};
    TL_VECTOR(tl_cell) cells = {0};
    for (size_t gpu = 0; gpu < gpus.count; gpu++) {
        tl_span rows = tl_group_span(&gpus, gpu);
        TL_PUSH(kept, rows.items[0]);
        cells.count = 0;
        for (uint32_t column = 0; rows.count > 1 && column < summary->columns.count; column++)
            TL_PUSH(cells, joined_cell(summary, rows, column));
        for (uint32_t column = 0; column < cells.count; column++)
            tl_sheet_set(summary, rows.items[0], column, cells.items[column]);
    }
    tl_sheet_select(summary, kept.items, kept.count);
    if (TL_COLUMN(summary, TL_IS_SOURCE) != TL_NONE)
        tl_sheet_remove_column(summary, TL_COLUMN(summary, TL_IS_SOURCE));
    TL_RELEASE(cells);
    TL_RELEASE(kept);
    tl_groups_free(&gpus);
}
