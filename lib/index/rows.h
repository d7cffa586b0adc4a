/* Copies the rows of a report's sheets into the tables of an index. */
#ifndef TL_INDEX_ROWS_H
#define TL_INDEX_ROWS_H

#include "index/database.h"
#include "table/book.h"

/* Whether the book has any sheet that an index keeps. */
bool tl_index_suits(const tl_book *book);

bool tl_index_store_rows(const tl_index_file *index, tl_cell trace_id, const tl_book *book,
                         tl_error *error);

#endif
