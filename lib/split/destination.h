/* The folder that the pieces and the reports about them go into. */
#ifndef TL_SPLIT_DESTINATION_H
#define TL_SPLIT_DESTINATION_H

#include "base/folder.h"
#include "split/split.h"
#include "table/sheet.h"

/* All zeros but for the settings. The holder closes it. */
typedef struct {
    const tl_split_settings *settings;
    tl_folder folder;
    tl_namer namer;
    tl_arena arena;
} tl_destination;

bool tl_destination_open(tl_destination *destination, tl_error *error);

/* The path of a piece in the folder, or in a subfolder of it unless that is NULL. Whatever `stem`
 * holds, the name is legal and new. It lasts as long as the destination. */
const char *tl_piece_path(tl_destination *destination, const char *subfolder, tl_text stem);

/* Each writes one more file of the folder. */
bool tl_save_text(tl_destination *destination, const char *name, tl_text text, tl_error *error);
bool tl_save_csv(tl_destination *destination, const char *name, tl_sheet *sheet, tl_error *error);

/* Puts the files in the place of an earlier run's, unless `error` holds a failure. */
bool tl_destination_close(tl_destination *destination, tl_error *error);

#endif
