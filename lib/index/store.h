/* Analyses one trace or report, and puts it into an index in one transaction. */
#ifndef TL_INDEX_STORE_H
#define TL_INDEX_STORE_H

#include "index/database.h"
#include "index/scan.h"

/* Replaces what the index has for that path. A bad file is no failure: it gets an entry that holds
 * only the reason, so that it is not read again until it changes. Where the fault may not be the
 * file's, as when a stage is killed, the index stays as it was and `transient` says why. */
bool tl_index_store(const tl_index_file *index, const tl_candidate *file, tl_error *transient,
                    tl_error *error);

#endif
