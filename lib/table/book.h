/* Sheets read back from a stream, with the facts that came with them. A book owns both.
 * All zeros is an empty one. */
#ifndef TL_TABLE_BOOK_H
#define TL_TABLE_BOOK_H

#include "base/options.h"
#include "stream/sink.h"
#include "table/sheet.h"

typedef struct {
    TL_VECTOR(tl_sheet *) sheets; /* in order of first appearance */
    tl_facts facts;
} tl_book;

/* A sink that fills an empty book. Sheets of one name are joined, by column title. If their rows
 * come from several sources, closing adds a first column that tells them apart: "rank", and
 * "source" if ranks do not. */
typedef struct tl_book_builder tl_book_builder;

tl_book_builder *tl_book_builder_open(tl_book *book);
tl_sink tl_book_sink(tl_book_builder *builder);
void tl_book_builder_close(tl_book_builder *builder);

/* The name of the sheet that a line belongs to, with its escapes. */
tl_text tl_sheet_name_in(tl_text line);

/* NULL if there is none. */
tl_sheet *tl_book_find(const tl_book *book, const char *name);

/* The names of the sheets, which they own. The caller releases the list. */
tl_words tl_book_names(const tl_book *book);

/* Keeps the sheets in these distinct places, in this order, and frees the others. */
void tl_book_select(tl_book *book, const uint32_t *places, size_t count);

/* Takes over the sheet. */
void tl_book_add(tl_book *book, tl_sheet *sheet);

/* Writes the book as one source. */
bool tl_book_write(const tl_book *book, uint32_t rank, tl_output *output, tl_error *error);

void tl_book_free(tl_book *book);

#endif
