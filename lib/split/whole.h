/* A file that is to be cut, and where its pieces go. */
#ifndef TL_SPLIT_WHOLE_H
#define TL_SPLIT_WHOLE_H

#include "base/namer.h"
#include "split/split.h"
#include "stream/sheet.h"
#include "tree/grove.h"

/* It must not move while it is open. */
typedef struct {
    tl_grove grove; /* the source in hand */
    tl_text name;   /* of its file, for messages */
    tl_text base;   /* that name without folders and endings, for the names of pieces */
    /* Private. */
    const char *given, *path;
    int unzipped; /* the descriptor that `path` names, if that is not the given one */
    tl_reader *reader;
    tl_arena arena;
} tl_whole;

/* `path` is as for tl_input_open(), or a zip archive. Close it even on failure. */
bool tl_whole_open(tl_whole *whole, const char *path, const tl_split_settings *settings,
                   tl_error *error);

/* Reads the next source. False if there is none, or on failure. */
bool tl_whole_next(tl_whole *whole, tl_error *error);

/* Does nothing to one of all zeros. */
bool tl_whole_close(tl_whole *whole, tl_error *error);

/* All zeros but for the settings. The holder frees it. */
typedef struct {
    const tl_split_settings *settings;
    tl_namer namer;
    tl_arena arena;
} tl_destination;

/* The path of a piece in the folder, or in a subfolder of it unless that is NULL. Whatever `stem`
 * holds, the name is legal and new. It lasts as long as the destination. */
const char *tl_piece_path(tl_destination *destination, const char *subfolder, tl_text stem);

/* Makes the folders above a piece. */
bool tl_make_room(tl_destination *destination, const char *path, tl_error *error);

/* Each writes one more file of the folder. */
bool tl_save_text(tl_destination *destination, const char *name, tl_text text, tl_error *error);
bool tl_save_csv(tl_destination *destination, const char *name, tl_sheet *sheet, tl_error *error);

void tl_destination_free(tl_destination *destination);

#endif
