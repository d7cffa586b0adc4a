/* The whole job of tl-replay: pick ops, and write a reproducer for them. */
#ifndef TL_REPLAY_REPLAY_H
#define TL_REPLAY_REPLAY_H

#include "stream/filter.h"

typedef struct {
    tl_filter_settings filter;
    tl_words uids, names;
    int64_t top; /* negative for all */
    bool all;
    const char *folder;
} tl_replay_settings;

/* The files hold traces, or one report. */
bool tl_write_replay(tl_words files, const tl_replay_settings *settings, tl_error *error);

#endif
