#include "split/source.h"

#include "base/file.h"
#include "base/task.h"
#include "tree/load.h"

typedef struct {
    const char *path;
    tl_take_split_source take;
    void *context;
} reading;

static tl_text without_endings(tl_text name) {
    name = tl_plain_name(tl_text_without(name, ".zip"));
    return tl_text_without(tl_text_without(tl_text_without(name, ".json"), ".tl"), ".pt.trace");
}

static bool take_linked(void *context, tl_linker *linked, tl_error *error) {
    const reading *file = context;
    bool is_piped = strcmp(file->path, "-") == 0;
    tl_text name = is_piped || !tl_is_file(file->path)
                       ? tl_facts_file(&linked->facts, &linked->facts.arena)
                       : tl_text_of(file->path);
    tl_text base = is_piped && tl_text_is(name, "standard input")
                       ? TL_TEXT("trace")
                       : without_endings(tl_base_name(name));
    return file->take(file->context, &(tl_split_source){linked, name, base}, error);
}

bool tl_each_split_source(const char *path, const tl_split_settings *settings,
                          tl_take_split_source take, void *context, tl_error *error) {
    tl_load_settings load = tl_load_defaults(settings->filter.partial);
    load.parse.raw = settings->format == TL_PIECES_AS_JSON;
    load.parse.frames = !load.parse.raw;
    tl_linker linker = {settings->memory_limit, take_linked, &(reading){path, take, context},
                        settings->step_marker, tl_may_use_threads(0)};
    tl_load_events((tl_words){&path, 1}, &load, tl_linker_sink(&linker), error);
    tl_linker_free(&linker);
    return !error->failed;
}
