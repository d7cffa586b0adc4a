#include "render/terminal/summary.h"

#include "render/headline.h"
#include "render/spell.h"
#include "render/terminal/prose.h"
#include "render/terminal/table.h"
#include "stream/fault.h"
#include "table/source.h"

enum { TOP_FINDINGS = 3, TOP_WARNINGS = 5, TOP_BLOCKS = 8, TOP_KINDS = 8 };
enum { TIME_WIDTH = 10, SHARE_WIDTH = 8, COUNT_WIDTH = 10, BAR_WIDTH = 20, NAME_WIDTH = 46 };

/* The lists share their columns, so that they line up down the screen. */
typedef struct {
    tl_screen *screen;
    size_t name_width, count_width, bar_width;
} layout;

static layout layout_for(tl_screen *screen) {
    layout lines = {screen};
    size_t room = screen->width - TIME_WIDTH - SHARE_WIDTH;
    lines.count_width = screen->width >= 60 ? COUNT_WIDTH : 0;
    lines.bar_width = screen->width >= 100 ? BAR_WIDTH : screen->width >= 80 ? BAR_WIDTH / 2 : 0;
    room -= lines.count_width + (lines.bar_width ? lines.bar_width + 2 : 0);
    lines.name_width = TL_MIN(room, NAME_WIDTH);
    return lines;
}

static void show_bar(const layout *lines, double percent) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    tl_screen *screen = lines->screen;
    size_t length = (size_t)lround(fmin(fmax(percent, 0), 100) * 0.08 * (double)lines->bar_width);
    for (size_t i = 0; i < length / 8; i++)
        tl_put_string(&screen->text, "█");
    tl_put_string(&screen->text, eighths[length % 8]);
    tl_screen_blanks(screen, 2);
    tl_screen_field(screen, lines->bar_width, TL_FIT_LEFT, TL_INK_BAR);
}

/* The name is in the screen's text. */
static void show_line(const layout *lines, double time_us, double percent, double count,
                      tl_ink ink) {
    tl_screen *screen = lines->screen;
    tl_screen_field(screen, lines->name_width, TL_FIT_LEFT, ink);
    if (!isnan(time_us))
        tl_put_duration(&screen->text, time_us);
    tl_screen_field(screen, TIME_WIDTH, TL_FIT_RIGHT, ink);
    if (!isnan(percent))
        tl_put_format(&screen->text, "%.1f%%", percent);
    tl_screen_field(screen, SHARE_WIDTH, TL_FIT_RIGHT, ink);
    if (!isnan(count))
        tl_put_grouped(&screen->text, count, 0);
    tl_screen_field(screen, lines->count_width, TL_FIT_RIGHT, ink);
    show_bar(lines, percent);
    tl_screen_end_line(screen);
}

static void show_parts(const layout *lines, const tl_time_split *split) {
    tl_screen *screen = lines->screen;
    for (size_t part = 0; part < TL_PART_COUNT && split->total_us > 0; part++) {
        if (isnan(split->time_us[part]))
            continue;
        tl_put_format(&screen->text, "  %s", tl_time_part_names[part]);
        show_line(lines, split->time_us[part], 100 * split->time_us[part] / split->total_us, NAN,
                  TL_INK_PLAIN);
    }
}

static bool show_splits(tl_screen *screen, const char *title, const tl_breakdown *breakdown,
                        tl_error *error) {
    static const char *const titles[TL_PART_COUNT] = {"compute %", "comm %", "copies %", "idle %"};
    tl_sheet *sheet = tl_sheet_new(tl_text_of(title));
    TL_EACH(split, breakdown->blocks) {
        tl_sheet_add_row(sheet);
        tl_sheet_put(sheet, "", tl_text_cell(split->label));
        tl_sheet_put(sheet, "total ms", tl_number_cell(split->total_us / 1e3));
        for (size_t part = 0; part < TL_PART_COUNT; part++)
            tl_sheet_put(sheet, titles[part],
                         tl_number_cell(100 * tl_ratio(split->time_us[part], split->total_us)));
    }
    for (size_t part = 0; part < TL_PART_COUNT; part++)
        tl_sheet_describe(sheet, tl_text_of(titles[part]),
                          (tl_meaning){TL_IS_SHARE, .unit = TL_PERCENT});
    bool ok = tl_show_table(screen, sheet, TOP_BLOCKS, false, error);
    tl_sheet_free(sheet);
    return ok;
}

/* Frees the ranking, which may be NULL. */
static bool show_ranking(const layout *lines, tl_sheet *ranking, const char *counted, size_t rows) {
    tl_screen *screen = lines->screen;
    if (!ranking)
        return false;
    tl_screen_gap(screen);
    tl_put_format(&screen->text, "by %.*s", TL_SPELL(ranking->name));
    if (rows < ranking->row_count)
        tl_put_format(&screen->text, " (%zu of %zu)", rows, ranking->row_count);
    tl_screen_field(screen, lines->name_width + TIME_WIDTH + SHARE_WIDTH, TL_FIT_LEFT, TL_INK_BOLD);
    tl_put_string(&screen->text, counted);
    tl_screen_field(screen, lines->count_width, TL_FIT_RIGHT, TL_INK_FAINT);
    tl_screen_end_line(screen);
    for (size_t row = 0; row < TL_MIN(rows, ranking->row_count); row++) {
        tl_put_string(&screen->text, "  ");
        tl_put_cell(&screen->text, tl_sheet_get(ranking, row, TL_RANKING_NAME));
        show_line(lines, tl_cell_number(tl_sheet_get(ranking, row, TL_RANKING_TIME_US)),
                  tl_cell_number(tl_sheet_get(ranking, row, TL_RANKING_SHARE)),
                  tl_cell_number(tl_sheet_get(ranking, row, TL_RANKING_COUNT)), TL_INK_PLAIN);
    }
    tl_sheet_free(ranking);
    return true;
}

static void show_headline(const layout *lines, const tl_book *book, const tl_headline *headline,
                          size_t rows, tl_error *error) {
    tl_screen *screen = lines->screen;
    if (headline->summary) {
        tl_screen_gap(screen);
        tl_put_string(&screen->text, headline->title);
        show_line(lines, headline->split.total_us, NAN, NAN, TL_INK_BOLD);
        tl_put_steps_note(&screen->text, headline);
        tl_screen_paragraph(screen, "  ", TL_INK_FAINT);
        tl_put_gpus_note(&screen->text, headline);
        tl_screen_paragraph(screen, "  ", TL_INK_FAINT);
        show_parts(lines, &headline->split);
        if (!isnan(headline->host_wait_us) && headline->split.total_us > 0) {
            tl_put_string(&screen->text, "    of it waiting for the host");
            show_line(lines, headline->host_wait_us,
                      100 * headline->host_wait_us / headline->split.total_us, NAN, TL_INK_FAINT);
        }
        tl_put_efficiency_note(&screen->text, book, headline);
        tl_screen_paragraph(screen, "  ", TL_INK_PLAIN);
    }
    const tl_sheet *spread = tl_sheet_with(book, "spread", TL_IS_NAME);
    if (spread && headline->summary && headline->summary->row_count > TOP_BLOCKS) {
        tl_show_table(screen, spread, TOP_BLOCKS, false, error);
    } else if (headline->summary && headline->summary->row_count > 1) {
        tl_breakdown budgets = tl_gpu_budgets(headline);
        show_splits(screen, "by GPU", &budgets, error);
        tl_breakdown_free(&budgets);
    }
    for (tl_part_list list = 0; list < TL_PART_LISTS; list++)
        show_ranking(lines, tl_parts_of_step(book, headline, list),
                     list == TL_BY_SERVING_STEP ? "steps" : "calls",
                     list == TL_BY_HOST_OP ? rows : TL_MAX(rows, TOP_KINDS));
}

/* A report of TraceLens's sheets alone has no steps, and its categories and ops stand in. */
static bool show_older_sheets(const layout *lines, const tl_book *book, size_t rows,
                              tl_error *error) {
    tl_screen *screen = lines->screen;
    tl_breakdown breakdown = tl_breakdown_of(book);
    bool shown = breakdown.blocks.count > 0;
    if (breakdown.blocks.count > 1) {
        show_splits(screen, "GPU time", &breakdown, error);
    } else if (shown) {
        tl_screen_gap(screen);
        tl_put_string(&screen->text, "GPU time");
        show_line(lines, breakdown.blocks.items->total_us, NAN, NAN, TL_INK_BOLD);
        show_parts(lines, breakdown.blocks.items);
    }
    tl_breakdown_free(&breakdown);
    shown |= show_ranking(lines, tl_ranking_of(book, TL_RANK_CATEGORIES), "calls", rows);
    shown |= show_ranking(lines, tl_ranking_of(book, TL_RANK_OPS), "calls", rows);
    shown |= show_ranking(lines, tl_ranking_of(book, TL_RANK_PHASES), "steps", rows);
    return shown;
}

/* False if the book is no performance report. */
static bool show_overview(tl_screen *screen, const tl_book *book, size_t rows, tl_error *error) {
    layout lines = layout_for(screen);
    tl_headline headline = tl_headline_of(book);
    if (tl_facts_have_fault(&book->facts, TL_FAULT_CAPTURE) && !headline.summary)
        return true;
    if (!headline.summary && !tl_book_find(book, "host_ops"))
        return show_older_sheets(&lines, book, rows, error);
    show_headline(&lines, book, &headline, rows, error);
    return true;
}

static void show_first_table(tl_screen *screen, const tl_book *book, size_t rows, tl_error *error) {
    TL_EACH(sheet, book->sheets) {
        if ((*sheet)->row_count && !tl_is_answer(*sheet) &&
            !tl_text_is((*sheet)->name, "findings")) {
            tl_show_table(screen, *sheet, rows, false, error);
            return;
        }
    }
}

bool tl_show_summary(tl_screen *screen, const tl_book *book, const tl_sheet *source, size_t rows,
                     tl_error *error) {
    tl_put_source_item(&screen->text, source, "file");
    tl_screen_paragraph(screen, "", TL_INK_BOLD);
    tl_put_source_line(&screen->text, source);
    tl_screen_paragraph(screen, "", TL_INK_FAINT);
    const tl_sheet *answer = tl_answer_of(book);
    if (answer)
        tl_show_answer(screen, answer);
    if (!show_overview(screen, book, rows, error))
        show_first_table(screen, book, rows, error);
    tl_show_warnings(screen, &book->facts, source, TOP_WARNINGS);
    const tl_sheet *findings = tl_findings_of(book);
    if (findings)
        tl_show_findings(screen, findings, TOP_FINDINGS, true);
    return !error->failed;
}
