/* Finds the traces and saved reports in folders, by their names. */
#ifndef TL_INDEX_SCAN_H
#define TL_INDEX_SCAN_H

#include "base/intern.h"
#include "base/options.h"

/* A file, or a folder of CSV files; then the size is their sum and the time their latest. */
typedef struct {
    const char *path; /* absolute */
    int64_t size_bytes, modified_ns;
    bool is_folder;
} tl_candidate;

/* All zeros is an empty list. The holder frees it. */
typedef struct {
    tl_candidate *items;
    size_t count, capacity;
    tl_strings paths;
} tl_candidates;

/* Adds each file that is named, and what lies below each folder, in order of name and only once.
 * Links are followed only where they are named. The index itself, `database`, is passed over. */
bool tl_find_candidates(tl_candidates *found, tl_words paths, const char *database,
                        tl_error *error);

void tl_candidates_free(tl_candidates *found);

#endif
