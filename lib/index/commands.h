/* The commands of tl-index. Each gives one sheet. */
#ifndef TL_INDEX_COMMANDS_H
#define TL_INDEX_COMMANDS_H

#include "base/options.h"
#include "index/database.h"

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

#define TL_INDEX_DEFAULTS                                                                          \
    ((tl_index_settings){"trace_index.sqlite", .min_idle = NAN, .max_idle = NAN, .min_share = NAN, \
                         .order = -1, .top = -1})

/* Runs the command that the first word names, and writes its sheet. */
bool tl_index_command(tl_words words, const tl_index_settings *settings, tl_error *error);

/* Fills an empty sheet. `words` are those after the command's name. */
typedef bool tl_index_action(const tl_index *index, tl_words words,
                             const tl_index_settings *settings, tl_sheet *result, tl_error *error);

tl_index_action tl_index_add, tl_index_prune, tl_index_list, tl_index_search, tl_index_best,
    tl_index_duplicates, tl_index_sql;

#endif
