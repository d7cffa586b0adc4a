/* The timeline: how busy each stream is, and with what. */
#include "base/sort.h"
#include "render/chart/chart.h"
#include "render/overview.h"
#include "render/spell.h"

/* Whatever bins the sheet has are averaged into SLICES equal ones. */
enum { SLICES = 600, LEVELS = 50, KINDS = TL_PART_IDLE, MOST_LANES = 24 };
enum { NAME_HEIGHT = 19, LANE_HEIGHT = 32, LANE_GAP = 7 };

static const char *const kind_names[KINDS] = {"compute", "communication", "copies"};

typedef struct {
    const tl_sheet *sheet;
    double start_us, span_us;
    tl_strings names;   /* of the lanes */
    tl_doubles busy_us; /* of the lanes */
    tl_indices lane_of_row;
} timeline;

static double fraction_of(const timeline *time, size_t row, size_t kind) {
    return fmin(fmax(tl_number_of(time->sheet, row, tl_time_part_roles[kind], TL_FRACTION), 0), 1);
}

static void find_lanes(timeline *time) {
    tl_buffer name = {0};
    double end_us = -INFINITY;
    for (size_t row = 0; row < time->sheet->row_count; row++) {
        double start_us = tl_number_of(time->sheet, row, TL_IS_START, TL_US);
        double width_us = fmax(tl_number_of(time->sheet, row, TL_IS_TIME, TL_US), 0);
        time->start_us = fmin(time->start_us, start_us);
        end_us = fmax(end_us, start_us + width_us);
        name.size = 0;
        tl_put_row_origin(&name, time->sheet, row);
        tl_cell stream = tl_cell_of(time->sheet, row, TL_IS_STREAM);
        if (stream.kind != TL_CELL_EMPTY)
            tl_put_string(&name, name.size ? ", stream " : "stream ");
        tl_put_cell(&name, stream);
        tl_id lane = tl_intern(&time->names, tl_buffer_text(&name));
        if (lane == time->busy_us.count)
            TL_PUSH(time->busy_us, 0);
        for (size_t kind = 0; kind < KINDS; kind++)
            time->busy_us.items[lane] += width_us * fraction_of(time, row, kind);
        TL_PUSH(time->lane_of_row, lane);
    }
    time->span_us = end_us - time->start_us;
    tl_buffer_free(&name);
}

/* busy[k] is the height of kind k together with those before it. */
static void add_bin(const timeline *time, size_t row, double busy[KINDS][SLICES]) {
    double scale = SLICES / time->span_us;
    double from = scale * (tl_number_of(time->sheet, row, TL_IS_START, TL_US) - time->start_us);
    double to = from + scale * tl_number_of(time->sheet, row, TL_IS_TIME, TL_US);
    double fraction = 0;
    for (size_t kind = 0; kind < KINDS && to > from; kind++) {
        fraction += fraction_of(time, row, kind);
        for (int slice = (int)from; slice < SLICES && slice < to; slice++)
            busy[kind][slice] += fraction * (fmin(to, slice + 1) - fmax(from, slice));
    }
}

/* Rounds up, so that any work at all is visible. */
static void put_area(tl_buffer *svg, const double *busy, const char *style) {
    tl_put_format(svg, "<path class=\"%s\" d=\"M0 %d", style, LEVELS);
    int level = 0;
    for (int slice = 0; slice < SLICES; slice++) {
        int next = busy[slice] > 1e-9 ? (int)fmax(round(LEVELS * fmin(busy[slice], 1)), 2) : 0;
        if (next != level)
            tl_put_format(svg, "H%dV%d", slice, LEVELS - next);
        level = next;
    }
    tl_put_format(svg, "H%dV%dz\"/>", SLICES, LEVELS);
}

static void draw_lane(tl_plot *plot, const timeline *time, uint32_t lane) {
    double busy[KINDS][SLICES] = {{0}};
    for (size_t row = 0; row < time->sheet->row_count; row++)
        if (time->lane_of_row.items[row] == lane)
            add_bin(time, row, busy);
    tl_put(&plot->text, tl_string(&time->names, lane));
    tl_put_string(&plot->text, ": busy ");
    tl_put_time_and_share(&plot->text, time->busy_us.items[lane], time->span_us);
    tl_plot_heading(plot, plot->height + 13);
    tl_box box = {0, plot->height + NAME_HEIGHT, 100, LANE_HEIGHT};
    tl_plot_box(plot, box, "track");
    tl_put_format(&plot->body, "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\"", SLICES,
                  LEVELS);
    tl_plot_put_box(plot, box);
    tl_put_char(&plot->body, '>');
    for (size_t kind = KINDS; kind-- > 0;) {
        bool adds = kind == 0;
        for (size_t slice = 0; slice < SLICES && !adds; slice++)
            adds = busy[kind][slice] > busy[kind - 1][slice];
        if (adds)
            put_area(&plot->body, busy[kind], tl_part_styles[kind]);
    }
    tl_put_string(&plot->body, "</svg>\n");
    plot->height += NAME_HEIGHT + LANE_HEIGHT + LANE_GAP;
}

static void draw_axis(tl_plot *plot, double span_us) {
    double step_us = tl_tick_step(span_us);
    for (int tick = 0; tick * step_us <= span_us; tick++) {
        double x = 100 * tick * step_us / span_us;
        tl_plot_line(plot, (tl_box){x, plot->height - LANE_GAP, 0, 5}, "roof");
        tl_put_duration(&plot->text, tick * step_us);
        tl_plot_label(plot, x, plot->height + 12, x > 94 ? TL_ANCHOR_END : TL_ANCHOR_MIDDLE,
                      "faint");
    }
    plot->height += 18;
}

static int by_busy_time(const void *context, uint32_t a, uint32_t b) {
    const double *busy_us = context;
    return TL_COMPARE(busy_us[b], busy_us[a]);
}

static void draw_lanes(tl_plot *plot, const timeline *time) {
    size_t count = time->busy_us.count;
    uint32_t *lanes = tl_identity(count);
    tl_put_string(&plot->note, "Each stream from the first GPU event to the last. The height is "
                               "the share of that moment in which it is busy.");
    if (count > MOST_LANES)
        tl_sort(lanes, count, by_busy_time, time->busy_us.items);
    tl_plot_note_cut(plot, "busiest", MOST_LANES, count, " streams");
    for (size_t i = 0; i < TL_MIN(count, MOST_LANES); i++)
        draw_lane(plot, time, lanes[i]);
    free(lanes);
    draw_axis(plot, time->span_us);
    for (size_t kind = 0; kind < KINDS; kind++)
        tl_plot_legend(plot, tl_part_styles[kind], tl_text_of(kind_names[kind]));
}

bool tl_draw_activity(const tl_book *book, tl_plot *plot) {
    timeline time = {tl_sheet_with(book, "activity", TL_IS_START), INFINITY};
    if (!time.sheet)
        return false;
    find_lanes(&time);
    bool drawn = time.span_us > 1e-9 && isfinite(time.span_us);
    if (drawn)
        draw_lanes(plot, &time);
    tl_strings_free(&time.names);
    TL_RELEASE(time.busy_us);
    TL_RELEASE(time.lane_of_row);
    return drawn;
}
