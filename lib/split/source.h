/* A file that is to be cut, linked source by source. */
#ifndef TL_SPLIT_SOURCE_H
#define TL_SPLIT_SOURCE_H

#include "split/split.h"
#include "tree/linker.h"

typedef struct {
    tl_linker *linked;
    tl_text name; /* of its file, for messages */
    tl_text base; /* that name without folders and endings, for the names of pieces */
} tl_split_source;

/* The source lasts until the function returns. */
typedef bool (*tl_take_split_source)(void *context, const tl_split_source *source, tl_error *error);

/* `path` is as for tl_input_open(). */
bool tl_each_split_source(const char *path, const tl_split_settings *settings,
                          tl_take_split_source take, void *context, tl_error *error);

#endif
