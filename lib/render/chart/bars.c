/* Lists of named bars: top categories and ops, serving phases, the wait of each rank, and what
 * changed. */
#include "render/chart/chart.h"
#include "render/overview.h"
#include "render/spell.h"

enum { TOP_NAMES = 10, MOST_RANKS = 16, MOST_CHANGES = 14 };
enum { ROW_HEIGHT = 34, NAME_BASELINE = 13, BAR_TOP = 18, BAR_HEIGHT = 9, VALUE_MARGIN = 118 };

/* Less than this is rounding. */
static const double least_change_us = 0.01;

/* The name is in the plot's text. The bar runs between two percentages. */
static void draw_row(tl_plot *plot, double from, double to, const char *style, tl_buffer *value) {
    tl_text name = tl_arena_copy(&plot->arena, tl_buffer_text(&plot->text));
    tl_plot_heading(plot, plot->height + NAME_BASELINE);
    tl_plot_box(plot, (tl_box){0, plot->height + BAR_TOP, 100, BAR_HEIGHT}, "track");
    tl_put_format(&plot->text, "%s: ", tl_buffer_string(value));
    tl_put(&plot->text, name);
    tl_plot_box(plot, (tl_box){fmin(from, to), plot->height + BAR_TOP, fabs(to - from), BAR_HEIGHT},
                style);
    tl_put(&plot->text, tl_buffer_text(value));
    tl_plot_label(plot, 100, plot->height + BAR_TOP + BAR_HEIGHT, TL_ANCHOR_AFTER, "value");
    value->size = 0;
    plot->right_margin = VALUE_MARGIN;
    plot->height += ROW_HEIGHT;
}

static double longest_us(const tl_sheet *sheet, tl_role role) {
    double greatest = 0;
    for (size_t row = 0; row < sheet->row_count; row++)
        greatest = fmax(greatest, tl_number_of(sheet, row, role, TL_US));
    return greatest;
}

static bool draw_ranking(const tl_book *book, tl_plot *plot, tl_ranking_kind what) {
    tl_sheet *ranking = tl_ranking_of(book, what);
    if (!ranking)
        return false;
    tl_buffer value = {0};
    double longest = tl_cell_number(tl_sheet_get(ranking, 0, TL_RANKING_TIME_US));
    size_t count = longest > 0 ? TL_MIN(ranking->row_count, TOP_NAMES) : 0;
    for (size_t row = 0; row < count; row++) {
        double time_us = fmax(tl_cell_number(tl_sheet_get(ranking, row, TL_RANKING_TIME_US)), 0);
        tl_put_duration(&value, time_us);
        tl_put_format(&value, " (%.1f%%)",
                      fmax(tl_cell_number(tl_sheet_get(ranking, row, TL_RANKING_SHARE)), 0));
        tl_put_cell(&plot->text, tl_sheet_get(ranking, row, TL_RANKING_NAME));
        draw_row(plot, 0, 100 * time_us / longest, "blue", &value);
    }
    tl_put_format(&plot->note, "GPU time by %.*s, in the whole trace.", TL_SPELL(ranking->name));
    tl_plot_note_cut(plot, "top", count, ranking->row_count, "");
    tl_buffer_free(&value);
    tl_sheet_free(ranking);
    return count > 0;
}

bool tl_draw_categories(const tl_book *book, tl_plot *plot) {
    return draw_ranking(book, plot, TL_RANK_CATEGORIES);
}

bool tl_draw_ops(const tl_book *book, tl_plot *plot) {
    return draw_ranking(book, plot, TL_RANK_OPS);
}

bool tl_draw_phases(const tl_book *book, tl_plot *plot) {

    const tl_sheet *phases = tl_sheet_with(book, "phase_summary", TL_IS_GPU_TIME);
    if (!phases)
        return false;
    double longest = longest_us(phases, TL_IS_GPU_TIME);
    tl_buffer value = {0};
    for (size_t row = 0; row < TL_MIN(phases->row_count, TOP_NAMES); row++) {
        double time_us = fmax(tl_number_of(phases, row, TL_IS_GPU_TIME, TL_US), 0);
        double token_us = tl_number_of(phases, row, TL_IS_TOKEN_TIME, TL_US);
        tl_put_row_origin(&plot->text, phases, row);
        tl_put_string(&plot->text, plot->text.size ? ", " : "");
        tl_put_cell(&plot->text, tl_cell_of(phases, row, TL_IS_NAME));
        if (token_us > 0) {
            tl_put_string(&plot->text, ": ");
            tl_put_duration(&plot->text, token_us);
            tl_put_string(&plot->text, " a token");
        }
        tl_put_duration(&value, time_us);
        draw_row(plot, 0, 100 * time_us / longest, "purple", &value);
    }
    tl_put_string(&plot->note, "GPU time of the serving steps, by what they do.");
    tl_buffer_free(&value);
    return true;
}

bool tl_draw_skew(const tl_book *book, tl_plot *plot) {

    const tl_sheet *ranks = tl_sheet_with(book, "straggler_summary", TL_IS_WAIT);
    if (!ranks)
        return false;
    double longest = longest_us(ranks, TL_IS_WAIT);
    tl_buffer value = {0};
    size_t count = TL_MIN(ranks->row_count, MOST_RANKS);
    for (size_t row = 0; row < count; row++) {
        double wait_us = fmax(tl_number_of(ranks, row, TL_IS_WAIT, TL_US), 0);
        double last = tl_number_of(ranks, row, TL_IS_SHARE, TL_PERCENT);
        tl_put_row_origin(&plot->text, ranks, row);
        if (last > 0)
            tl_put_format(&plot->text, ", last to arrive in %.0f%%", last);
        tl_put_duration(&value, wait_us);
        tl_put_string(&value, " waiting");
        draw_row(plot, 0, 100 * wait_us / longest, "orange", &value);
    }
    tl_put_string(&plot->note, "Time spent waiting for other ranks in collectives. The straggler "
                               "waits least, and comes first.");
    tl_plot_note_cut(plot, "first", count, ranks->row_count, " ranks");
    tl_buffer_free(&value);
    return true;
}

/* A new sheet of the parts that changed, largest first, with the small ones lumped together. The
 * first row of `parts` is their total. */
static tl_sheet *changes_of(const tl_sheet *parts) {
    static const tl_sort_key by_size[] = {{"size", true}, {0}};
    tl_sheet *changes = tl_sheet_new(TL_TEXT("changes"));
    for (size_t row = 1; row < parts->row_count; row++) {
        double delta = tl_sheet_number(parts, row, TL_COLUMN(parts, .how = TL_DIFFERENCE), TL_US);
        if (!(fabs(delta) >= least_change_us))
            continue;
        tl_sheet_add_row(changes);
        tl_sheet_put(changes, "part", tl_cell_of(parts, row, TL_IS_NAME));
        tl_sheet_put(changes, "delta", tl_number_cell(delta));
        tl_sheet_put(changes, "size", tl_number_cell(fabs(delta)));
    }
    tl_sheet_sort(changes, by_size);
    if (changes->row_count <= MOST_CHANGES)
        return changes;
    double rest = 0;
    for (size_t row = MOST_CHANGES - 1; row < changes->row_count; row++)
        rest += tl_number_under(changes, row, "delta");
    tl_sheet_keep_first(changes, MOST_CHANGES);
    tl_sheet_put(changes, "part", tl_string_cell("all other parts"));
    tl_sheet_put(changes, "delta", tl_number_cell(rest));
    return changes;
}

static void put_change(tl_buffer *buffer, double delta_us) {
    tl_put_string(buffer, delta_us > 0 ? "+" : delta_us < 0 ? "−" : "");
    tl_put_duration(buffer, fabs(delta_us));
}

static void draw_changes(tl_plot *plot, const tl_sheet *changes) {
    double level = 0;
    double least = 0;
    double greatest = 0;
    for (size_t row = 0; row < changes->row_count; row++) {
        level += tl_number_under(changes, row, "delta");
        least = fmin(least, level);
        greatest = fmax(greatest, level);
    }
    double scale = 100 / (greatest - least);
    tl_buffer value = {0};
    level = -least;
    for (size_t row = 0; row < changes->row_count; row++) {
        double delta = tl_number_under(changes, row, "delta");
        tl_put_cell(&plot->text, tl_cell_under(changes, row, "part"));
        put_change(&value, delta);
        draw_row(plot, scale * level, scale * (level + delta), delta > 0 ? "red" : "green", &value);
        level += delta;
        tl_plot_line(plot,
                     (tl_box){scale * level, plot->height - ROW_HEIGHT + BAR_TOP, 0,
                              ROW_HEIGHT + BAR_HEIGHT},
                     "guide");
    }
    tl_put_string(&plot->text, "in all");
    put_change(&value, level + least);
    draw_row(plot, -scale * least, scale * level, "blue", &value);
    tl_buffer_free(&value);
}

bool tl_draw_waterfall(const tl_book *book, tl_plot *plot) {
    const tl_sheet *parts = tl_sheet_with(book, "diff_waterfall", TL_IS_BASELINE);
    if (!parts)
        return false;
    tl_put_string(&plot->note, "From ");
    tl_put_duration(&plot->note, tl_number_of(parts, 0, TL_IS_BASELINE, TL_US));
    tl_put_string(&plot->note, " in the first trace to ");
    tl_put_duration(&plot->note, tl_number_of(parts, 0, TL_IS_VARIANT, TL_US));
    tl_put_string(&plot->note, " in the second. Each bar starts where the one above it ends.");
    tl_plot_legend(plot, "red", TL_TEXT("slower"));
    tl_plot_legend(plot, "green", TL_TEXT("faster"));
    tl_sheet *changes = changes_of(parts);
    draw_changes(plot, changes);
    tl_sheet_free(changes);
    return true;
}
