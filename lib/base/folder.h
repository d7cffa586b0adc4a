/* A folder of files that replace their earlier versions only once all of them are complete. */
#ifndef TL_BASE_FOLDER_H
#define TL_BASE_FOLDER_H

#include "base/namer.h"
#include "base/output.h"

typedef struct {
    const char *path;
    tl_namer namer;
    tl_buffer file_path;
    TL_VECTOR(tl_draft *) drafts;
} tl_folder;

/* Makes the folder if need be. `path` must outlive it. Close it even on failure. */
bool tl_folder_open(tl_folder *folder, const char *path, tl_error *error);

/* Opens the next file. Whatever `name` holds, the file lies in the folder. Follow it, even on
 * failure, with tl_folder_end_file(). */
bool tl_folder_begin_file(tl_folder *folder, tl_text name, const char *suffix, tl_output *output,
                          tl_error *error);
bool tl_folder_end_file(tl_folder *folder, tl_output *output, tl_error *error);

/* Puts all the files in place if `error` holds no failure, else removes them. */
bool tl_folder_close(tl_folder *folder, tl_error *error);

#endif
