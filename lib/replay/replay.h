/* The whole job of tl-replay: pick ops, and write a reproducer for them. */
#ifndef TL_REPLAY_REPLAY_H
#define TL_REPLAY_REPLAY_H

#include "stream/reader.h"

/* The holder frees it. */
typedef struct {
    tl_filter_settings filter;
    tl_words files, uids, names;
    int64_t top; /* negative for all */
    bool all;
    const char *folder;
} tl_replay_settings;

bool tl_replay(const tl_replay_settings *settings, tl_error *error);

void tl_replay_settings_free(tl_replay_settings *settings);

#endif
