#include "split/destination.h"

#include "table/csv.h"

/* With its ending and a mark for a repeat, a name stays within the 255 bytes of file systems. */
enum { LONGEST_STEM = 240 };

bool tl_destination_open(tl_destination *destination, tl_error *error) {
    return tl_folder_open(&destination->folder, destination->settings->folder, TL_FOLDER_PIECES,
                          error);
}

const char *tl_piece_path(tl_destination *destination, const char *subfolder, tl_text stem) {
    const tl_split_settings *settings = destination->settings;
    destination->namer.forbidden = "/\\";
    destination->namer.not_at_ends = '.';
    destination->namer.longest = LONGEST_STEM;
    return tl_arena_format(&destination->arena, "%s/%s%s%s.%s.gz", settings->folder,
                           subfolder ? subfolder : "", subfolder ? "/" : "",
                           tl_namer_next(&destination->namer, stem),
                           settings->format == TL_PIECES_AS_JSON ? "json" : "tl")
        .data;
}

static bool begin_file(tl_destination *destination, const char *name, tl_output *output,
                       tl_error *error) {
    return tl_folder_begin_file(&destination->folder, tl_text_of(name), "", output, error);
}

bool tl_save_text(tl_destination *destination, const char *name, tl_text text, tl_error *error) {
    tl_output output;
    if (begin_file(destination, name, &output, error))
        tl_put(&output.buffer, text);
    return tl_folder_end_file(&destination->folder, &output, error);
}

bool tl_save_csv(tl_destination *destination, const char *name, tl_sheet *sheet, tl_error *error) {
    tl_output output;
    if (begin_file(destination, name, &output, error))
        tl_csv_write_sheet(sheet, true, &output, error);
    return tl_folder_end_file(&destination->folder, &output, error);
}

bool tl_destination_close(tl_destination *destination, tl_error *error) {
    tl_namer_free(&destination->namer);
    tl_arena_free(&destination->arena);
    return tl_folder_close(&destination->folder, error);
}
