/* The commands of tl-index. Each gives one sheet. */
#ifndef TL_INDEX_COMMANDS_H
#define TL_INDEX_COMMANDS_H

#include "index/database.h"
#include "index/index.h"

/* Fills an empty sheet. `words` are those after the command's name. */
typedef bool tl_index_action(const tl_index_file *index, tl_words words,
                             const tl_index_settings *settings, tl_sheet *result, tl_error *error);

tl_index_action tl_index_add, tl_index_prune, tl_index_list, tl_index_search, tl_index_best,
    tl_index_duplicates, tl_index_sql;

#endif
