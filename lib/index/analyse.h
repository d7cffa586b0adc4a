/* Makes the report of one file, without a word on standard error: the warnings of a thousand
 * traces would bury the errors, and the reason for a refusal is to be kept. */
#ifndef TL_INDEX_ANALYSE_H
#define TL_INDEX_ANALYSE_H

#include "table/book.h"

/* If the file gives no report that an index keeps, `refusal` says why. The caller frees the book
 * either way. */
void tl_index_analyse(const char *path, tl_book *book, tl_error *refusal);

#endif
