#include "split/whole.h"

bool tl_whole_open(tl_whole *whole, const char *path, const tl_split_settings *settings,
                   tl_error *error) {
    *whole = (tl_whole){{{settings->memory_limit}}, .given = path};
    bool as_json = settings->format == TL_PIECES_AS_JSON;
    tl_needs needs = {TL_STAGE_EVENTS, settings->filter.partial, .raw = as_json,
                      .frames = !as_json};
    whole->reader = tl_reader_open((tl_words){&whole->given, 1}, &needs);
    return !error->failed;
}

static tl_text without_endings(tl_text name) {
    name = tl_plain_name(tl_text_without(name, ".zip"));
    return tl_text_without(tl_text_without(tl_text_without(name, ".json"), ".tl"), ".pt.trace");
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
    tl_arena_free(&whole->arena);
    return !error->failed;
}
