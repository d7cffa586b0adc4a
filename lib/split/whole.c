#include "split/whole.h"

#include <unistd.h>

#include "render/csv.h"
#include "split/unzip.h"

/* With its ending and a mark for a repeat, a name stays within the 255 bytes of file systems. */
enum { LONGEST_STEM = 240 };

bool tl_whole_open(tl_whole *whole, const char *path, const tl_split_settings *settings,
                   tl_error *error) {
    *whole = (tl_whole){{{settings->memory_limit}}, .given = path, .path = path};
    if (tl_text_ends(tl_text_of(path), ".zip")) {
        whole->unzipped = tl_unzip_trace(path, error);
        if (whole->unzipped < 0)
            return false;
        whole->path = tl_arena_format(&whole->arena, "/dev/fd/%d", whole->unzipped).data;
    }
    bool as_json = settings->format == TL_PIECES_AS_JSON;
    tl_needs needs = {TL_STAGE_EVENTS, settings->partial, .raw = as_json, .frames = !as_json};
    whole->reader = tl_reader_open((tl_words){&whole->path, 1}, &needs);
    return true;
}

static tl_text without_endings(tl_text name) {
    static const char *const endings[] = {".zip", ".gz", ".zst", ".json", ".tl", ".pt.trace"};
    for (size_t i = 0; i < TL_COUNT_OF(endings); i++)
        if (tl_text_ends(name, endings[i]))
            name.size -= strlen(endings[i]);
    return name;
}

bool tl_whole_next(tl_whole *whole, tl_error *error) {
    tl_grove_free(&whole->grove);
    if (!tl_grove_read(&whole->grove, whole->reader, error))
        return false;
    bool is_piped = strcmp(whole->given, "-") == 0;
    whole->name =
        is_piped ? tl_facts_file(&whole->grove.facts, &whole->arena) : tl_text_of(whole->given);
    whole->base = is_piped && tl_text_is(whole->name, "standard input")
                      ? TL_TEXT("trace")
                      : without_endings(tl_base_name(whole->name));
    return true;
}

bool tl_whole_close(tl_whole *whole, tl_error *error) {
    tl_grove_free(&whole->grove);
    if (whole->reader)
        tl_reader_close(whole->reader, error);
    if (whole->path != whole->given)
        close(whole->unzipped);
    tl_arena_free(&whole->arena);
    return !error->failed;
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
