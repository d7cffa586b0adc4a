#include "render/headline.h"

#include "base/duration.h"
#include "table/field.h"

enum { MOST_OTHER_PERCENT = 90 };

static const struct {
    const char *source, *phrase;
} step_sources[] = {
    {"marker", "by --step-marker"},       {"profiler", "by the profiler's marks"},
    {"engine", "by the engine's labels"}, {"optimizer", "by Optimizer.step"},
    {"tags", "by the events' tags"},      {"loop", "by the kernels that repeat"},
};

/* A statistic of a column over the rows of a sheet, and the row that has an extreme. */
typedef struct {
    double mean, least, greatest;
    size_t least_row, greatest_row;
} spread;

static spread spread_of(const tl_sheet *sheet, tl_role role, tl_aggregate how, tl_unit unit) {
    uint32_t column = TL_COLUMN(sheet, role, how);
    spread found = {0, NAN, NAN};
    size_t count = 0;
    for (size_t row = 0; row < sheet->row_count; row++) {
        double value = tl_sheet_number(sheet, row, column, unit);
        if (!isfinite(value))
            continue;
        found.mean += value;
        found.least_row = !count || value < found.least ? row : found.least_row;
        found.greatest_row = !count || value > found.greatest ? row : found.greatest_row;
        found.least = fmin(found.least, value);
        found.greatest = fmax(found.greatest, value);
        count++;
    }
    found.mean = tl_ratio(found.mean, (double)count);
    return found;
}

/* A selection has no step time, so its whole is its busy time. */
static void settle_total(tl_time_split *split) {
    if (!isnan(split->total_us))
        return;
    split->total_us = 0;
    for (size_t part = 0; part < TL_PART_COUNT; part++)
        split->total_us += fmax(split->time_us[part], 0);
}

tl_headline tl_headline_of(const tl_book *book) {
    const tl_sheet *summary = tl_book_find(book, "summary");
    if (TL_COLUMN(summary, TL_IS_TIME, TL_MEAN) == TL_NONE || !summary->row_count)
        return (tl_headline){0};
    tl_headline headline = {summary,
                            .has_steps = spread_of(summary, TL_IS_COUNT, TL_COUNT, 0).greatest > 0};
    headline.split.total_us = spread_of(summary, TL_IS_TIME, TL_MEAN, TL_US).mean;
    for (size_t part = 0; part < TL_PART_COUNT; part++)
        headline.split.time_us[part] =
            spread_of(summary, tl_time_part_roles[part], TL_VALUE, TL_US).mean;
    headline.title = isnan(headline.split.total_us) ? "selection"
                     : headline.has_steps           ? "step"
                                                    : "whole trace";
    headline.host_wait_us = spread_of(summary, TL_IS_HOST_WAIT, TL_VALUE, TL_US).mean;
    settle_total(&headline.split);
    return headline;
}

void tl_put_steps_note(tl_buffer *text, const tl_headline *headline) {
    const tl_sheet *summary = headline->summary;
    if (!headline->has_steps) {
        tl_put_string(text, "No steps were found; --step-marker names them.");
        return;
    }
    spread steps = spread_of(summary, TL_IS_COUNT, TL_COUNT, 0);
    double steady = tl_number_of(summary, steps.greatest_row, TL_IS_STEADY, 0);
    double least_us = spread_of(summary, TL_IS_TIME, TL_LEAST, TL_US).least;
    if (steady > 1)
        tl_put_format(text, "The mean of %.0f steady steps of %.0f", steady, steps.greatest);
    else if (steps.greatest > 1)
        tl_put_format(text, "The one steady step of %.0f", steps.greatest);
    else
        tl_put_string(text, "The only step");
    tl_text source = tl_cell_text(tl_cell_of(summary, steps.greatest_row, TL_IS_STEP_SOURCE));
    for (size_t i = 0; i < TL_COUNT_OF(step_sources); i++)
        if (tl_text_is(source, step_sources[i].source))
            tl_put_format(text, ", found %s", step_sources[i].phrase);
    if (steady > 1 && !isnan(least_us)) {
        tl_put_string(text, ": ");
        tl_put_duration(text, least_us);
        tl_put_string(text, " to ");
        tl_put_duration(text, spread_of(summary, TL_IS_TIME, TL_GREATEST, TL_US).greatest);
        tl_put_string(text, ", median ");
        tl_put_duration(text, spread_of(summary, TL_IS_TIME, TL_MEDIAN, TL_US).mean);
    }
    tl_put_char(text, '.');
}

void tl_put_efficiency_note(tl_buffer *text, const tl_book *book, const tl_headline *headline) {
    spread mfu = spread_of(headline->summary, TL_IS_MFU, TL_MEAN, TL_PERCENT);
    tl_text basis = tl_cell_text(tl_cell_of(headline->summary, mfu.least_row, TL_IS_MFU_BASIS));
    if (!isnan(mfu.mean))
        tl_put_format(text, "MFU %.*f%% %.*s.", mfu.mean < 1 ? 2 : 1, mfu.mean, TL_SPELL(basis));
    else if (basis.size)
        tl_put_format(text, "No MFU: %.*s.", TL_SPELL(basis));
    const tl_sheet *floors = tl_sheet_with(book, "speed_of_light", TL_IS_NAME);
    tl_strings phases = {0};
    for (size_t row = 0; floors && row < floors->row_count; row++) {
        tl_text phase = tl_cell_text(tl_cell_of(floors, row, TL_IS_NAME));
        double floor_us =
            tl_sheet_number(floors, row, TL_COLUMN(floors, TL_IS_ROOFLINE_TIME, TL_MEAN), TL_US);
        if (!isfinite(floor_us) || tl_strings_find(&phases, phase) != TL_NONE)
            continue;
        tl_intern(&phases, phase);
        tl_put_format(text, "%sA %.*s step has a floor of ", text->size ? " " : "",
                      TL_SPELL(phase));
        tl_put_duration(text, floor_us);
        tl_put_format(text, ", %.1f%% of its time.",
                      tl_number_of(floors, row, TL_IS_ROOFLINE_SHARE, TL_PERCENT));
    }
    tl_strings_free(&phases);
}

tl_breakdown tl_gpu_budgets(const tl_headline *headline) {
    const tl_sheet *summary = headline->summary;
    tl_breakdown budgets = {0};
    tl_buffer label = {0};
    for (size_t row = 0; row < summary->row_count; row++) {
        label.size = 0;
        tl_put_row_origin(&label, summary, row);
        tl_time_split split = {
            tl_string(&budgets.labels, tl_intern(&budgets.labels, tl_buffer_text(&label))),
            .total_us =
                tl_sheet_number(summary, row, TL_COLUMN(summary, TL_IS_TIME, TL_MEAN), TL_US)};
        for (size_t part = 0; part < TL_PART_COUNT; part++)
            split.time_us[part] = tl_sheet_number(
                summary, row, TL_COLUMN(summary, tl_time_part_roles[part], TL_VALUE), TL_US);
        settle_total(&split);
        TL_PUSH(budgets.blocks, split);
    }
    tl_buffer_free(&label);
    return budgets;
}

static double share_of(const tl_time_split *split, size_t part) {
    return split->total_us > 0 ? 100 * fmax(split->time_us[part], 0) / split->total_us : 0;
}

void tl_put_gpus_note(tl_buffer *text, const tl_headline *headline) {
    if (headline->summary->row_count < 2)
        return;
    tl_breakdown budgets = tl_gpu_budgets(headline);
    const tl_time_split *least = budgets.blocks.items;
    const tl_time_split *greatest = least;
    size_t widest = 0;
    for (size_t part = 0; part < TL_PART_COUNT; part++) {
        const tl_time_split *low = budgets.blocks.items;
        const tl_time_split *high = low;
        TL_EACH(split, budgets.blocks) {
            low = share_of(split, part) < share_of(low, part) ? split : low;
            high = share_of(split, part) > share_of(high, part) ? split : high;
        }
        if (share_of(high, part) - share_of(low, part) >
            share_of(greatest, widest) - share_of(least, widest)) {
            widest = part;
            least = low;
            greatest = high;
        }
    }
    bool has_gpus = tl_cell_of(headline->summary, 0, TL_IS_DEVICE).kind != TL_CELL_EMPTY;
    tl_put_format(text, "Figures are means over %zu %s", budgets.blocks.count,
                  has_gpus ? "GPUs" : "ranks");
    if (share_of(greatest, widest) - share_of(least, widest) >= 1)
        tl_put_format(text, ", which differ most in %s: from %.0f%% (%.*s) to %.0f%% (%.*s)",
                      tl_time_part_names[widest], share_of(least, widest), TL_SPELL(least->label),
                      share_of(greatest, widest), TL_SPELL(greatest->label));
    tl_put_char(text, '.');
    tl_breakdown_free(&budgets);
}

static const struct {
    const char *sheet, *heading;
    tl_meaning time;
    bool is_part_of_step;
} lists[TL_PART_LISTS] = {
    {"summary_by_work", "kind of work", {TL_IS_TIME}, true},
    {"summary_by_phase", "phase", {TL_IS_TIME}, true},
    {"serving_steps", "phase, one step of each", {TL_IS_TIME, TL_MEAN}},
    {"host_ops", "host op, in the whole trace", {TL_IS_HOST_TIME}},
};

typedef struct {
    const tl_sheet *sheet;
    uint32_t name, time, count;
    double source_count;
} part_rows;

static tl_cell read_part(const tl_at *at) {
    const part_rows *from = at->context;
    if (at->argument == TL_RANKING_NAME)
        return tl_sheet_get(from->sheet, at->index, from->name);
    double value = at->argument == TL_RANKING_TIME_US
                       ? tl_sheet_number(from->sheet, at->index, from->time, TL_US)
                       : tl_sheet_number(from->sheet, at->index, from->count, 0);
    return tl_number_cell(value / from->source_count);
}

tl_sheet *tl_parts_of_step(const tl_book *book, const tl_headline *headline, tl_part_list list) {
    static const tl_field fields[] = {
        {"name", TL_KEY, TL_GET(read_part, TL_RANKING_NAME), TL_IS_NAME},
        {"time_us", TL_SUM, TL_GET(read_part, TL_RANKING_TIME_US), TL_IS_TIME, TL_US},
        {"count", TL_SUM, TL_GET(read_part, TL_RANKING_COUNT), TL_IS_COUNT},
        {0},
    };
    const tl_sheet *sheet = tl_sheet_with(book, lists[list].sheet, TL_IS_NAME);
    if (!sheet)
        return NULL;
    part_rows from = {sheet, TL_COLUMN(sheet, TL_IS_NAME), tl_find_column(sheet, lists[list].time),
                      TL_COLUMN(sheet, TL_IS_COUNT), (double)tl_count_origins(sheet)};
    tl_indices rows = {0};
    for (uint32_t row = 0; row < sheet->row_count; row++)
        if (list != TL_BY_WORK ||
            !tl_text_is(tl_cell_text(tl_sheet_get(sheet, row, from.name)), "idle"))
            TL_PUSH(rows, row);
    tl_sheet_def def = {lists[list].heading, .fields = fields, .order = "time_us"};
    tl_sheet *ranking =
        tl_group_sheet(&def, &(tl_items){&from, .count = rows.count, .indices = rows.items});
    TL_RELEASE(rows);
    double whole_us = lists[list].is_part_of_step ? headline->split.total_us
                      : list == TL_BY_HOST_OP ? spread_of(ranking, TL_IS_TIME, TL_SUM, TL_US).mean *
                                                    (double)ranking->row_count
                                              : NAN;
    uint32_t share = tl_sheet_column_for(ranking, TL_TEXT("percent"));
    for (size_t row = 0; row < ranking->row_count; row++)
        tl_sheet_set(
            ranking, row, share,
            tl_number_cell(100 * tl_ratio(tl_sheet_number(ranking, row, TL_RANKING_TIME_US, TL_US),
                                          whole_us)));
    tl_text first = tl_cell_text(tl_sheet_get(ranking, 0, TL_RANKING_NAME));
    bool mostly_other =
        tl_text_is(first, "other") && tl_sheet_number(ranking, 0, share, 0) >= MOST_OTHER_PERCENT;
    bool says_nothing =
        list == TL_BY_PHASE ? mostly_other : list == TL_BY_SERVING_STEP && ranking->row_count == 1;
    if (ranking->row_count && !says_nothing)
        return ranking;
    tl_sheet_free(ranking);
    return NULL;
}
