/* Matches the words of a query against a row. They are never part of the SQL, so they need no
 * quoting. */
#ifndef TL_INDEX_TERMS_H
#define TL_INDEX_TERMS_H

#include "base/options.h"
#include "index/database.h"

/* Defines two SQL functions, which are true if every term fits. `terms` must outlive their use.
 *
 * has_terms(TEXT, ...): a term occurs, in any case, in one of the texts.
 *
 * has_shape(name, category, types, dims, params): a term such as M=512 is one of the parameters;
 * one of numbers, such as 512x1024, is a run of the dimensions or else M, N and K; any other
 * occurs in one of the first three. */
void tl_index_define_terms(const tl_index_file *index, tl_words *terms);

#endif
