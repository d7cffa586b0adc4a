#include "render/chart/chart.h"

#include "base/folder.h"
#include "render/assets.h"
#include "render/spell.h"

const tl_chart tl_charts[] = {
    {"waterfall", "What changed", tl_draw_waterfall, .leads = true},
    {"breakdown", "GPU time", tl_draw_breakdown, .in_budget = true},
    {"categories", "Categories", tl_draw_categories, true, true},
    {"ops", "Top ops", tl_draw_ops, true},
    {"steps", "Steps", tl_draw_steps, true},
    {"roofline", "Roofline", tl_draw_roofline},
    {"flame", "Flame graph", tl_draw_flame},
    {"phases", "Phases", tl_draw_phases},
    {"skew", "Rank skew", tl_draw_skew, true},
    {"all-to-all", "All-to-all traffic", tl_draw_traffic, true},
    {0},
};

/* In pixels. SVG does not wrap text, so lines are broken here, assuming wide characters. */
enum { WIDTH = 960, PADDING = 20, LINE = 20, CHARACTER = 7, SWATCH = 11, LONGEST_ENTRY = 40 };

/* Returns the y below what it drew. */
static int put_note(tl_buffer *svg, tl_text note, int y) {
    for (; note.size; y += LINE) {
        tl_text line = tl_text_characters(note, (WIDTH - 2 * PADDING) / (CHARACTER - 1));
        const char *blank = line.size < note.size ? tl_text_find_last(line, " ") : NULL;
        line = blank ? tl_text_between(line.data, blank + 1) : line;
        tl_put_format(svg, "<text class=\"faint\" x=\"%d\" y=\"%d\">", PADDING, y);
        tl_put_markup_text(svg, line, SIZE_MAX);
        tl_put_string(svg, "</text>\n");
        note = tl_text_after(note, line.size);
    }
    return y;
}

static int put_legend(tl_buffer *svg, const tl_plot *plot, int y) {
    int x = PADDING;
    TL_EACH(entry, plot->legend) {
        int width = 4 * SWATCH + CHARACTER * (int)TL_MIN(entry->label.size, LONGEST_ENTRY);
        if (x + width > WIDTH) {
            x = PADDING;
            y += LINE;
        }
        tl_put_format(svg,
                      "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>"
                      "<text x=\"%d\" y=\"%d\">",
                      entry->style, x, y - SWATCH + 1, SWATCH, SWATCH, x + SWATCH + 5, y);
        tl_put_markup_text(svg, entry->label, LONGEST_ENTRY);
        tl_put_string(svg, "</text>\n");
        x += width;
    }
    return plot->legend.count ? y + LINE : y;
}

static void put_file(tl_buffer *svg, const tl_chart *chart, const tl_plot *plot) {
    tl_buffer head = {0};
    tl_put_format(&head, "<text class=\"caption\" x=\"%d\" y=\"%d\">%s</text>\n", PADDING,
                  PADDING + SWATCH, chart->title);
    int top = put_legend(&head, plot, put_note(&head, tl_buffer_text(&plot->note), 2 * LINE + 12));
    int height = top + (int)plot->height + PADDING;
    tl_put_format(svg,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"chart\" color=\"#1b2230\" "
                  "width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n<style>\n%s</style>\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n%s"
                  "<svg x=\"%d\" y=\"%d\" width=\"%d\" height=\"%.0f\" overflow=\"visible\">\n",
                  WIDTH, height, WIDTH, height, tl_chart_css, tl_buffer_string(&head),
                  PADDING + plot->left_margin, top,
                  WIDTH - 2 * PADDING - plot->left_margin - plot->right_margin, plot->height);
    tl_put(svg, tl_buffer_text(&plot->body));
    tl_put_string(svg, "</svg>\n</svg>\n");
    tl_buffer_free(&head);
}

bool tl_charts_write(const tl_book *book, const char *folder, tl_error *error) {
    tl_folder files;
    tl_folder_open(&files, folder, TL_FOLDER_CHARTS, error);
    for (const tl_chart *chart = tl_charts; chart->name && !error->failed; chart++) {
        tl_plot plot = {0};
        if (chart->draw(book, &plot)) {
            tl_output output;
            if (tl_folder_begin_file(&files, tl_text_of(chart->name), ".svg", &output, error))
                put_file(&output.buffer, chart, &plot);
            tl_folder_end_file(&files, &output, error);
        }
        tl_plot_free(&plot);
    }
    if (!error->failed && !files.drafts.count)
        tl_message("%s: no chart suits these sheets; tl-html(1) lists what each needs", folder);
    return tl_folder_close(&files, error);
}
