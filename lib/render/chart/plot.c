#include "render/chart/plot.h"

#include "render/spell.h"

enum { LONGEST_LABEL = 160, LONGEST_TIP = 300 };

const char *const tl_part_styles[] = {"blue", "orange", "green", "grey"};
const char *const tl_series_styles[TL_SERIES_STYLES] = {"blue", "orange", "green", "purple",
                                                        "red",  "yellow", "grey"};

void tl_plot_free(tl_plot *plot) {
    tl_buffer_free(&plot->body);
    tl_buffer_free(&plot->note);
    tl_buffer_free(&plot->text);
    TL_RELEASE(plot->legend);
    tl_arena_free(&plot->arena);
}

/* Absurd figures in a sheet must not make invalid SVG. */
static double sane(double value) {
    return isnormal(value) ? value : 0;
}

static void put_x(tl_plot *plot, const char *attribute, double x) {
    tl_put_format(&plot->body, " %s=\"%.7g%%\"", attribute, sane(x));
}

static void put_y(tl_plot *plot, const char *attribute, double y) {
    tl_put_format(&plot->body, " %s=\"%.6g\"", attribute, sane(round(10 * y) / 10));
}

static void put_text(tl_plot *plot, size_t longest) {
    tl_put_markup_text(&plot->body, tl_buffer_text(&plot->text), longest);
    plot->text.size = 0;
}

void tl_plot_label(tl_plot *plot, double x, double y, tl_anchor anchor, const char *style) {
    static const char *const anchors[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\"",
                                          " text-anchor=\"end\" dx=\"-7\"", " dx=\"7\""};
    tl_put_format(&plot->body, "<text class=\"%s\"%s", style, anchors[anchor]);
    put_x(plot, "x", x);
    put_y(plot, "y", y);
    tl_put_char(&plot->body, '>');
    put_text(plot, LONGEST_LABEL);
    tl_put_string(&plot->body, "</text>\n");
}

void tl_plot_heading(tl_plot *plot, double y) {
    enum { ASCENT = 13, HEIGHT = 17 };
    tl_put_string(&plot->body, "<svg");
    tl_plot_put_box(plot, (tl_box){0, y - ASCENT, 100, HEIGHT});
    tl_put_char(&plot->body, '>');
    tl_plot_label(plot, 0, ASCENT, TL_ANCHOR_START, "name");
    tl_put_string(&plot->body, "</svg>");
}

void tl_plot_line(tl_plot *plot, tl_box span, const char *style) {
    tl_put_format(&plot->body, "<line class=\"%s\"", style);
    put_x(plot, "x1", span.x);
    put_y(plot, "y1", span.y);
    put_x(plot, "x2", span.x + span.width);
    put_y(plot, "y2", span.y + span.height);
    tl_put_string(&plot->body, "/>\n");
}

void tl_plot_put_box(tl_plot *plot, tl_box box) {
    put_x(plot, "x", box.x);
    put_y(plot, "y", box.y);
    put_x(plot, "width", fmax(box.width, 0));
    put_y(plot, "height", fmax(box.height, 0));
}

void tl_plot_put_tip(tl_plot *plot) {
    if (!plot->text.size)
        return;
    tl_put_string(&plot->body, "<title>");
    put_text(plot, LONGEST_TIP);
    tl_put_string(&plot->body, "</title>");
}

static void begin_mark(tl_plot *plot, const char *element, const char *style) {
    tl_put_format(&plot->body, "<%s class=\"%s%s\"", element, plot->text.size ? "mark " : "",
                  style);
}

static void end_mark(tl_plot *plot, const char *element) {
    tl_put_char(&plot->body, '>');
    tl_plot_put_tip(plot);
    tl_put_format(&plot->body, "</%s>\n", element);
}

void tl_plot_box(tl_plot *plot, tl_box box, const char *style) {
    begin_mark(plot, "rect", style);
    tl_plot_put_box(plot, box);
    end_mark(plot, "rect");
}

void tl_plot_dot(tl_plot *plot, double x, double y, double radius, const char *style) {
    begin_mark(plot, "circle", style);
    put_x(plot, "cx", x);
    put_y(plot, "cy", y);
    put_y(plot, "r", radius);
    end_mark(plot, "circle");
}

void tl_plot_legend(tl_plot *plot, const char *style, tl_text label) {
    TL_PUSH(plot->legend, (tl_legend_entry){style, tl_arena_copy(&plot->arena, label)});
}

void tl_plot_note_cut(tl_plot *plot, const char *which, size_t most, size_t count,
                      const char *unit) {
    if (count > most)
        tl_put_format(&plot->note, " The %s %zu of %zu%s.", which, most, count, unit);
}

double tl_tick_step(double span) {
    double power = pow(10, floor(log10(span / 5)));
    double step = span / power <= 5 ? 1 : span / power <= 10 ? 2 : span / power <= 25 ? 5 : 10;
    return isnormal(power) ? step * power : INFINITY;
}

void tl_put_time_and_share(tl_buffer *buffer, double time_us, double total_us) {
    tl_put_duration(buffer, time_us);
    if (total_us > 0)
        tl_put_format(buffer, " (%.1f%%)", 100 * time_us / total_us);
}
