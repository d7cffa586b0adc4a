/* Makes the report of one file, without a word on standard error: the warnings of a thousand
 * traces would bury the errors, and the reason for a refusal is to be kept. */
#ifndef TL_INDEX_ANALYSE_H
#define TL_INDEX_ANALYSE_H

#include "stream/book.h"

/* If the file gives no report that an index keeps, `refusal` says why. False only if it could not
 * be tried. The caller frees the book either way. */
bool tl_index_analyse(const char *path, tl_book *book, tl_error *refusal, tl_error *error);

#endif
