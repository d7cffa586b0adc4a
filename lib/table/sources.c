#include "table/sources.h"

static void close_builder(tl_source_books *books) {
    if (books->builder)
        tl_book_builder_close(books->builder);
    books->builder = NULL;
}

void tl_source_books_free(tl_source_books *books) {
    close_builder(books);
    tl_book_free(&books->book);
    books->book = (tl_book){0};
}

static bool take_line(void *context, const tl_line *line, tl_error *error) {
    tl_source_books *books = context;
    if (!books->builder) {
        books->builder = tl_book_builder_open(&books->book);
        books->rank = line->rank;
    }
    if (line->kind != TL_LINE_END)
        return tl_sink_put(tl_book_sink(books->builder), line, error);
    close_builder(books);
    bool taken = books->take(books->context, &books->book, books->rank, error);
    tl_source_books_free(books);
    return taken;
}

tl_sink tl_source_books_sink(tl_source_books *books) {
    return (tl_sink){take_line, books};
}
