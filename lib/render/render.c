#include "render/render.h"

#include "render/frames.h"
#include "table/choice.h"

const tl_option tl_pass_options[] = {
    {"pass", 0, TL_OPTION_FLAG, offsetof(tl_render_settings, pass), NULL,
     "once the result is in place, write the sheets to standard output"},
    {0},
};

static bool check_destination(const tl_render_settings *settings, const tl_renderer *renderer,
                              tl_error *error) {
    const char *path = settings->filter.output;
    if (renderer->only_to_folder || (path && strcmp(path, "-") != 0))
        return true;
    if (renderer->example_file && tl_output_is_terminal(path))
        return tl_fail_usage(error, "standard output is a terminal; name a file, as in -o %s",
                             renderer->example_file);
    return !settings->pass || tl_fail_usage(error, "--pass needs standard output for the sheets; "
                                                   "name a file or folder for the result");
}

static bool read_book(tl_book *book, tl_words files, const tl_render_settings *settings,
                      tl_error *error) {
    tl_report_settings report = tl_report_defaults();
    report.filter.partial = settings->filter.partial;
    report.sheets = settings->sheets;
    return tl_read_book(book, files, report, settings->layouts, error);
}

static bool keep_sheets(tl_book *book, tl_words patterns, tl_error *error) {
    tl_words names = tl_book_names(book);
    tl_indices chosen = {0};
    if (tl_choose_sheets(patterns, names, &chosen, error))
        tl_book_select(book, chosen.items, chosen.count);
    else
        error->status = TL_EXIT_FAILURE; /* a missing sheet is bad input, not bad usage */
    TL_RELEASE(chosen);
    TL_RELEASE(names);
    return !error->failed;
}

static bool write_result(tl_book *book, const tl_renderer *renderer, const char *path,
                         tl_error *error) {
    for (size_t i = 0; i < book->sheets.count && renderer->for_sharing; i++)
        tl_sheet_hide_frame_folders(book->sheets.items[i]);
    return renderer->write(book, renderer->context, path, error);
}

static void pass_on(tl_book *book, const char *const *own_sheets, tl_error *error) {
    tl_indices kept = {0};
    for (uint32_t i = 0; i < book->sheets.count; i++)
        if (!own_sheets || !tl_matches_any(book->sheets.items[i]->name, own_sheets))
            TL_PUSH(kept, i);
    tl_book_select(book, kept.items, kept.count);
    TL_RELEASE(kept);
    tl_output output;
    if (tl_output_open_sheets(&output, NULL, error))
        tl_book_write(book, book->facts.count ? book->facts.items[0].rank : 0, &output, error);
    tl_output_close(&output, error);
}

bool tl_render(tl_words files, const tl_render_settings *settings, const tl_renderer *renderer,
               tl_error *error) {
    tl_book own = {0};
    tl_book *book = settings->book ? settings->book : &own;
    if (check_destination(settings, renderer, error) &&
        (settings->book || read_book(book, files, settings, error)) &&
        (!settings->sheets.count || keep_sheets(book, settings->sheets, error)) &&
        write_result(book, renderer, settings->filter.output, error) && settings->pass)
        pass_on(book, renderer->own_sheets, error);
    tl_book_free(&own);
    return !error->failed;
}
