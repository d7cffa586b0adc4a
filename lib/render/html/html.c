#include "render/html/html.h"

#include "render/assets.h"
#include "render/chart/chart.h"
#include "render/html/sections.h"
#include "render/overview.h"
#include "render/spell.h"
#include "table/source.h"

enum { LONGEST_TITLE = 200, LONGEST_NOTE = 1000, LONGEST_ENTRY = 60 };

/* A page stays under 5 MB: the timeline, and then the sheets, take what the rest leaves. */
enum {
    PAGE_BYTES = 4300000,
    TIMELINE_BYTES = 1800000,
    SHEET_BYTES = 2500000,
    LEAST_BYTES = 150000
};

/* The policy forbids every request, whatever the page may hold. */
static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n";

static void put_chart(tl_buffer *html, const tl_chart *chart, const tl_plot *plot) {
    tl_put_format(html, "<section id=\"%s\"%s><h2>%s</h2>\n<p class=\"note\">", chart->name,
                  chart->narrow ? " class=\"half\"" : "", chart->title);
    tl_put_markup_text(html, tl_buffer_text(&plot->note), LONGEST_NOTE);
    tl_put_string(html, "</p>\n<ul class=\"legend\">");
    TL_EACH(entry, plot->legend) {
        tl_put_format(html,
                      "<li><svg width=\"11\" height=\"11\" aria-hidden=\"true\">"
                      "<rect class=\"%s\" width=\"11\" height=\"11\" rx=\"2\"/></svg> ",
                      entry->style);
        tl_put_markup_text(html, entry->label, LONGEST_ENTRY);
    }
    tl_put_format(html,
                  "</ul>\n<div class=\"plot\" style=\"padding:0 %dpx 0 %dpx\">"
                  "<svg class=\"chart\" role=\"img\" aria-label=\"%s\" width=\"100%%\" "
                  "height=\"%.0f\">\n",
                  plot->right_margin, plot->left_margin, chart->title, plot->height);
    tl_put(html, tl_buffer_text(&plot->body));
    tl_put_string(html, "</svg></div></section>\n");
}

static void put_link(tl_buffer *links, const char *id, const char *title) {
    tl_put_format(links, "<a href=\"#%s\">%s</a>", id, title);
}

static void put_charts(tl_buffer *html, tl_buffer *links, const tl_book *book, bool leading,
                       bool has_budget) {
    for (const tl_chart *chart = tl_charts; chart->name; chart++) {
        tl_plot plot = {0};
        if (chart->leads == leading && !(has_budget && chart->in_budget) &&
            chart->draw(book, &plot)) {
            put_chart(html, chart, &plot);
            put_link(links, chart->name, chart->title);
        }
        tl_plot_free(&plot);
    }
}

static void put_header(tl_buffer *html, const tl_sheet *source, const char *title) {
    tl_buffer text = {0};
    if (title || !tl_put_source_item(&text, source, "file"))
        tl_put_string(&text, title ? title : "GPU trace report");
    tl_text name = tl_buffer_text(&text);
    tl_put_format(html, "%s<title>", head);
    tl_put_markup_text(html, name, LONGEST_TITLE);
    tl_put_format(html, "</title>\n<style>\n%s%s%s</style>\n</head>\n<body>\n<header><h1>",
                  tl_page_css, tl_timeline_css, tl_chart_css);
    tl_put_markup_text(html, name, LONGEST_TITLE);
    tl_put_string(html, "</h1>\n<p class=\"note\">");
    text.size = 0;
    tl_put_source_line(&text, source);
    tl_put_markup_text(html, tl_buffer_text(&text), LONGEST_NOTE);
    tl_put_string(html, "</p></header>\n");
    tl_buffer_free(&text);
}

static size_t room_for(const tl_html_settings *settings, size_t wanted, size_t taken) {
    size_t left = PAGE_BYTES - TL_MIN(taken, PAGE_BYTES - LEAST_BYTES);
    return settings->all ? SIZE_MAX : TL_MIN(wanted, left);
}

static void write_page(tl_output *output, const tl_book *book, const tl_html_settings *settings,
                       tl_error *error) {
    tl_buffer *html = &output->buffer;
    tl_sheet *source = tl_source_sheet(&book->facts);
    tl_buffer body = {0};
    tl_buffer charts = {0};
    tl_buffer chart_links = {0};
    put_header(html, source, settings->title);
    tl_put_string(html, "<nav aria-label=\"Sections\">");
    tl_put_html_summary(&body, book, source);
    bool has_budget = tl_put_html_budget(&body, book);
    if (has_budget)
        put_link(html, "budget", "Budget");
    if (tl_put_html_findings(&body, book))
        put_link(html, "findings", "Findings");
    put_charts(&body, html, book, true, has_budget);
    put_charts(&charts, &chart_links, book, false, has_budget);
    if (tl_put_html_timeline(&body, book,
                             room_for(settings, TIMELINE_BYTES, body.size + charts.size)))
        put_link(html, "timeline", "Timeline");
    put_link(&chart_links, "sheets", "Sheets");
    tl_put_format(html, "%s</nav>\n<main>\n", tl_buffer_string(&chart_links));
    tl_put(html, tl_buffer_text(&body));
    tl_put(html, tl_buffer_text(&charts));
    tl_html_write_sheets(output, book, room_for(settings, SHEET_BYTES, html->size), error);
    tl_put_format(html, "</main>\n<script>\n%s</script>\n</body>\n</html>\n", tl_page_js);
    tl_buffer_free(&body);
    tl_buffer_free(&charts);
    tl_buffer_free(&chart_links);
    tl_sheet_free(source);
}

static bool wants_page(const tl_html_settings *settings) {
    return settings->render.filter.output || !settings->svg_folder;
}

static bool write_book(const tl_book *book, const void *context, const char *path,
                       tl_error *error) {
    const tl_html_settings *settings = context;
    tl_output output = {0};
    if (wants_page(settings) && tl_output_open(&output, path, error)) {
        write_page(&output, book, settings, error);
        tl_output_flush(&output, error);
    }
    if (settings->svg_folder && !error->failed)
        tl_charts_write(book, settings->svg_folder, error);
    return tl_output_close(&output, error);
}

bool tl_html(tl_words files, const tl_html_settings *settings, tl_error *error) {
    tl_renderer renderer = {
        write_book,
        settings,
        .only_to_folder = !wants_page(settings),
        .for_sharing = true,
        .example_file = "report.html",
        .own_sheets = TL_LIST(TL_DRAWN_SHEETS),
    };
    return tl_render(files, &settings->render, &renderer, error);
}
