/* The heat map of what each rank sends to each other in all-to-all collectives. */
#include "render/chart/chart.h"
#include "render/overview.h"
#include "render/spell.h"

enum { MOST_CELLS = 32, MOST_FIGURES = 8, MOST_LABELS = 8, TOP = 38, SIDE = 288 };

/* With more ranks than cells along a side, a cell is the sum of a square of them. */
typedef struct {
    double first_rank, last_rank, ranks_per_cell;
    int count;
    double sent_mb[MOST_CELLS][MOST_CELLS], most_mb;
} matrix;

static bool is_rank(double value) {
    return value >= 0 && value <= UINT32_MAX;
}

static bool fill(matrix *cells, const tl_sheet *sheet) {
    *cells = (matrix){INFINITY, -INFINITY};
    for (size_t row = 0; row < sheet->row_count; row++) {
        double from = floor(tl_number_of(sheet, row, TL_IS_SENDER, TL_NO_UNIT));
        double to = floor(tl_number_of(sheet, row, TL_IS_RECEIVER, TL_NO_UNIT));
        if (!is_rank(from) || !is_rank(to))
            return false;
        cells->first_rank = fmin(cells->first_rank, fmin(from, to));
        cells->last_rank = fmax(cells->last_rank, fmax(from, to));
    }
    double ranks = cells->last_rank - cells->first_rank + 1;
    cells->ranks_per_cell = ceil(ranks / MOST_CELLS);
    cells->count = (int)ceil(ranks / cells->ranks_per_cell);
    for (size_t row = 0; row < sheet->row_count; row++) {
        double from = floor(tl_number_of(sheet, row, TL_IS_SENDER, TL_NO_UNIT)) - cells->first_rank;
        double to = floor(tl_number_of(sheet, row, TL_IS_RECEIVER, TL_NO_UNIT)) - cells->first_rank;
        double *sum =
            &cells->sent_mb[(int)(from / cells->ranks_per_cell)][(int)(to / cells->ranks_per_cell)];
        *sum += fmax(tl_number_of(sheet, row, TL_IS_BYTES, TL_MIB), 0);
        cells->most_mb = fmax(cells->most_mb, *sum);
    }
    return true;
}

static double rank_at(const matrix *cells, int place) {
    return cells->first_rank + place * cells->ranks_per_cell;
}

static void put_ranks(tl_buffer *text, const matrix *cells, int place) {
    double last = fmin(rank_at(cells, place + 1) - 1, cells->last_rank);
    tl_put_format(text, "rank %.0f", rank_at(cells, place));
    if (last > rank_at(cells, place))
        tl_put_format(text, "–%.0f", last);
}

static void draw_cell(tl_plot *plot, const matrix *cells, int from, int to) {
    double sent_mb = cells->sent_mb[from][to];
    double width = 100.0 / cells->count;
    double height = (double)SIDE / cells->count;
    double share = sent_mb > 0 ? fmin(sent_mb / cells->most_mb, 1) : 0;
    put_ranks(&plot->text, cells, from);
    tl_put_string(&plot->text, " to ");
    put_ranks(&plot->text, cells, to);
    tl_put_string(&plot->text, ": ");
    tl_put_figure(&plot->text, sent_mb);
    tl_put_string(&plot->text, " MB");
    tl_put_format(&plot->body, "<g fill-opacity=\"%.2f\">", 0.06 + 0.8 * share);
    tl_plot_box(plot, (tl_box){to * width, TOP + from * height, 0.96 * width, height - 1},
                sent_mb > 0 ? "blue" : "grey");
    tl_put_string(&plot->body, "</g>");
    if (cells->count > MOST_FIGURES)
        return;
    if (sent_mb < 100)
        tl_put_grouped(&plot->text, sent_mb, sent_mb < 1 ? 2 : 1);
    else
        tl_put_figure(&plot->text, sent_mb);
    tl_plot_label(plot, (to + 0.48) * width, TOP + (from + 0.5) * height + 4, TL_ANCHOR_MIDDLE,
                  "figure");
}

bool tl_draw_traffic(const tl_book *book, tl_plot *plot) {
    const tl_sheet *sheet = tl_sheet_with(book, "nccl_all2allv_heatmap", TL_IS_BYTES);
    matrix *cells = TL_ARENA_NEW(&plot->arena, matrix, 1);
    if (!sheet || !fill(cells, sheet))
        return false;
    for (int from = 0; from < cells->count; from++)
        for (int to = 0; to < cells->count; to++)
            draw_cell(plot, cells, from, to);
    for (int place = 0; place < cells->count; place += (cells->count - 1) / MOST_LABELS + 1) {
        double middle = (place + 0.5) / cells->count;
        tl_put_format(&plot->text, "%.0f", rank_at(cells, place));
        tl_plot_label(plot, 100 * middle, TOP - 7, TL_ANCHOR_MIDDLE, "faint");
        tl_put_format(&plot->text, "%.0f", rank_at(cells, place));
        tl_plot_label(plot, 0, TOP + SIDE * middle + 4, TL_ANCHOR_BEFORE, "faint");
    }
    tl_put_string(&plot->text, "to rank");
    tl_plot_label(plot, 50, 12, TL_ANCHOR_MIDDLE, "name");
    tl_put_string(&plot->text, "from");
    tl_plot_label(plot, 0, TOP - 7, TL_ANCHOR_BEFORE, "name");
    tl_put_string(&plot->note,
                  "Megabytes that each rank sent to each other. The strongest colour is ");
    tl_put_figure(&plot->note, cells->most_mb);
    tl_put_string(&plot->note, " MB.");
    plot->left_margin = 38;
    plot->height = TOP + SIDE;
    return true;
}
