#include "render/terminal/show.h"

#include "render/markdown.h"
#include "render/overview.h"
#include "render/terminal/prose.h"
#include "render/terminal/summary.h"
#include "render/terminal/table.h"
#include "stream/warning.h"
#include "table/source.h"

enum { SUMMARY_ROWS = 5, USUAL_ROWS = 10, LONE_SHEET_ROWS = 50 };

static size_t rows_to_show(const tl_book *book, const tl_show_settings *settings) {
    if (settings->top >= 0)
        return (size_t)settings->top;
    if (settings->all || settings->markdown)
        return SIZE_MAX;
    if (settings->summary)
        return SUMMARY_ROWS;
    return book->sheets.count == 1 ? LONE_SHEET_ROWS : USUAL_ROWS;
}

static void show_sheets(tl_screen *screen, const tl_book *book, size_t rows, bool whole,
                        tl_error *error) {
    const tl_sheet *findings = tl_findings_of(book);
    for (size_t i = 0; i < book->sheets.count && !error->failed; i++) {
        const tl_sheet *sheet = book->sheets.items[i];
        if (tl_is_answer(sheet))
            tl_show_answer(screen, sheet);
        else if (sheet == findings && !whole)
            tl_show_findings(screen, sheet, rows, false);
        else
            tl_show_table(screen, sheet, rows, whole, error);
    }
    if (!book->sheets.count) {
        tl_put_string(&screen->text, "no sheets");
        tl_screen_paragraph(screen, "", TL_INK_PLAIN);
    }
}

/* A share of the roofline means little without knowing whose limits they are. */
static void show_roofline_basis(tl_screen *screen, const tl_book *book, const tl_sheet *source) {
    bool used = false;
    TL_EACH(sheet, book->sheets)
        used |= TL_COLUMN(*sheet, TL_IS_ROOFLINE_SHARE, TL_MEAN) != TL_NONE;
    if (!used || !tl_cell_is_text(tl_source_cell(source, "roofline GPU", "value")))
        return;
    tl_screen_gap(screen);
    tl_put_source_line(&screen->text, source);
    tl_screen_paragraph(screen, "", TL_INK_FAINT);
}

static bool write_book(const tl_book *book, const void *context, const char *path,
                       tl_error *error) {
    const tl_show_settings *settings = context;
    size_t rows = rows_to_show(book, settings);
    tl_screen screen;
    if (!tl_screen_open(&screen, path, error))
        return tl_screen_close(&screen, error);
    tl_sheet *source = tl_source_sheet(&book->facts);
    if (settings->markdown) {
        tl_markdown_write(book, source, rows, &screen.output, error);
    } else if (settings->summary) {
        tl_show_summary(&screen, book, source, rows, error);
    } else {
        show_sheets(&screen, book, rows, settings->all, error);
        show_roofline_basis(&screen, book, source);
        tl_show_warnings(&screen, &book->facts, source, SIZE_MAX);
    }
    tl_sheet_free(source);
    return tl_screen_close(&screen, error);
}

bool tl_show(tl_words files, const tl_show_settings *settings, tl_error *error) {
    if (settings->summary && settings->markdown)
        return tl_fail_usage(error,
                             "--summary and --markdown exclude each other; give one of them");
    const char *path = settings->render.filter.output;
    tl_show_settings chosen = *settings;
    chosen.markdown |= !settings->summary && tl_file_type_of(path)->bit == TL_FILE_MARKDOWN;
    if (!path && (chosen.summary || tl_output_is_terminal(NULL)))
        tl_print_warnings(false); /* they are shown with the sheets */
    tl_renderer renderer = {write_book, &chosen, .for_sharing = chosen.markdown};
    return tl_check_suffix(path, chosen.markdown ? TL_FILE_MARKDOWN : TL_FILE_TEXT, error) &&
           tl_render(files, &settings->render, &renderer, error);
}
