/* tl-path's job: for each source, the sheets that say why its GPU waits. */
#ifndef TL_PATH_PATH_H
#define TL_PATH_PATH_H

#include "path/waits.h"

typedef struct {
    tl_words sheets;        /* the only ones to write; none means all */
    tl_words steps, ranges; /* the windows of the critical path */
    int64_t top;            /* -1 for all */
    bool no_frames;
    tl_filter_settings filter;
} tl_path_settings;

bool tl_path_run(tl_words files, const tl_path_settings *settings, tl_error *error);

/* answer.c. The sheet "answer": what the others come to, in sentences. Any of them may be empty. */
tl_sheet *tl_path_answer(tl_waits *waits, const tl_steps *steps, const tl_sheet *sites,
                         const tl_sheet *critical, const tl_sheet *memory);

#endif
