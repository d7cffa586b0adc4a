/* Knows results in a folder that has no manifest, by their name and their beginning: those of
 * version 0.1.0, and those that were copied without hidden files. */
#ifndef TL_BASE_UNLISTED_H
#define TL_BASE_UNLISTED_H

#include "base/manifest.h"

bool tl_is_result_subfolder(tl_folder_kind kind, tl_text name);

/* Whether the name alone allows it, so that other files need not be read. */
bool tl_is_result_name(tl_folder_kind kind, tl_text name);

bool tl_is_result(tl_folder_kind kind, tl_text name, tl_text beginning);

#endif
