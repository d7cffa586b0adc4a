/* What no output may replace: a program's inputs, and traces that tl did not write. */
#ifndef TL_BASE_GUARD_H
#define TL_BASE_GUARD_H

#include "base/manifest.h"

/* How a fused or split trace begins. */
#define TL_OWN_TRACE_START "{\"writtenBy\":\"tl\""

/* A file or folder that a program reads. One that does not exist is passed over. */
typedef struct {
    const char *path;
    bool searched; /* as a folder or a pattern, it stands for the traces and streams it finds */
} tl_guarded_input;

typedef TL_VECTOR(tl_guarded_input) tl_guarded_inputs;

/* Fails if `path` holds a profiler's trace, a database or an archive. */
bool tl_guard_trace(const char *path, tl_error *error);

/* Fails if `path` is one of the inputs, under any name, or is read as part of one. */
bool tl_guard_file(const char *path, const tl_guarded_inputs *inputs, tl_error *error);

/* Fails if a new run of this kind would replace or remove an input in `folder`. */
bool tl_guard_folder(const char *folder, tl_folder_kind kind, const tl_guarded_inputs *inputs,
                     tl_error *error);

#endif
