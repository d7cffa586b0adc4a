#include "render/request.h"

const tl_option tl_render_pass_options[] = {
    {"pass", 0, TL_OPTION_FLAG, offsetof(tl_render_request, pass), NULL,
     "once the result is in place, write the sheets to standard output"},
    {0},
};

static bool keep_sheets(tl_book *book, tl_words patterns, tl_error *error) {
    tl_words names = tl_book_names(book);
    tl_indices chosen = {0};
    if (tl_choose_sheets(patterns, names, &chosen, error))
        tl_book_select(book, chosen.items, chosen.count);
    else
        error->status = TL_EXIT_FAILURE; /* the input lacks it, so the command may be right */
    TL_RELEASE(chosen);
    TL_RELEASE(names);
    return !error->failed;
}

bool tl_render_read(const tl_render_request *request, bool to_file, tl_book *book,
                    tl_error *error) {
    if (request->pass && !to_file)
        return tl_fail_usage(error, "--pass needs standard output for the sheets; "
                                    "name a file or folder for the result");
    tl_words perf_options = {0};
    TL_EACH(name, request->sheets) {
        TL_PUSH(perf_options, "--sheet");
        TL_PUSH(perf_options, *name);
    }
    for (const char *const *layout = request->layouts; layout && *layout; layout++) {
        TL_PUSH(perf_options, "--layout");
        TL_PUSH(perf_options, *layout);
    }
    tl_needs needs = {.partial = request->filter.partial, .perf_options = perf_options};
    bool ok = tl_book_read(book, request->files, &needs, error);
    TL_RELEASE(perf_options);
    return ok && (!request->sheets.count || keep_sheets(book, request->sheets, error));
}

bool tl_render_pass(const tl_render_request *request, const tl_book *book, tl_error *error) {
    if (!request->pass)
        return true;
    tl_output output;
    if (tl_output_open_sheets(&output, NULL, error))
        tl_book_write(book, book->facts.count ? book->facts.items[0].rank : 0, &output, error);
    return tl_output_close(&output, error);
}

bool tl_render_has_file(const tl_render_request *request) {
    return request->filter.output && strcmp(request->filter.output, "-") != 0;
}

bool tl_render_avoid_terminal(const tl_render_request *request, const char *example,
                              tl_error *error) {
    return !tl_output_is_terminal(request->filter.output) ||
           tl_fail_usage(error, "standard output is a terminal; name a file, as in -o %s", example);
}

void tl_render_request_free(tl_render_request *request) {
    TL_RELEASE(request->sheets);
    TL_RELEASE(request->files);
}
