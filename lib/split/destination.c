#include "split/destination.h"

#include "render/csv.h"

/* With its ending and a mark for a repeat, a name stays within the 255 bytes of file systems. */
enum { LONGEST_STEM = 240 };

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

bool tl_make_room(tl_destination *destination, const char *path, tl_error *error) {
    tl_text folder = tl_text_between(path, strrchr(path, '/'));
    return tl_make_folder(tl_arena_copy(&destination->arena, folder).data, error);
}

static const char *path_of(tl_destination *destination, const char *name) {
    return tl_arena_format(&destination->arena, "%s/%s", destination->settings->folder, name).data;
}

bool tl_save_text(tl_destination *destination, const char *name, tl_text text, tl_error *error) {
    tl_output output = {0};
    if (!error->failed && tl_output_open(&output, path_of(destination, name), error))
        tl_put(&output.buffer, text);
    return tl_output_close(&output, error);
}

bool tl_save_csv(tl_destination *destination, const char *name, tl_sheet *sheet, tl_error *error) {
    tl_book book = {{&sheet, 1}};
    return !error->failed &&
           tl_csv_write(&book, &(tl_csv_settings){0}, path_of(destination, name), error);
}

void tl_destination_free(tl_destination *destination) {
    tl_namer_free(&destination->namer);
    tl_arena_free(&destination->arena);
}
