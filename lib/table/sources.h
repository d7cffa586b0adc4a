/* A sink that makes a book of each source of sheets, one at a time. */
#ifndef TL_TABLE_SOURCES_H
#define TL_TABLE_SOURCES_H

#include "table/book.h"

/* Set the first two members; the holder frees it. */
typedef struct {
    bool (*take)(void *context, tl_book *source, uint32_t rank, tl_error *error);
    void *context;
    /* Private. */
    tl_book book;
    tl_book_builder *builder;
    uint32_t rank;
} tl_source_books;

tl_sink tl_source_books_sink(tl_source_books *books);
void tl_source_books_free(tl_source_books *books);

#endif
