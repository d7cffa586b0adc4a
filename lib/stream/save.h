/* tl-save: the rules for outputs, for scripts. The option parser has applied the guards. */
#ifndef TL_STREAM_SAVE_H
#define TL_STREAM_SAVE_H

#include "base/options.h"

typedef struct {
    const char *output, *folder;
    bool check;
} tl_save_settings;

bool tl_save(const tl_save_settings *settings, tl_error *error);

#endif
