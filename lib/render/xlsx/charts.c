#include "render/xlsx/charts.h"

#include "render/overview.h"
#include "render/roof.h"
#include "render/spell.h"

enum { TOP_OPS = 10, MOST_POINTS = 2000, GRID_COLOUR = 0xE2E2E2, ROOF_COLOUR = 0x555555 };

/* Sizes in pixels. */
enum { USUAL_WIDTH = 480, USUAL_HEIGHT = 288, WIDTH = 720, ROW_HEIGHT = 20, MARGIN = 20 };

const lxw_color_t tl_part_colours[TL_PART_COUNT] = {0x2F74C8, 0xE8833A, 0x2FA388, 0xB9C0CA};

typedef struct {
    tl_workbook *filling;
    const tl_book *book;
    lxw_worksheet *const *worksheets;
    tl_chart_place place;
} chart_writer;

static lxw_worksheet *worksheet_of(const chart_writer *charts, const tl_sheet *sheet) {
    size_t place = 0;
    while (charts->book->sheets.items[place] != sheet)
        place++;
    return charts->worksheets[place];
}

/* Whether a chart can refer to these columns: they exist, and lie on the first worksheet. */
static bool can_chart(const tl_sheet *sheet, uint32_t first, uint32_t second) {
    return first != TL_NONE && second != TL_NONE && sheet->columns.count < LXW_COL_MAX - 1;
}

lxw_chart *tl_new_chart(lxw_workbook *workbook, uint8_t type, const char *title) {
    lxw_chart *chart = workbook_add_chart(workbook, type);
    if (!chart)
        tl_out_of_memory();
    chart_title_set_name(chart, title);
    chart_title_set_name_font(chart, &(lxw_chart_font){.size = 12, .bold = true});
    chart_axis_major_gridlines_set_line(type == LXW_CHART_SCATTER ? chart->y_axis : chart->x_axis,
                                        &(lxw_chart_line){.color = GRID_COLOUR});
    chart_legend_set_position(chart, LXW_CHART_LEGEND_BOTTOM);
    return chart;
}

void tl_place_chart(tl_chart_place *place, lxw_chart *chart, uint32_t height) {
    lxw_chart_options options = {
        .x_offset = MARGIN,
        .x_scale = (double)WIDTH / USUAL_WIDTH,
        .y_scale = (double)height / USUAL_HEIGHT,
        .object_position = LXW_OBJECT_MOVE_DONT_SIZE,
    };
    worksheet_insert_chart_opt(place->worksheet, place->row, place->column, chart, &options);
    place->row += (height + MARGIN) / ROW_HEIGHT;
}

/* With no place for all, a chart lies beside the sheet that it reads. */
static void place_chart(chart_writer *charts, lxw_chart *chart, const tl_sheet *sheet,
                        uint32_t height) {
    tl_chart_place beside = {worksheet_of(charts, sheet), 1, (lxw_col_t)sheet->columns.count};
    tl_place_chart(charts->place.worksheet ? &charts->place : &beside, chart, height);
    if (!charts->place.worksheet)
        worksheet_fit_to_pages(beside.worksheet, 1, 0);
}

static lxw_chart_series *add_columns(const chart_writer *charts, lxw_chart *chart,
                                     const tl_sheet *sheet, size_t count, uint32_t x, uint32_t y) {
    return tl_add_series(chart, worksheet_of(charts, sheet)->name, 0, count,
                         tl_worksheet_column(charts->filling, sheet, x),
                         tl_worksheet_column(charts->filling, sheet, y));
}

lxw_chart_series *tl_add_series(lxw_chart *chart, const char *worksheet, size_t first, size_t count,
                                uint32_t x, uint32_t y) {
    lxw_chart_series *series = chart_add_series(chart, NULL, NULL);
    if (!series)
        tl_out_of_memory();
    lxw_row_t top = (lxw_row_t)first + 1;
    lxw_row_t bottom = (lxw_row_t)(first + count);
    chart_series_set_values(series, worksheet, top, (lxw_col_t)y, bottom, (lxw_col_t)y);
    if (x != TL_NONE)
        chart_series_set_categories(series, worksheet, top, (lxw_col_t)x, bottom, (lxw_col_t)x);
    return series;
}

/* The number of rows, up to `most`, that are of the same rank or GPU as the first. Appends to the
 * title which that is. */
static size_t first_block(const tl_sheet *sheet, size_t most, tl_buffer *title) {
    tl_buffer first = {0};
    tl_buffer origin = {0};
    tl_put_row_origin(&first, sheet, 0);
    size_t count = 0;
    for (; count < TL_MIN(sheet->row_count, most); count++) {
        origin.size = 0;
        tl_put_row_origin(&origin, sheet, count);
        if (!tl_text_equal(tl_buffer_text(&origin), tl_buffer_text(&first)))
            break;
    }
    tl_put_string(title, first.size ? ", " : "");
    tl_put_legible(title, tl_buffer_text(&first), TL_KEEP_PRINTABLE);
    tl_buffer_free(&first);
    tl_buffer_free(&origin);
    return count;
}

static const char *unit_of(const tl_sheet *sheet, uint32_t column) {
    tl_unit unit = sheet->columns.items[column].meaning.unit;
    return unit == TL_US ? "µs" : tl_unit_name(unit);
}

static void add_breakdown(chart_writer *charts) {
    enum { MOST_ROWS = 16, HEIGHT = 160 };
    const tl_sheet *sheet = tl_sheet_with(charts->book, "gpu_timeline", TL_IS_GPU_TIME);
    uint32_t name = TL_COLUMN(sheet, TL_IS_NAME);
    uint32_t time = TL_COLUMN(sheet, TL_IS_GPU_TIME);
    if (!can_chart(sheet, name, time))
        return;
    const char *worksheet = worksheet_of(charts, sheet)->name;
    tl_buffer title = {0};
    tl_put_format(&title, "GPU time (%s)", unit_of(sheet, time));
    lxw_chart *chart = NULL;
    size_t count = first_block(sheet, MOST_ROWS, &title);
    for (size_t row = 0; row < count; row++) {
        tl_time_part part = tl_time_part_of(tl_cell_text(tl_sheet_get(sheet, row, name)));
        if (part == TL_PART_COUNT || !(tl_sheet_number(sheet, row, time, TL_NO_UNIT) > 0))
            continue;
        chart = chart ? chart
                      : tl_new_chart(charts->filling->workbook, LXW_CHART_BAR_STACKED,
                                     tl_buffer_string(&title));
        lxw_chart_series *series = tl_add_series(chart, worksheet, row, 1, TL_NONE, time);
        chart_series_set_name_range(series, worksheet, (lxw_row_t)row + 1, (lxw_col_t)name);
        chart_series_set_fill(series, &(lxw_chart_fill){.color = tl_part_colours[part]});
        chart_series_set_line(series, &(lxw_chart_line){.color = LXW_COLOR_WHITE});
    }
    tl_buffer_free(&title);
    if (!chart)
        return;
    chart_axis_off(chart->y_axis);
    chart_axis_set_min(chart->x_axis, 0);
    chart_axis_set_num_format(chart->x_axis, "General");
    chart_set_series_gap(chart, 30);
    place_chart(charts, chart, sheet, HEIGHT);
}

void tl_style_bars(lxw_chart *chart, lxw_chart_series *series) {
    chart_series_set_fill(series, &(lxw_chart_fill){.color = tl_part_colours[TL_PART_COMPUTE]});
    chart_legend_set_position(chart, LXW_CHART_LEGEND_NONE);
    chart_axis_set_reverse(chart->y_axis);
    chart_axis_set_min(chart->x_axis, 0);
    chart_axis_set_num_format(chart->x_axis, "General");
    chart_set_series_gap(chart, 40);
}

static void add_top_ops(chart_writer *charts) {
    enum { HEIGHT = 300 };
    tl_totals ops = tl_ranking_source(charts->book, TL_RANK_OPS);
    const tl_sheet *sheet = ops.sheet;
    if (!sheet || !can_chart(sheet, ops.name, ops.time))
        return;
    tl_buffer title = {0};

    tl_put_format(&title, "Top %ss by GPU time (%s)", ops.noun, unit_of(sheet, ops.time));
    size_t count = TL_COLUMN(sheet, TL_IS_RECOMPUTE) == TL_NONE
                       ? first_block(sheet, TOP_OPS, &title)
                       : TL_MIN(sheet->row_count, TOP_OPS);
    lxw_chart *chart =
        tl_new_chart(charts->filling->workbook, LXW_CHART_BAR, tl_buffer_string(&title));
    tl_buffer_free(&title);
    lxw_chart_series *series = add_columns(charts, chart, sheet, count, ops.name, ops.time);
    tl_style_bars(chart, series);
    place_chart(charts, chart, sheet, HEIGHT);
}

static void add_ceiling(lxw_chart *chart, tl_sheet *source, const tl_roof *roof,
                        const tl_ceiling *ceiling, const double span[2]) {
    static const uint8_t dashes[] = {LXW_CHART_LINE_DASH_SOLID, LXW_CHART_LINE_DASH_DASH,
                                     LXW_CHART_LINE_DASH_SQUARE_DOT, LXW_CHART_LINE_DASH_DASH_DOT};
    double ridge = ceiling->tflops / roof->tb_per_s;
    const double corners[] = {fmin(span[0], ridge), ridge, fmax(span[1], ridge)};
    size_t first = source->row_count;
    for (size_t i = 0; i < TL_COUNT_OF(corners); i++) {
        tl_sheet_add_row(source);
        tl_sheet_put(source, "item", tl_string_cell("roofline corner"));
        tl_sheet_put(source, "value", tl_text_cell(ceiling->spec));
        tl_sheet_put(source, "FLOPS/Byte", tl_number_cell(corners[i]));
        tl_sheet_put(source, "TFLOPS/s",
                     tl_number_cell(fmin(ceiling->tflops, corners[i] * roof->tb_per_s)));
    }
    lxw_chart_series *series =
        tl_add_series(chart, "source", first, TL_COUNT_OF(corners),
                      tl_sheet_find(source, "FLOPS/Byte"), tl_sheet_find(source, "TFLOPS/s"));
    chart_series_set_name_range(series, "source", (lxw_row_t)first + 1,
                                (lxw_col_t)tl_sheet_find(source, "value"));
    chart_series_set_marker_type(series, LXW_CHART_MARKER_NONE);
    uint8_t dash = dashes[(size_t)(ceiling - roof->ceilings.items) % TL_COUNT_OF(dashes)];
    chart_series_set_line(series,
                          &(lxw_chart_line){ROOF_COLOUR, .width = 1.25F, .dash_type = dash});
}

static void set_log_axis(lxw_chart_axis *axis, const char *name, double least) {
    chart_axis_set_name(axis, name);
    chart_axis_set_log_base(axis, 10);
    chart_axis_set_min(axis, least);
    chart_axis_set_crossing(axis, least);
    chart_axis_set_num_format(axis, "General");
}

static void add_roofline(chart_writer *charts, tl_sheet *source) {
    enum { HEIGHT = 400 };
    const tl_sheet *sheet = tl_book_find(charts->book, "unified_perf_summary");
    uint32_t x = TL_COLUMN(sheet, TL_IS_INTENSITY);
    uint32_t y = TL_COLUMN(sheet, TL_IS_FLOP_RATE, TL_MEAN);
    if (!can_chart(sheet, x, y))
        return;
    size_t count = TL_MIN(sheet->row_count, MOST_POINTS);
    double span[2] = {INFINITY, 0};
    double least_rate = INFINITY;
    double top_rate = 0;
    for (size_t row = 0; row < count; row++) {
        double intensity = tl_sheet_number(sheet, row, x, TL_FLOP_PER_BYTE);
        double rate = tl_sheet_number(sheet, row, y, TL_TFLOP_PER_S);
        if (intensity > 0 && rate > 0) {
            span[0] = fmin(span[0], pow(10, floor(log10(intensity))));
            span[1] = fmax(span[1], pow(10, ceil(log10(intensity))));
            least_rate = fmin(least_rate, pow(10, floor(log10(rate))));
            top_rate = fmax(top_rate, pow(10, floor(log10(rate))));
        }
    }
    if (span[1] == 0)
        return;
    lxw_chart *chart = tl_new_chart(charts->filling->workbook, LXW_CHART_SCATTER, "Roofline");
    lxw_chart_series *series = add_columns(charts, chart, sheet, count, x, y);
    chart_series_set_name(series, "ops, by shape");
    chart_series_set_marker_type(series, LXW_CHART_MARKER_CIRCLE);
    chart_series_set_marker_size(series, 6);
    chart_series_set_marker_fill(series,
                                 &(lxw_chart_fill){.color = tl_part_colours[TL_PART_COMPUTE]});
    chart_series_set_marker_line(series, &(lxw_chart_line){.none = true});
    tl_roof roof = tl_roof_of(&charts->book->facts, sheet);
    for (size_t i = 0; i < roof.ceilings.count && source->row_count < MOST_POINTS; i++)
        add_ceiling(chart, source, &roof, &roof.ceilings.items[i], span);
    tl_roof_free(&roof);
    set_log_axis(chart->x_axis, "FLOPS/Byte", span[0]);
    set_log_axis(chart->y_axis, "TFLOPS/s", fmax(least_rate, top_rate / 1e5));
    place_chart(charts, chart, sheet, HEIGHT);
}

void tl_xlsx_add_charts(tl_workbook *filling, const tl_book *book, lxw_worksheet *const *worksheets,
                        tl_sheet *source, tl_chart_place place) {
    chart_writer charts = {filling, book, worksheets, place};
    const tl_sheet *timeline = tl_book_find(book, "gpu_timeline");
    if (!place.worksheet &&
        can_chart(timeline, TL_COLUMN(timeline, TL_IS_NAME), TL_COLUMN(timeline, TL_IS_GPU_TIME))) {
        charts.place = (tl_chart_place){worksheet_of(&charts, timeline), 1,
                                        (lxw_col_t)timeline->columns.count};
        worksheet_fit_to_pages(charts.place.worksheet, 1, 1);
        add_breakdown(&charts);
    }
    add_top_ops(&charts);
    add_roofline(&charts, source);
}
