/* A file that is to be cut, linked source by source. */
#ifndef TL_SPLIT_WHOLE_H
#define TL_SPLIT_WHOLE_H

#include "split/split.h"
#include "tree/linker.h"

typedef struct {
    tl_linker *linked;
    tl_text name; /* of its file, for messages */
    tl_text base; /* that name without folders and endings, for the names of pieces */
} tl_whole;

/* The source lasts until the function returns. */
typedef bool (*tl_take_whole)(void *context, const tl_whole *whole, tl_error *error);

/* `path` is as for tl_input_open(). */
bool tl_each_whole(const char *path, const tl_split_settings *settings, tl_take_whole take,
                   void *context, tl_error *error);

#endif
