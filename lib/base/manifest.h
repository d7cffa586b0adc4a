/* Which files of a folder are the results of an earlier run.
 *
 * A run leaves a hidden list, .tl.KIND, of its files, each with a checksum of its beginning. A file
 * that is not listed, or that begins differently, is the user's. */
#ifndef TL_BASE_MANIFEST_H
#define TL_BASE_MANIFEST_H

#include "base/buffer.h"
#include "base/intern.h"

/* A run replaces only the results of its own kind. */
typedef enum {
    TL_FOLDER_PIECES,
    TL_FOLDER_SHEETS,
    TL_FOLDER_CHARTS,
    TL_FOLDER_ADVICE,
    TL_FOLDER_BUNDLE,
} tl_folder_kind;

/* The paths, each FOLDER/NAME. The caller frees the set. */
tl_strings tl_earlier_results(const char *folder, tl_folder_kind kind);

const char *tl_manifest_path(const char *folder, tl_folder_kind kind, tl_arena *arena);

/* Appends the line for the result `name`, whose content is in the file `content`. */
void tl_put_manifest_line(tl_buffer *manifest, tl_text name, const char *content);

/* Whether two CSV files have the same header. */
bool tl_is_same_sheet(const char *path, const char *other);

#endif
