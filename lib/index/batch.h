/* Adds many files at once: tl-batch runs a tl-index for each. */
#ifndef TL_INDEX_BATCH_H
#define TL_INDEX_BATCH_H

#include "base/text.h"

/* Each of `paths` ends with a NUL. It prints nothing and reports no failure: the caller looks in
 * the index for what was done, and does the rest itself. */
void tl_index_in_batch(const char *database, tl_text paths, int64_t jobs);

#endif
