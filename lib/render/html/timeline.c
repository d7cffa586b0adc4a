/* The timeline's section, and its data as script/panels.js reads it. */
#include "base/map.h"
#include "render/html/panels.h"
#include "render/html/sections.h"
#include "render/spell.h"
#include "json/quote.h"

enum { LONGEST_TEXT = 400, FEWEST_BARS = 200 };

/* Any other column is a detail, which a click shows under its title. */
static const tl_meaning *const placing =
    TL_MEANINGS({TL_IS_SOURCE}, {TL_IS_RANK}, {TL_IS_VIEW}, {TL_IS_LANE}, {TL_IS_LEVEL},
                {TL_IS_DEPTH}, {TL_IS_START}, {TL_IS_TIME}, {TL_IS_GPU_TIME}, {TL_IS_COUNT},
                {TL_IS_NAME}, {TL_IS_CATEGORY}, {TL_IS_UID}, {TL_IS_LINK}, {TL_IS_FINDING});

typedef struct {
    const tl_panels *all;
    tl_buffer *json;
    tl_indices details;
    tl_strings texts; /* the data names each by its number; the first is empty */
    tl_buffer text;
} writer;

static tl_id text_id(writer *out, tl_text text) {
    tl_text kept = tl_text_characters(text, LONGEST_TEXT);
    out->text.size = 0;
    tl_put_legible(&out->text, kept, TL_KEEP_PRINTABLE);
    return out->text.size ? tl_intern(&out->texts, tl_buffer_text(&out->text)) : 0;
}

static tl_id cell_id(writer *out, tl_cell cell) {
    if (!tl_cell_is_number(cell))
        return text_id(out, tl_cell_text(cell));
    out->text.size = 0;
    if (cell.kind == TL_CELL_INTEGER)
        tl_put_cell(&out->text, cell);
    else
        tl_put_figure(&out->text, tl_cell_number(cell));
    return tl_intern(&out->texts, tl_buffer_text(&out->text));
}

/* Zeros at the end are left out. */
static void put_numbers(tl_buffer *json, const int64_t *numbers, size_t count) {
    while (count && !numbers[count - 1])
        count--;
    tl_put_char(json, '[');
    for (size_t i = 0; i < count; i++) {
        tl_put_string(json, i ? "," : "");
        tl_put_integer(json, numbers[i]);
    }
    tl_put_char(json, ']');
}

static uint64_t uid_at(const tl_sheet *sheet, const tl_bar *bar, tl_role role) {
    tl_cell cell = tl_cell_of(sheet, bar->item, role);
    return bar->count == 1 && cell.kind == TL_CELL_INTEGER ? (uint64_t)cell.integer : TL_NONE;
}

static void put_bar(writer *out, const tl_bar *bar, const tl_map *place_of_uid) {
    enum { FIXED = 9, MOST_DETAILS = 16 };
    const tl_sheet *sheet = out->all->bars;
    int64_t numbers[FIXED + MOST_DETAILS] = {
        bar->time.start_ns,
        bar->time.end_ns - bar->time.start_ns,
        cell_id(out, tl_cell_of(sheet, bar->item, TL_IS_NAME)),
        cell_id(out, tl_cell_of(sheet, bar->item, TL_IS_CATEGORY)),
        bar->depth,
        (uint32_t)(tl_map_get(place_of_uid, uid_at(sheet, bar, TL_IS_LINK)) + 1),
        bar->findings,
        bar->count > 1 ? bar->count : 0,
        bar->count > 1 ? bar->busy_ns : 0,
    };
    for (size_t i = 0; bar->count == 1 && i < TL_MIN(out->details.count, MOST_DETAILS); i++)
        numbers[FIXED + i] = cell_id(out, tl_sheet_get(sheet, bar->item, out->details.items[i]));
    put_numbers(out->json, numbers, TL_COUNT_OF(numbers));
}

static void put_lanes(writer *out, const tl_bars *bars) {
    const tl_sheet *sheet = out->all->bars;
    tl_map place_of_uid = {0};
    for (uint32_t place = 0; place < bars->count; place++)
        if (uid_at(sheet, &bars->items[place], TL_IS_UID) != TL_NONE)
            tl_map_set(&place_of_uid, uid_at(sheet, &bars->items[place], TL_IS_UID), place);
    TL_EACH(bar, *bars) {
        if (bar > bars->items && bar[-1].lane == bar->lane) {
            tl_put_char(out->json, ',');
        } else {
            tl_id name = cell_id(out, tl_cell_of(sheet, bar->item, TL_IS_LANE));
            tl_put_format(out->json, "%s{\"name\":%u,\"holds\":%u,\"bars\":[",
                          bar > bars->items ? "]},\n" : "", name,
                          cell_id(out, tl_cell_of(sheet, bar->item, TL_IS_LEVEL)));
        }
        put_bar(out, bar, &place_of_uid);
    }
    tl_put_string(out->json, bars->count ? "]}" : "");
    tl_map_free(&place_of_uid);
}

/* Its origin counts from the first panel's, since JavaScript cannot hold an epoch's nanoseconds. */
static void put_panel(writer *out, const tl_panel *panel) {
    const tl_sheet *views = out->all->views;
    const struct {
        const char *key;
        int64_t value;
    } members[] = {
        {"fix", panel->fix == TL_NONE ? -1 : (int64_t)panel->fix},
        {"origin", tl_add(panel->origin_ns, -out->all->panels.items->origin_ns)},
        {"time", tl_ns_of(views, panel->row, TL_IS_TIME)},
        {"lead", tl_ns_of(views, panel->row, TL_IS_HOST_TIME)},
        {"leftOut", (int64_t)fmin(fmax(tl_number_of(views, panel->row, TL_IS_COUNT, 0), 0), 1e15)},
        {"isRun", tl_cell_of(views, panel->row, TL_IS_FILE).kind != TL_CELL_EMPTY},
    };
    tl_put_char(out->json, '{');
    for (size_t i = 0; i < TL_COUNT_OF(members); i++)
        tl_put_format(out->json, "\"%s\":%lld,", members[i].key, (long long)members[i].value);
    tl_put_format(out->json, "\"label\":%u,", text_id(out, panel->label));
    tl_put_format(out->json, "\"title\":%u,",
                  cell_id(out, tl_cell_of(views, panel->row, TL_IS_NAME)));
    tl_put_format(out->json, "\"step\":%u,",
                  cell_id(out, tl_cell_of(views, panel->row, TL_IS_STEP)));
    tl_put_string(out->json, "\"lanes\":[\n");
    put_lanes(out, &panel->bars);
    tl_put_string(out->json, "]}");
}

/* With no < in it, the data can neither end its script element nor begin a comment there. */
static void put_texts(writer *out) {
    TL_EACH(text, out->texts.texts) {
        out->text.size = 0;
        tl_put_json_string(&out->text, *text);
        tl_put_string(out->json, text > out->texts.texts.items ? "," : "");
        tl_text rest = tl_buffer_text(&out->text);
        for (tl_text part; tl_text_split(&rest, '<', &part);) {
            tl_put(out->json, part);
            tl_put_string(out->json, rest.data ? "\\u003c" : "");
        }
    }
}

static void put_data(tl_buffer *json, const tl_panels *all, size_t panel_count) {
    writer out = {all, json};
    tl_intern(&out.texts, TL_TEXT(""));
    tl_put_format(json, "{\"hasClocks\":%d,\"details\":[", all->has_clocks);
    for (uint32_t column = 0; column < all->bars->columns.count; column++) {
        const tl_sheet_column *its = &all->bars->columns.items[column];
        if (tl_meaning_fits_any((tl_meaning){its->meaning.role}, placing))
            continue;
        tl_put_format(json, "%s%u", out.details.count ? "," : "", text_id(&out, its->title));
        TL_PUSH(out.details, column);
    }
    tl_put_string(json, "],\"panels\":[\n");
    for (size_t i = 0; i < panel_count; i++) {
        tl_put_string(json, i ? ",\n" : "");
        put_panel(&out, &all->panels.items[i]);
    }
    tl_put_string(json, "],\n\"texts\":[");
    put_texts(&out);
    tl_put_string(json, "]}");
    TL_RELEASE(out.details);
    tl_strings_free(&out.texts);
    tl_buffer_free(&out.text);
}

/* Merges the densest panels until the data fits; failing that, leaves out the last ones. Returns
 * how many are kept. */
static size_t put_fitted_data(tl_buffer *json, tl_panels *all, size_t most_bytes) {
    size_t start = json->size;
    size_t most_bars = 0;
    size_t count = all->panels.count;
    TL_EACH(panel, all->panels)
        most_bars = TL_MAX(most_bars, panel->bars.count);
    for (size_t part = 1;; part = 2) {
        TL_EACH(panel, all->panels)
            tl_merge_bars(&panel->bars, most_bars / (panel->fix == TL_NONE ? 1 : part));
        json->size = start;
        put_data(json, all, count);
        if (json->size - start <= most_bytes || !count)
            return count;
        double share = 0.9 * (double)most_bytes / (double)(json->size - start);
        count = most_bars > FEWEST_BARS ? count : count / 2;
        most_bars = (size_t)fmax((double)most_bars * share, FEWEST_BARS);
    }
}

bool tl_put_html_timeline(tl_buffer *html, const tl_book *book, size_t most_bytes) {
    tl_panels all = tl_panels_of(book);
    bool has_panels = all.panels.count > 0;
    if (has_panels) {
        tl_put_string(html,
                      "<section id=\"timeline\"><h2>Timeline</h2>\n<noscript><p class=\"note\">"
                      "Open this page in a browser to see it.</p></noscript>\n"
                      "<script type=\"application/json\">");
        size_t count = put_fitted_data(html, &all, most_bytes);
        tl_put_string(html, "</script>\n<p class=\"note\">");
        if (all.shown_count < all.source_count)
            tl_put_format(html, "Only %zu of %zu ranks are shown. ", all.shown_count,
                          all.source_count);
        if (count < all.panels.count)
            tl_put_format(html, "Only %zu of %zu views fit on this page. ", count,
                          all.panels.count);
        if (tl_facts_left_out(&book->facts, "frames"))
            tl_put_string(html, "For source lines, make the report with <code>--frames</code>.");
        tl_put_string(html, "</p></section>\n");
    }
    tl_panels_free(&all);
    return has_panels;
}
