#include "render/xlsx/xlsx.h"

#include <errno.h>
#include <unistd.h>

#include "render/headline.h"
#include "render/xlsx/archive.h"
#include "render/xlsx/front.h"
#include "report/job/reader.h"
#include "table/source.h"

/* A workbook must have a date. A fixed one gives the same bytes for the same input. */
static const time_t new_year_2000 = 946684800;

/* The places of the sheets, as they are written; release with tl_free(). */
static uint32_t *order_of(const tl_book *book, bool reorders) {
    tl_indices order = {0};
    for (const char *const *name = tl_leading_sheets; reorders && *name; name++)
        for (uint32_t place = 0; place < book->sheets.count; place++)
            if (tl_text_matches(book->sheets.items[place]->name, *name))
                TL_PUSH(order, place);
    for (uint32_t place = 0; place < book->sheets.count; place++)
        if (!reorders || !tl_matches_any(book->sheets.items[place]->name, tl_leading_sheets))
            TL_PUSH(order, place);
    return order.items;
}

/* TraceLens's reports have no summary, so they keep the order of their sheets and columns. */
static void fill(lxw_workbook *workbook, const tl_book *book, const tl_xlsx_settings *settings) {
    workbook_set_properties(workbook, &(lxw_doc_properties){.created = new_year_2000});
    bool has_overview = !settings->plain && tl_headline_of(book).summary;
    tl_workbook filling;
    tl_workbook_begin(&filling, workbook, &book->facts, settings->plain, has_overview);
    tl_chart_place place = {has_overview ? workbook_add_worksheet(workbook, TL_OVERVIEW) : NULL};
    lxw_worksheet **worksheets = TL_NEW(lxw_worksheet *, book->sheets.count);
    uint32_t *order = order_of(book, has_overview && !settings->render.sheets.count);
    for (size_t i = 0; i < book->sheets.count; i++)
        worksheets[order[i]] = tl_worksheet_add(&filling, book->sheets.items[order[i]], false);
    if (!settings->plain) {
        tl_sheet *source = tl_source_sheet(&book->facts);
        if (place.worksheet)
            place = tl_write_overview(&filling, place.worksheet, book, worksheets, order, source);
        tl_xlsx_add_charts(&filling, book, worksheets, source, place);
        tl_worksheet_add(&filling, source, true);
        tl_sheet_free(source);
    }
    tl_free(order);
    tl_free(worksheets);
    tl_workbook_end(&filling);
}

/* Such a book is written row by row to temporary files, which makes it somewhat larger. */
static bool is_huge(const tl_book *book) {
    enum { MOST_CELLS_IN_MEMORY = 1 << 20, MOST_OPEN_FILES = 200 };
    size_t cells = 0;
    TL_EACH(sheet, book->sheets)
        cells += (*sheet)->row_count * (*sheet)->columns.count;
    return cells > MOST_CELLS_IN_MEMORY && book->sheets.count < MOST_OPEN_FILES;
}

static bool build(const tl_book *book, const tl_xlsx_settings *settings, int scratch,
                  tl_error *error) {
    tl_arena arena = {0};
    const char *path = tl_arena_format(&arena, "/dev/fd/%d", scratch).data;
    char *folder = (char *)tl_arena_copy(&arena, tl_text_of(tl_temporary_folder())).data;
    lxw_workbook *workbook = workbook_new_opt(
        path, &(lxw_workbook_options){.constant_memory = is_huge(book), .tmpdir = folder});
    if (!workbook)
        tl_out_of_memory();
    fill(workbook, book, settings);
    if (workbook_close(workbook) != LXW_NO_ERROR || !tl_archive_is_whole(path))
        tl_fail(error,
                "%s: cannot write the workbook's temporary files; free some space there, or set "
                "TMPDIR to another folder",
                folder);
    tl_arena_free(&arena);
    return !error->failed;
}

static void copy(int scratch, tl_output *output, tl_error *error) {
    for (off_t offset = 0; tl_output_drain(output, error);) {
        ssize_t size = pread(scratch, tl_buffer_reserve(&output->buffer, TL_OUTPUT_BATCH),
                             TL_OUTPUT_BATCH, offset);
        if (size < 0)
            tl_fail(error, "%s: cannot read a temporary file: %s", tl_temporary_folder(),
                    strerror(errno));
        if (size <= 0)
            return;
        output->buffer.size += (size_t)size;
        offset += size;
    }
}

/* The archive is built in a file without a name: its writer must seek, which a pipe does not
 * allow, and nothing is left behind however the program ends. */
static bool write_book(const tl_book *book, const void *context, const char *path,
                       tl_error *error) {
    const tl_xlsx_settings *settings = context;
    int scratch = tl_temporary_open(error);
    if (scratch < 0)
        return false;
    tl_output output = {0};
    if (build(book, settings, scratch, error) && tl_output_open(&output, path, error))
        copy(scratch, &output, error);
    close(scratch);
    return tl_output_close(&output, error);
}

bool tl_xlsx(tl_words files, const tl_xlsx_settings *settings, tl_error *error) {
    tl_renderer renderer = {write_book, settings, .for_sharing = true,
                            .example_file = "report.xlsx"};
    return tl_render(files, &settings->render, &renderer, error);
}
