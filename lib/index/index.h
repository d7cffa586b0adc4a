/* The whole job of tl-index: open the index, run one command, and write its sheet. */
#ifndef TL_INDEX_INDEX_H
#define TL_INDEX_INDEX_H

#include "base/options.h"

#define TL_USUAL_INDEX "trace_index.sqlite"
#define TL_INDEX_ORDERS "path|time|idle|comm|share"
#define TL_INDEX_KINDS "any|op|kernel|category|trace"

typedef struct {
    const char *database, *output;
    int64_t jobs; /* 0 for as many as there are CPUs */
    bool force;
    const char *gpu, *category;           /* parts of names; may be NULL */
    double min_idle, max_idle, min_share; /* percentages; NaN for no limit */
    int order; /* of TL_INDEX_ORDERS; negative for the one that suits the filters */
    int kind;  /* of TL_INDEX_KINDS */
    bool failed;
    int64_t top; /* negative for all rows */
} tl_index_settings;

/* The first word names the command. */
bool tl_index(tl_words words, const tl_index_settings *settings, tl_error *error);

#endif
