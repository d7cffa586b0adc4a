/* Files that a failure cannot spoil: drafts that replace their target only when complete, and
 * temporary files with no name. A draft is also removed if a signal ends the program. */
#ifndef TL_BASE_FILE_H
#define TL_BASE_FILE_H

#include "base/buffer.h"

typedef struct tl_draft tl_draft;

/* Begins a new version of `path`. A target that is no regular file, such as /dev/null or a named
 * pipe, is written directly. A symbolic link is followed. */
tl_draft *tl_draft_open(const char *path, tl_error *error);

int tl_draft_descriptor(const tl_draft *draft);

/* Where the draft lies until it is closed; NULL if the target is written directly. */
const char *tl_draft_path(const tl_draft *draft);

/* Whether `path` names a descriptor that is open already, which is appended to. */
bool tl_is_descriptor_name(const char *path);

/* Releases the descriptor of a draft that is complete but must wait for others. */
bool tl_draft_seal(tl_draft *draft, tl_error *error);

/* Replaces the target if `error` holds no failure, else removes the draft. Frees it either way.
 * True if there is still no failure. */
bool tl_draft_close(tl_draft *draft, tl_error *error);

/* The descriptor of an empty, unlinked file in tl_temporary_folder(); -1 on failure. */
int tl_temporary_open(tl_error *error);

/* Makes a folder and those above it. */
bool tl_make_folder(const char *path, tl_error *error);

bool tl_is_folder(const char *path);

/* Whether it is a regular file, or a link to one. */
bool tl_is_file(const char *path);

/* Writes everything, or is false with errno set. */
bool tl_write_all(int descriptor, tl_text bytes);

/* Reports errno for a failed write to `name`. A closed pipe stops quietly. Always false. */
bool tl_fail_write(tl_error *error, const char *name);

#endif
