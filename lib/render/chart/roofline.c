/* The roofline: each shape of each op by its arithmetic intensity and its rate. */
#include "render/chart/chart.h"
#include "render/overview.h"
#include "render/roof.h"
#include "render/spell.h"

enum { MOST_POINTS = 1500, MOST_DECADES = 7, TOP = 22, BOTTOM = 422, LABEL_HEIGHT = 14 };

/* The columns of the chart's own sheet of points. */
#define TIME "time_us"
#define RATE "rate"
#define INTENSITY "intensity"

static const double least_share_of_longest = 0.002;
static const double headroom = 0.25; /* in decades */

/* Powers of ten; the least is a whole one. */
typedef struct {
    double least, greatest;
} decades;

typedef struct {
    tl_plot *plot;
    decades x, y;
} frame;

static void gather(tl_sheet *points, const tl_sheet *sheet) {
    uint32_t rates = TL_COLUMN(sheet, TL_IS_FLOP_RATE, TL_MEAN);
    uint32_t roof_shares = TL_COLUMN(sheet, TL_IS_ROOFLINE_SHARE, TL_MEAN);
    tl_sheet_describe(points, TL_TEXT(RATE), (tl_meaning){TL_IS_FLOP_RATE, TL_MEAN});
    for (size_t row = 0; row < sheet->row_count; row++) {
        double intensity = tl_number_of(sheet, row, TL_IS_INTENSITY, TL_FLOP_PER_BYTE);
        double rate = tl_sheet_number(sheet, row, rates, TL_TFLOP_PER_S);
        if (!(intensity > 0 && rate > 0))
            continue;
        tl_text category = tl_cell_text(tl_cell_of(sheet, row, TL_IS_CATEGORY));
        size_t point = tl_sheet_add_row(points);
        tl_sheet_put(points, "name", tl_cell_of(sheet, row, TL_IS_NAME));
        tl_sheet_put(points, "group", tl_text_cell(category.size ? category : sheet->name));
        tl_sheet_put(points, "dims", tl_cell_of(sheet, row, TL_IS_SHAPES));
        tl_sheet_put(points, INTENSITY, tl_number_cell(intensity));
        tl_sheet_put(points, RATE, tl_number_cell(rate));
        tl_sheet_put(points, TIME,
                     tl_number_cell(fmax(tl_number_of(sheet, row, TL_IS_GPU_TIME, TL_US), 0)));
        tl_sheet_put(points, "roof", tl_sheet_get(sheet, row, roof_shares));
        if (TL_COLUMN(sheet, TL_IS_PRECISION) != TL_NONE)
            tl_sheet_set(
                points, point,
                tl_sheet_describe(points, TL_TEXT("precision"), (tl_meaning){TL_IS_PRECISION}),
                tl_cell_of(sheet, row, TL_IS_PRECISION));
    }
}

/* A new sheet, by time descending. The unified sheet counts each kernel once, so it goes alone. */
static tl_sheet *points_of(const tl_book *book) {
    static const tl_sort_key by_time[] = {{TIME, true}, {0}};
    tl_sheet *points = tl_sheet_new(TL_TEXT("points"));
    const tl_sheet *unified = tl_book_find(book, "unified_perf_summary");
    TL_EACH(sheet, book->sheets)
        if (unified ? *sheet == unified : tl_is_family_sheet(*sheet))
            gather(points, *sheet);
    tl_sheet_sort(points, by_time);
    return points;
}

static void include(decades *range, double value) {
    range->least = fmin(range->least, floor(log10(value) - 0.05));
    range->greatest = fmax(range->greatest, log10(value) + headroom);
}

/* From 0 to 1. What lies outside is drawn at the edge. */
static double place_in(decades range, double value) {
    return fmin(fmax((log10(value) - range.least) / (range.greatest - range.least), 0), 1);
}

static double x_of(const frame *axes, double intensity) {
    return 100 * place_in(axes->x, intensity);
}

static double y_of(const frame *axes, double rate) {
    return BOTTOM - (BOTTOM - TOP) * place_in(axes->y, rate);
}

/* Points that take next to no time do not stretch the axes. */
static frame frame_for(tl_plot *plot, const tl_sheet *points, const tl_roof *roof) {
    frame axes = {plot, {INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
    double least_time_us = least_share_of_longest * tl_number_under(points, 0, TIME);
    for (size_t row = 0;
         row < points->row_count && !(tl_number_under(points, row, TIME) < least_time_us); row++) {
        include(&axes.x, tl_number_under(points, row, INTENSITY));
        include(&axes.y, tl_number_under(points, row, RATE));
    }
    TL_EACH(ceiling, roof->ceilings) {
        include(&axes.x, ceiling->tflops / roof->tb_per_s);
        include(&axes.y, ceiling->tflops);
    }
    axes.x.least = fmax(axes.x.least, ceil(axes.x.greatest) - MOST_DECADES);
    axes.y.least = fmax(axes.y.least, ceil(axes.y.greatest) - MOST_DECADES);
    return axes;
}

static bool has_all_within(const frame *axes, const tl_sheet *points) {
    for (size_t row = 0; row < points->row_count; row++) {
        double x = place_in(axes->x, tl_number_under(points, row, INTENSITY));
        double y = place_in(axes->y, tl_number_under(points, row, RATE));
        if (fmin(x, y) == 0 || fmax(x, y) == 1)
            return false;
    }
    return true;
}

static void draw_axes(const frame *axes) {
    tl_plot *plot = axes->plot;
    for (int decade = 0; decade <= MOST_DECADES; decade++) {
        double intensity = pow(10, axes->x.least + decade);
        double rate = pow(10, axes->y.least + decade);
        if (axes->x.least + decade <= axes->x.greatest) {
            tl_plot_line(plot, (tl_box){x_of(axes, intensity), TOP, 0, BOTTOM - TOP}, "grid");
            tl_put_figure(&plot->text, intensity);
            tl_plot_label(plot, x_of(axes, intensity), BOTTOM + 18, TL_ANCHOR_MIDDLE, "faint");
        }
        if (axes->y.least + decade <= axes->y.greatest) {
            tl_plot_line(plot, (tl_box){0, y_of(axes, rate), 100, 0}, "grid");
            tl_put_figure(&plot->text, rate);
            tl_plot_label(plot, 0, y_of(axes, rate) + 4, TL_ANCHOR_BEFORE, "faint");
        }
    }
    tl_put_string(&plot->text, "TFLOPS/s");
    tl_plot_label(plot, 0, TOP - 10, TL_ANCHOR_MIDDLE, "name");
    tl_put_string(&plot->text, "FLOPs per byte moved");
    tl_plot_label(plot, 50, BOTTOM + 38, TL_ANCHOR_MIDDLE, "name");
    plot->height = BOTTOM + 44;
    plot->left_margin = 48;
    plot->right_margin = 20;
}

/* A ceiling's label lies at the left, above the slope, where no op can be. */
static void draw_roof(const frame *axes, const tl_roof *roof) {
    tl_plot *plot = axes->plot;
    double label_y = 0;
    TL_EACH(ceiling, roof->ceilings) {
        double ridge = x_of(axes, ceiling->tflops / roof->tb_per_s);
        double y = y_of(axes, ceiling->tflops);
        tl_plot_line(plot, (tl_box){0, y, ridge, 0}, "guide");
        tl_plot_line(plot, (tl_box){ridge, y, 100 - ridge, 0}, "roof");
        label_y = y - 4 >= label_y + LABEL_HEIGHT ? y - 4 : fmax(y + 12, label_y + LABEL_HEIGHT);
        tl_put_format(&plot->text, "%.*s: ", TL_BRIEF(ceiling->spec));
        tl_put_figure(&plot->text, ceiling->tflops);
        tl_plot_label(plot, 0, label_y, TL_ANCHOR_AFTER, "value");
    }
    double start = fmax(pow(10, axes->x.least), pow(10, axes->y.least) / roof->tb_per_s);
    double end = roof->ceilings.items[0].tflops / roof->tb_per_s;
    double x = x_of(axes, start);
    double y = y_of(axes, start * roof->tb_per_s);
    tl_box slope = {x, y, x_of(axes, end) - x, y_of(axes, end * roof->tb_per_s) - y};
    tl_plot_line(plot, slope, "roof");
    tl_put_figure(&plot->text, roof->tb_per_s);
    tl_put_string(&plot->text, " TB/s");
    tl_plot_label(plot, x + slope.width / 3, y + slope.height / 3 - 8, TL_ANCHOR_END, "value");
}

static void put_tip(tl_buffer *tip, const tl_sheet *points, size_t row) {
    enum { LONGEST_NAME = 100 };
    tl_put(tip, tl_text_characters(tl_cell_text(tl_cell_under(points, row, "name")), LONGEST_NAME));
    tl_put_string(tip, ": ");
    tl_put_duration(tip, tl_number_under(points, row, TIME));
    tl_put_string(tip, ", ");
    tl_put_figure(tip, tl_number_under(points, row, RATE));
    tl_put_string(tip, " TFLOPS/s at ");
    tl_put_figure(tip, tl_number_under(points, row, INTENSITY));
    tl_put_string(tip, " FLOPs per byte");
    if (tl_number_under(points, row, "roof") > 0)
        tl_put_format(tip, ", %.0f%% of its roof", tl_number_under(points, row, "roof"));
    tl_put_string(tip, "; ");
    tl_put_cell(tip, tl_cell_under(points, row, "dims"));
}

/* The large go first, so that they hide none of the small. */
static void draw_points(const frame *axes, const tl_sheet *points) {
    enum { LEAST_RADIUS = 3, GREATEST_RADIUS = 20 };
    tl_plot *plot = axes->plot;
    tl_strings groups = {0};
    double longest = tl_number_under(points, 0, TIME);
    tl_put_string(&plot->body, "<g class=\"dots\">");
    for (size_t row = 0; row < TL_MIN(points->row_count, MOST_POINTS); row++) {
        tl_text group = tl_cell_text(tl_cell_under(points, row, "group"));
        size_t series = tl_intern(&groups, group);
        series = TL_MIN(series, TL_SERIES_STYLES - 1);
        if (series == plot->legend.count)
            tl_plot_legend(plot, tl_series_styles[series],
                           series < TL_SERIES_STYLES - 1 ? group : TL_TEXT("the rest"));
        put_tip(&plot->text, points, row);
        double radius = GREATEST_RADIUS * sqrt(tl_number_under(points, row, TIME) / longest);
        tl_plot_dot(plot, x_of(axes, tl_number_under(points, row, INTENSITY)),
                    y_of(axes, tl_number_under(points, row, RATE)), fmax(radius, LEAST_RADIUS),
                    tl_series_styles[series]);
    }
    tl_put_string(&plot->body, "</g>");
    tl_strings_free(&groups);
}

bool tl_draw_roofline(const tl_book *book, tl_plot *plot) {
    tl_sheet *points = points_of(book);
    bool drawn = points->row_count > 0;
    if (drawn) {
        tl_roof roof = tl_roof_of(&book->facts, points);
        tl_put_format(&plot->note, "A point for each op and shape; its area is its GPU time. %s",
                      roof.ceilings.count
                          ? "A large point far below its roof has the most to gain."
                          : "This GPU's limits are not known; tl-perf --gpu draws its roof.");
        tl_plot_note_cut(plot, "top", MOST_POINTS, points->row_count, "");
        frame axes = frame_for(plot, points, &roof);
        if (!has_all_within(&axes, points))
            tl_put_string(&plot->note, " Points beyond the axes lie at the edge.");
        draw_axes(&axes);
        if (roof.ceilings.count)
            draw_roof(&axes, &roof);
        draw_points(&axes, points);
        tl_roof_free(&roof);
    }
    tl_sheet_free(points);
    return drawn;
}
