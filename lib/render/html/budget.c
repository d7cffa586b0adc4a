/* The step as trees that open by click, in plain markup. */
#include "base/map.h"
#include "base/sort.h"
#include "render/headline.h"
#include "render/html/sections.h"
#include "render/spell.h"

enum { MOST_BRANCHES = 700, MOST_ROOTS = 12, LONGEST_NAME = 160 };

typedef struct {
    tl_text name;
    uint32_t first_child, next;
    double time_us, calls;
} branch;

/* The first branch is the whole. Times are sums over the sources. */
typedef struct {
    const tl_sheet *sheet;
    TL_VECTOR(branch) branches;
    tl_indices parents;
    tl_strings names;
    double source_count, least_us;
} tree;

static uint32_t child_named(tree *all, tl_map *children, uint32_t parent, tl_text name) {
    tl_id id = tl_intern(&all->names, name);
    uint32_t child = tl_map_get(children, tl_pair(parent, id));
    if (child == TL_NONE) {
        tl_map_set(children, tl_pair(parent, id), child = (uint32_t)all->branches.count);
        TL_PUSH(all->branches, (branch){tl_string(&all->names, id), TL_NONE, TL_NONE});
        TL_PUSH(all->parents, parent);
    }
    return child;
}

/* A level is passed over where it is empty or repeats the one above. */
static void add_rows(tree *all, const uint32_t *levels, size_t level_count) {
    const tl_sheet *sheet = all->sheet;
    tl_map children = {0};
    tl_buffer name = {0};
    TL_PUSH(all->branches, (branch){.first_child = TL_NONE});
    TL_PUSH(all->parents, TL_NONE);
    for (size_t row = 0; row < sheet->row_count; row++) {
        uint32_t at = 0;
        for (size_t i = 0; i < level_count; i++) {
            tl_text label = tl_cell_text(tl_sheet_get(sheet, row, levels[i]));
            name.size = 0;
            if (label.size && tl_is_digit(label.data[0]))
                tl_put_format(&name, "%.*s ", TL_BRIEF(sheet->columns.items[levels[i]].title));
            tl_put_cell(&name, tl_sheet_get(sheet, row, levels[i]));
            if (name.size && !tl_text_equal(tl_buffer_text(&name), all->branches.items[at].name))
                at = child_named(all, &children, at, tl_buffer_text(&name));
        }
        double time_us = fmin(fmax(tl_number_of(sheet, row, TL_IS_TIME, TL_US), 0), 1e18);
        double calls = fmax(tl_number_of(sheet, row, TL_IS_COUNT, 0), 0);
        for (; at != TL_NONE; at = all->parents.items[at]) {
            all->branches.items[at].time_us += time_us;
            all->branches.items[at].calls += calls;
        }
    }
    tl_map_free(&children);
    tl_buffer_free(&name);
}

static int longest_first(const void *context, uint32_t a, uint32_t b) {
    const branch *branches = context;
    return TL_COMPARE(branches[b].time_us, branches[a].time_us);
}

/* Lists each branch's children, the longest first, and finds the least time that gets a line. */
static void link_branches(tree *all) {
    branch *branches = all->branches.items;
    uint32_t *order = tl_identity(all->branches.count);
    tl_sort(order, all->branches.count, longest_first, branches);
    for (size_t i = all->branches.count; i-- > 0;) {
        uint32_t parent = all->parents.items[order[i]];
        if (parent == TL_NONE)
            continue;
        branches[order[i]].next = branches[parent].first_child;
        branches[parent].first_child = order[i];
    }
    all->least_us =
        all->branches.count > MOST_BRANCHES ? branches[order[MOST_BRANCHES]].time_us : -1;
    tl_free(order);
}

/* Its colour is a variable of timeline.css, if there is one of its name; else its parent's. */
static void put_colour(tl_buffer *html, tl_text name) {
    enum { LONGEST_KIND = 16 };
    bool is_word = name.size <= LONGEST_KIND;
    for (size_t i = 0; is_word && i < name.size; i++)
        is_word = tl_is_letter(name.data[i]);
    if (is_word)
        tl_put_format(html, " data-kind=\"%.*s\"", TL_SPELL(name));
}

static void put_line(tl_buffer *html, const char *tag, tl_text name, double time_us, double percent,
                     double calls) {
    tl_put_format(html, "<%s class=\"line\" style=\"--share:%.1f%%\"><span>", tag,
                  fmin(fmax(percent, 0), 100));
    tl_put_markup_text(html, name, LONGEST_NAME);
    tl_put_string(html, "</span><i>");
    if (calls > 0)
        tl_put_grouped(html, fmax(calls, 1), 0);
    tl_put_string(html, calls > 0 ? "×</i><b>" : "</i><b>");
    tl_put_duration(html, time_us);
    tl_put_string(html, "</b><b>");
    if (isfinite(percent))
        tl_put_format(html, "%.1f%%", percent);
    tl_put_format(html, "</b></%s>", tag);
}

static void put_branch_line(tl_buffer *html, const tree *all, const char *tag, const branch *one) {
    put_line(html, tag, one->name, one->time_us / all->source_count,
             100 * tl_ratio(one->time_us, all->branches.items->time_us),
             one->calls / all->source_count);
}

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_LEVELS deep
static void put_children(tl_buffer *html, const tree *all, const branch *parent) {
    branch rest = {0};
    size_t rest_count = 0;
    size_t unasked = parent == all->branches.items ? MOST_ROOTS : 0; /* shown however small */
    for (uint32_t child = parent->first_child; child != TL_NONE;) {
        const branch *one = &all->branches.items[child];
        child = one->next;
        if (unasked) {
            unasked--;
        } else if (one->time_us <= all->least_us) {
            rest.time_us += one->time_us;
            rest.calls += one->calls;
            rest_count++;
            continue;
        }
        bool opens = one->first_child != TL_NONE;
        tl_put_string(html, opens ? "<details" : "<div");
        put_colour(html, one->name);
        tl_put_char(html, '>');
        put_branch_line(html, all, opens ? "summary" : "p", one);
        put_children(html, all, one);
        tl_put_string(html, opens ? "</details>\n" : "</div>\n");
    }
    tl_buffer name = {0};
    tl_put_format(&name, "%zu smaller", rest_count);
    rest.name = tl_buffer_text(&name);
    if (rest_count)
        put_branch_line(html, all, "p", &rest);
    tl_buffer_free(&name);
}

static void put_heading(tl_buffer *html, const tl_sheet *sheet, const uint32_t *levels,
                        size_t count) {
    tl_put_string(html, "<div class=\"tree\"><h3>");
    for (size_t i = 0; i < count; i++) {
        tl_put_string(html, i ? " › " : "");
        tl_put_markup_text(html, sheet->columns.items[levels[i]].title, LONGEST_NAME);
    }
    tl_put_string(html, "</h3>\n");
}

/* A tree with a single root would say nothing that the next one does not. */
static void put_tree(tl_buffer *html, const tl_sheet *sheet, const uint32_t *levels, size_t count,
                     bool even_if_single) {
    tree all = {sheet, .source_count = (double)tl_count_origins(sheet)};
    add_rows(&all, levels, count);
    link_branches(&all);
    uint32_t first = all.branches.items->first_child;
    if (first != TL_NONE && (even_if_single || all.branches.items[first].next != TL_NONE)) {
        put_heading(html, sheet, levels, count);
        put_children(html, &all, all.branches.items);
        tl_put_string(html, "</div>\n");
    }
    TL_RELEASE(all.branches);
    TL_RELEASE(all.parents);
    tl_strings_free(&all.names);
}

static void put_list(tl_buffer *html, tl_sheet *ranking) {
    if (!ranking)
        return;
    tl_put_string(html, "<div class=\"tree\"><h3>");
    tl_put_markup_text(html, ranking->name, LONGEST_NAME);
    tl_put_string(html, "</h3>\n");
    for (size_t row = 0; row < TL_MIN(ranking->row_count, MOST_ROOTS); row++)
        put_line(html, "p", tl_cell_text(tl_sheet_get(ranking, row, TL_RANKING_NAME)),
                 tl_sheet_number(ranking, row, TL_RANKING_TIME_US, TL_US),
                 tl_sheet_number(ranking, row, TL_RANKING_SHARE, 0),
                 tl_sheet_number(ranking, row, TL_RANKING_COUNT, 0));
    tl_put_string(html, "</div>\n");
    tl_sheet_free(ranking);
}

bool tl_put_html_budget(tl_buffer *html, const tl_book *book) {
    enum { MOST_LEVELS = 8 };
    const tl_sheet *sheet = tl_sheet_with(book, "budget", TL_IS_LEVEL);
    tl_headline headline = tl_headline_of(book);
    uint32_t levels[MOST_LEVELS];
    size_t count = 0;
    for (uint32_t column = 0; sheet && column < sheet->columns.count; column++)
        if (sheet->columns.items[column].meaning.role == TL_IS_LEVEL && count < MOST_LEVELS)
            levels[count++] = column;
    size_t start = html->size;
    tl_put_format(html, "<section id=\"budget\" class=\"half\"><h2>Where the %s goes</h2>\n",
                  headline.has_steps ? "step" : "time");
    size_t empty = html->size;
    for (size_t first = 0; first < TL_MIN(count, 2); first++)
        put_tree(html, sheet, levels + first, count - first, first > 0);
    for (tl_part_list list = count ? TL_BY_SERVING_STEP : 0; list < TL_PART_LISTS; list++)
        if (headline.summary || list == TL_BY_HOST_OP)
            put_list(html, tl_parts_of_step(book, &headline, list));
    if (html->size == empty) {
        html->size = start;
        return false;
    }
    tl_put_string(html, "</section>\n");
    return true;
}
