#include "render/request.h"

const tl_option tl_render_sheet_options[] = {
    {"sheet", 0, TL_OPTION_LIST, offsetof(tl_render_request, sheets), "NAME",
     "only this sheet; may be repeated"},
    {0},
};

const tl_option tl_render_pass_options[] = {
    {"pass", 0, TL_OPTION_FLAG, offsetof(tl_render_request, pass), NULL,
     "once the result is in place, write the sheets to standard output"},
    {0},
};

void tl_put_sheet_names(tl_buffer *buffer, const tl_book *book) {
    for (size_t i = 0; i < book->sheets.count; i++)
        tl_put_format(buffer, "%s%.*s", i ? ", " : "", TL_BRIEF(book->sheets.items[i]->name));
    if (!book->sheets.count)
        tl_put_string(buffer, "none");
}

static bool refuse_sheet(const tl_book *book, const char *name, tl_error *error) {
    tl_buffer names = {0};
    tl_put_sheet_names(&names, book);
    tl_fail(error, "there is no sheet %s; the input has: %s", name, tl_buffer_string(&names));
    tl_buffer_free(&names);
    return false;
}

static bool keep_sheets(tl_book *book, tl_words names, tl_error *error) {
    tl_sheet **sheets = book->sheets.items;
    size_t kept = 0;
    TL_EACH(name, names) {
        size_t place = 0;
        while (place < book->sheets.count && !tl_text_is(sheets[place]->name, *name))
            place++;
        if (place == book->sheets.count)
            return refuse_sheet(book, *name, error);
        if (place < kept)
            continue;
        tl_sheet *wanted = sheets[place];
        sheets[place] = sheets[kept];
        sheets[kept++] = wanted;
    }
    while (book->sheets.count > kept)
        tl_sheet_free(sheets[--book->sheets.count]);
    return true;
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
    TL_PUSH(perf_options, NULL);
    tl_needs needs = {.partial = request->filter.partial, .perf_options = perf_options.items};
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
