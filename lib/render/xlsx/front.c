#include "render/xlsx/front.h"

#include "render/headline.h"
#include "render/warnings.h"
#include "table/source.h"

enum { NAME, TIME, SHARE, PROSE };

/* Widths in characters, and heights in points or pixels. */
enum { NAME_WIDTH = 52, NUMBER_WIDTH = 11, PROSE_WIDTH = 106, LINE_POINTS = 15, ROW_PIXELS = 20 };

enum { MOST_SENTENCES = 6, MOST_WARNINGS = 5, MOST_FINDINGS = 5, MOST_PARTS = 12, MOST_LINES = 12 };

typedef struct {
    tl_workbook *filling;
    lxw_worksheet *worksheet;
    lxw_row_t row; /* the next */
    lxw_format *title, *faint, *name, *sentence, *warning, *finding, *link, *percent, *time,
        *figure_title;
    tl_buffer text;
    tl_arena arena;
} front;

static lxw_format *wrapping_format(tl_workbook *filling, const char *numbers) {
    lxw_format *format = tl_new_format(filling, numbers);
    format_set_text_wrap(format);
    format_set_align(format, LXW_ALIGN_VERTICAL_TOP);
    return format;
}

static void set_up(front *page) {
    tl_workbook *filling = page->filling;
    page->title = wrapping_format(filling, NULL);
    format_set_bold(page->title);
    format_set_font_size(page->title, 15);
    page->faint = wrapping_format(filling, NULL);
    format_set_font_color(page->faint, 0x5A6476);
    page->name = tl_new_format(filling, NULL);
    format_set_align(page->name, LXW_ALIGN_VERTICAL_TOP);
    page->sentence = wrapping_format(filling, NULL);
    page->warning = wrapping_format(filling, NULL);
    format_set_bg_color(page->warning, 0xFDF3DC);
    page->finding = wrapping_format(filling, NULL);
    format_set_bold(page->finding);
    page->link = tl_new_format(filling, NULL);
    format_set_font_color(page->link, 0x2163B8);
    format_set_underline(page->link, LXW_UNDERLINE_SINGLE);
    page->percent = wrapping_format(filling, "0.0%");
    page->time = wrapping_format(filling, "#,##0.000");
    page->figure_title = tl_title_format(filling);
    format_set_align(page->figure_title, LXW_ALIGN_RIGHT);
    worksheet_set_column(page->worksheet, NAME, NAME, NAME_WIDTH, NULL);
    worksheet_set_column(page->worksheet, TIME, SHARE, NUMBER_WIDTH, NULL);
    worksheet_set_column(page->worksheet, PROSE, PROSE, PROSE_WIDTH, NULL);
    worksheet_gridlines(page->worksheet, LXW_HIDE_ALL_GRIDLINES);
    worksheet_fit_to_pages(page->worksheet, 1, 0);
}

/* Both write what is in `text`, and empty it. */
static void write_cell(front *page, lxw_col_t column, lxw_format *format) {
    tl_write_text(page->filling, page->worksheet, page->row, column, tl_buffer_text(&page->text),
                  format);
    page->text.size = 0;
}

/* A spreadsheet does not fit a row's height to merged cells. */
static void write_paragraph(front *page, lxw_format *format) {
    size_t lines = 1 + page->text.size / (NAME_WIDTH + 2 * NUMBER_WIDTH + PROSE_WIDTH);
    if (!tl_text_trim(tl_buffer_text(&page->text)).size) {
        page->text.size = 0;
        return;
    }
    worksheet_set_row(page->worksheet, page->row,
                      (format == page->title ? 1.6 : 1.01) * LINE_POINTS *
                          (double)TL_MIN(lines, MOST_LINES),
                      NULL);
    worksheet_merge_range(page->worksheet, page->row, NAME, page->row, PROSE, "", format);
    write_cell(page, NAME, format);
    page->row++;
}

static void write_number(const front *page, lxw_col_t column, double value, lxw_format *format) {
    if (isfinite(value))
        worksheet_write_number(page->worksheet, page->row, column, value, format);
}

/* After an empty row. */
static void write_titles(front *page, const char *const *titles) {
    page->row++;
    for (lxw_col_t column = 0; titles[column]; column++) {
        tl_put_string(&page->text, titles[column]);
        write_cell(page, column,
                   column == TIME || column == SHARE ? page->figure_title
                                                     : page->filling->text_title);
    }
    page->row++;
}

static void write_link(front *page, const char *worksheet) {
    tl_buffer target = {0};
    tl_put_string(&target, "internal:'");
    for (const char *at = worksheet; *at; at++)
        tl_put(&target, *at == '\'' ? TL_TEXT("''") : (tl_text){at, 1});
    tl_put_string(&target, "'!A1");
    worksheet_write_url(page->worksheet, page->row, NAME, tl_buffer_string(&target), page->link);
    write_cell(page, NAME, page->link);
    tl_buffer_free(&target);
}

static void write_heading(front *page, const tl_book *book, const tl_headline *headline,
                          const tl_sheet *source) {
    if (!tl_put_source_item(&page->text, source, "file"))
        tl_put_string(&page->text, "GPU trace report");
    write_paragraph(page, page->title);
    tl_put_source_line(&page->text, source);
    write_paragraph(page, page->faint);
    tl_put_steps_note(&page->text, headline);
    tl_put_char(&page->text, ' ');
    tl_put_gpus_note(&page->text, headline);
    write_paragraph(page, page->sentence);
    tl_put_efficiency_note(&page->text, book, headline);
    write_paragraph(page, page->sentence);
    const tl_sheet *answer = tl_answer_of(book);
    for (size_t row = 0; answer && row < TL_MIN(answer->row_count, MOST_SENTENCES); row++) {
        tl_put_cell(&page->text, tl_sheet_get(answer, row, 0));
        write_paragraph(page, page->sentence);
    }
    tl_words warnings = tl_warning_sentences(&book->facts, source, MOST_WARNINGS, &page->arena);
    TL_EACH(warning, warnings) {
        tl_put_format(&page->text, "Warning: %s", *warning);
        write_paragraph(page, page->warning);
    }
    TL_RELEASE(warnings);
}

static void write_part(front *page, double time_us, double share, lxw_format *format) {
    write_cell(page, NAME, format ? format : page->name);
    write_number(page, TIME, time_us / 1e3, page->time);
    write_number(page, SHARE, share, page->percent);
    page->row++;
}

/* Beside the rows from `top` on, which it pads to its own height. */
static void place_beside(front *page, lxw_chart *chart, lxw_row_t top, lxw_row_t least_rows) {
    page->row = TL_MAX(page->row, top + least_rows);
    chart_title_off(chart);
    tl_place_chart(&(tl_chart_place){page->worksheet, top, PROSE}, chart,
                   (page->row - top) * ROW_PIXELS);
}

static void write_budget(front *page, const tl_headline *headline) {
    const tl_time_split *split = &headline->split;
    write_titles(page, TL_LIST("Where the time goes", "ms", "share"));
    lxw_row_t top = page->row - 1;
    tl_put_string(&page->text, headline->title);
    write_part(page, split->total_us, 1, page->finding);
    lxw_chart *chart = NULL;
    for (size_t part = 0; part < TL_PART_COUNT; part++) {
        if (isnan(split->time_us[part]))
            continue;
        chart = chart ? chart
                      : tl_new_chart(page->filling->workbook, LXW_CHART_BAR_STACKED_PERCENT, "");
        lxw_chart_series *series =
            tl_add_series(chart, TL_OVERVIEW, page->row - 1, 1, TL_NONE, TIME);
        chart_series_set_name(series, tl_time_part_names[part]);
        chart_series_set_fill(series, &(lxw_chart_fill){.color = tl_part_colours[part]});
        tl_put_string(&page->text, tl_time_part_names[part]);
        write_part(page, split->time_us[part], tl_ratio(split->time_us[part], split->total_us),
                   NULL);
    }
    if (!chart)
        return;
    chart_axis_off(chart->y_axis);
    chart_set_series_gap(chart, 10);
    place_beside(page, chart, top, 2 + TL_PART_COUNT);
}

static void write_findings(front *page, const tl_sheet *findings, const char *worksheet) {
    write_titles(page, TL_LIST("Findings", "gain", "", "What the trace shows, and what to try"));
    for (size_t row = 0; row < TL_MIN(findings->row_count, MOST_FINDINGS); row++, page->row++) {
        tl_text title = tl_cell_text(tl_cell_of(findings, row, TL_IS_NAME));
        tl_text evidence = tl_cell_text(tl_cell_of(findings, row, TL_IS_EVIDENCE));
        tl_text remedy = tl_cell_text(tl_cell_of(findings, row, TL_IS_REMEDY));
        size_t lines = TL_MAX(1 + (title.size + 8) / NAME_WIDTH,
                              2 + evidence.size / PROSE_WIDTH + remedy.size / PROSE_WIDTH);
        worksheet_set_row(page->worksheet, page->row,
                          LINE_POINTS * (0.4 + (double)TL_MIN(lines, MOST_LINES)), NULL);
        tl_put_format(&page->text, "%zu. %.*s", row + 1, TL_SPELL(title));
        write_cell(page, NAME, page->finding);
        write_number(page, TIME, tl_number_of(findings, row, TL_IS_SHARE, TL_FRACTION),
                     page->percent);
        tl_put_format(&page->text, "%.*s%s%.*s", TL_SPELL(evidence), remedy.size ? "\nTry: " : "",
                      TL_SPELL(remedy));
        write_cell(page, PROSE, page->sentence);
    }
    tl_put_format(&page->text, "All findings (%zu), with their commands", findings->row_count);
    write_link(page, worksheet);
    page->row++;
}

/* Takes over the ranking, which may be NULL. */
static void write_ranking(front *page, tl_sheet *ranking, bool with_chart) {
    enum { LEAST_ROWS = 7 };
    if (!ranking)
        return;
    write_titles(page, TL_LIST(tl_arena_format(&page->arena, "By %s", ranking->name.data).data,
                               "ms", "share"));
    lxw_row_t top = page->row - 1;
    size_t count = TL_MIN(ranking->row_count, MOST_PARTS);
    for (size_t row = 0; row < count; row++) {
        tl_put_cell(&page->text, tl_sheet_get(ranking, row, TL_RANKING_NAME));
        write_part(page, tl_sheet_number(ranking, row, TL_RANKING_TIME_US, TL_US),
                   tl_sheet_number(ranking, row, TL_RANKING_SHARE, 0) / 100, NULL);
    }
    tl_sheet_free(ranking);
    if (!with_chart)
        return;
    lxw_chart *chart = tl_new_chart(page->filling->workbook, LXW_CHART_BAR, "");
    tl_style_bars(chart, tl_add_series(chart, TL_OVERVIEW, top, count, NAME, TIME));
    page->row++;
    place_beside(page, chart, top, LEAST_ROWS);
}

tl_chart_place tl_write_overview(tl_workbook *filling, lxw_worksheet *worksheet,
                                 const tl_book *book, lxw_worksheet *const *worksheets,
                                 const uint32_t *order, const tl_sheet *source) {
    front page = {filling, worksheet};
    tl_headline headline = tl_headline_of(book);
    set_up(&page);
    write_heading(&page, book, &headline, source);
    write_budget(&page, &headline);
    for (size_t i = 0; i < book->sheets.count; i++)
        if (book->sheets.items[i] == tl_findings_of(book))
            write_findings(&page, book->sheets.items[i], worksheets[i]->name);
    write_ranking(&page, tl_parts_of_step(book, &headline, TL_BY_WORK), true);
    tl_chart_place rest = {worksheet, page.row + 1, PROSE};
    for (tl_part_list list = TL_BY_PHASE; list < TL_PART_LISTS; list++)
        write_ranking(&page, tl_parts_of_step(book, &headline, list), false);
    write_titles(&page, TL_LIST("Sheets", "rows"));
    for (size_t i = 0; i < book->sheets.count; i++, page.row++) {
        tl_put_string(&page.text, worksheets[order[i]]->name);
        write_link(&page, worksheets[order[i]]->name);
        write_number(&page, TIME, (double)book->sheets.items[order[i]]->row_count,
                     filling->fixed[0]);
    }
    tl_put_string(&page.text, "source");
    write_link(&page, "source");
    tl_buffer_free(&page.text);
    tl_arena_free(&page.arena);
    return rest;
}
