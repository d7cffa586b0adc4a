/* A reproducer: the runner, which is fixed text, with the entries that it runs. */
#ifndef TL_REPLAY_BUNDLE_H
#define TL_REPLAY_BUNDLE_H

#include "base/error.h"
#include "base/text.h"

/* One Python file. `path` is as for tl_output_open(). */
bool tl_write_replay_script(tl_text entries, const char *path, tl_error *error);

/* The entries, the runner's two modules and a readme. */
bool tl_write_replay_bundle(tl_text entries, const char *path, tl_error *error);

#endif
