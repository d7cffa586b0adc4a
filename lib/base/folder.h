/* A folder that holds the results of one run.
 *
 * Once all the new files are complete they take the place of the earlier run's (base/manifest.h),
 * while other writers wait. Every other file is the user's, and is neither replaced nor removed. */
#ifndef TL_BASE_FOLDER_H
#define TL_BASE_FOLDER_H

#include "base/manifest.h"
#include "base/namer.h"
#include "base/output.h"

typedef struct {
    const char *path;
    tl_folder_kind kind;
    tl_namer namer;
    tl_strings paths;             /* of the new files */
    TL_VECTOR(tl_draft *) drafts; /* by the id in `paths` */
    tl_arena arena;
} tl_folder;

/* Makes the folder if need be. `path` must outlive it. Close it even on failure. */
bool tl_folder_open(tl_folder *folder, const char *path, tl_folder_kind kind, tl_error *error);

/* Opens the next file. Whatever `name` holds, the file lies in the folder. Follow it, even on
 * failure, with tl_folder_end_file(). */
bool tl_folder_begin_file(tl_folder *folder, tl_text name, const char *suffix, tl_output *output,
                          tl_error *error);

/* The same for a new path, FOLDER/NAME or FOLDER/SUBFOLDER/NAME, that the caller has made legal. */
bool tl_folder_begin_path(tl_folder *folder, const char *path, tl_output *output, tl_error *error);

bool tl_folder_end_file(tl_folder *folder, tl_output *output, tl_error *error);

/* Puts all the files in place if `error` holds no failure, else removes them. Does nothing to a
 * folder of all zeros. */
bool tl_folder_close(tl_folder *folder, tl_error *error);

#endif
