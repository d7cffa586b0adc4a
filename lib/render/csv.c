#include "render/csv.h"

#include "table/choice.h"

static bool fail_sheet_count(const tl_book *book, tl_error *error) {
    tl_words names = tl_book_names(book);
    tl_buffer list = {0};
    tl_put_names(&list, names);
    tl_fail(error,
            "a CSV file holds one sheet, and the input has %zu; choose one with --sheet NAME, or "
            "write them all with tl-csv -d DIR. The sheets: %s",
            book->sheets.count, tl_buffer_string(&list));
    tl_buffer_free(&list);
    TL_RELEASE(names);
    return false;
}

static bool write_book(const tl_book *book, const void *context, const char *path,
                       tl_error *error) {
    const tl_csv_settings *settings = context;
    if (settings->folder) {
        tl_folder folder;
        if (tl_folder_open(&folder, settings->folder, TL_FOLDER_SHEETS, error))
            tl_csv_fill_folder(&folder, book, !settings->no_source, !settings->no_guard, error);
        return tl_folder_close(&folder, error);
    }
    if (book->sheets.count != 1)
        return fail_sheet_count(book, error);
    tl_output output;
    if (tl_output_open(&output, path, error))
        tl_csv_write_sheet(book->sheets.items[0], !settings->no_guard, &output, error);
    return tl_output_close(&output, error);
}

bool tl_csv(tl_words files, const tl_csv_settings *settings, tl_error *error) {
    if (settings->folder && settings->render.filter.output)
        return tl_fail_usage(error, "--dir and --output exclude each other; give one of them");
    if (settings->source && !settings->folder)
        return tl_fail_usage(error, "--source adds a file to a folder; name one with -d DIR");
    tl_renderer renderer = {write_book, settings, .only_to_folder = settings->folder != NULL};
    return tl_render(files, &settings->render, &renderer, error);
}
