/* Calls as the JSON that the runner reads. Nothing else of the trace goes into it. */
#ifndef TL_REPLAY_ENTRIES_H
#define TL_REPLAY_ENTRIES_H

#include "replay/calls.h"

/* Appends the array, and says on standard error which calls it leaves out, and why. Fails if that
 * is all of them. */
bool tl_put_replay_entries(tl_buffer *json, const tl_replay_calls *calls, const char *file,
                           tl_error *error);

#endif
