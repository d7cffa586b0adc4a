/* A file that is to be cut, read source by source. The holder closes it. */
#ifndef TL_SPLIT_WHOLE_H
#define TL_SPLIT_WHOLE_H

#include "split/split.h"
#include "tree/grove.h"

/* It must not move while it is open. */
typedef struct {
    tl_grove grove; /* the source in hand */
    tl_text name;   /* of its file, for messages */
    tl_text base;   /* that name without folders and endings, for the names of pieces */
    /* Private. */
    const char *given;
    tl_reader *reader;
    tl_arena arena;
} tl_whole;

/* `path` is as for tl_input_open(). Close it even on failure. */
bool tl_whole_open(tl_whole *whole, const char *path, const tl_split_settings *settings,
                   tl_error *error);

/* Reads the next source. False if there is none, or on failure. */
bool tl_whole_next(tl_whole *whole, tl_error *error);

/* Does nothing to one of all zeros. */
bool tl_whole_close(tl_whole *whole, tl_error *error);

#endif
