/* A book's warnings as sentences: the job's own first, and those that ranks share said once. */
#ifndef TL_RENDER_WARNINGS_H
#define TL_RENDER_WARNINGS_H

#include "table/book.h"

/* The first `most`, then one on how many more there are, if any. `source` is as for
 * tl_put_source_warning(). They lie in the arena, and the caller releases the list. */
tl_words tl_warning_sentences(const tl_facts *facts, const tl_sheet *source, size_t most,
                              tl_arena *arena);

#endif
