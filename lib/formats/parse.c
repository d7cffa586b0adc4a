#include "formats/parse.h"

#include "base/task.h"
#include "formats/survey.h"
#include "formats/unknown.h"
#include "formats/unzip.h"
#include "stream/escape.h"
#include "stream/reader.h"
#include "stream/save.h"

/* A stream needs no parsing, and its reader will check it. */
static bool copy_stream(tl_source *source, tl_error *error) {
    tl_input *input = source->input;
    do {
        tl_put(&source->routes->copy->buffer, tl_input_window(input));
        input->at = input->end;
    } while (tl_output_drain(source->routes->copy, error) && tl_input_more(input));
    const char *damage = tl_input_damage(input);
    return !error->failed && tl_input_check(input, error) &&
           (!damage || tl_fail(error, "%s: the stream is truncated: %s", source->name, damage));
}

static bool can_take_sheets(const tl_source *source, tl_error *error) {
    return source->routes->sheets.take ||
           tl_fail(error, "%s: %s", source->name, TL_SHEET_AMONG_EVENTS);
}

static bool read_stream(tl_source *source, tl_stage stage, tl_error *error) {
    const tl_routes *routes = source->routes;
    if (routes->copy)
        return copy_stream(source, error);
    if (stage == TL_STAGE_SHEETS && !can_take_sheets(source, error))
        return false;
    stage = stage == TL_STAGE_TREE && !routes->tree.take ? TL_STAGE_EVENTS : stage;
    tl_sink sink = stage == TL_STAGE_SHEETS ? routes->sheets
                   : stage == TL_STAGE_TREE ? routes->tree
                                            : routes->events;
    return tl_read_lines(source->input, stage, source->settings->partial, sink, error);
}

static bool read_format(tl_source *source, tl_error *error) {
    bool gives_sheets = source->format->gives_sheets;
    if (gives_sheets && !can_take_sheets(source, error))
        return false;
    tl_feed_open(&source->feed, gives_sheets ? source->routes->sheets : source->routes->events,
                 source->name);
    if (source->format->read(source, error))
        tl_source_end(source, error);
    tl_faults_free(&source->faults);
    tl_buffer_free(&source->tags);
    return tl_feed_close(&source->feed, error);
}

/* For a later stage, empty input is a stream whose writer failed, unless it is a file by name. */
static tl_stage stage_of(tl_source *source) {
    bool is_empty = !tl_text_trim(tl_source_head(source)).size;
    bool is_named = source->path && source->input && tl_input_is_file(source->input);
    bool is_first = source->routes->copy || (is_named && !source->settings->partial);
    return !source->input || (is_empty && is_first) ? TL_STAGE_RAW : tl_stage_of(source->input);
}

bool tl_parse_source(tl_source *source, tl_error *error) {
    tl_stage stage = stage_of(source);
    /* Piped lines need no decoding, so a reading thread would only copy them. */
    if (source->input && (stage == TL_STAGE_RAW || tl_input_is_file(source->input)) &&
        tl_may_use_threads(source->settings->threads))
        tl_input_read_ahead(source->input);
    if (stage != TL_STAGE_RAW)
        return read_stream(source, stage, error);
    tl_claim best = tl_claim_format(source);
    if (best != TL_CLAIM_SURE && tl_text_starts(tl_source_head(source), "PK\x03\x04"))
        return tl_unzip_traces(source, tl_parse_source, error);
    if (best == TL_CLAIM_NONE || (best != TL_CLAIM_SURE && source->input &&
                                  tl_is_unsupported_format(tl_source_head(source))))
        return tl_fail_unknown_format(source, tl_source_head(source), error);
    return read_format(source, error);
}

static bool fail_no_kind(tl_text name, tl_error *error) {
    tl_buffer kinds = {0};
    for (tl_kind kind = 0; kind < TL_KIND_OTHER; kind++)
        tl_put_format(&kinds, "%s%s", kind ? ", " : "", tl_kind_name(kind));
    tl_fail_usage(error, "'%.*s' is no kind of event; the kinds are %s and %s", TL_BRIEF(name),
                  tl_buffer_string(&kinds), tl_kind_name(TL_KIND_OTHER));
    tl_buffer_free(&kinds);
    return false;
}

bool tl_choose_kinds(tl_words lists, unsigned *bits, tl_error *error) {
    TL_EACH(list, lists) {
        tl_text rest = tl_text_of(*list);
        for (tl_text name; tl_text_split(&rest, ',', &name);) {
            tl_kind kind = tl_kind_named(name);
            if (kind == TL_KIND_COUNT)
                return fail_no_kind(name, error);
            *bits |= 1U << kind;
        }
    }
    return true;
}

bool tl_parse_file(const char *path, size_t place, const tl_parse_settings *settings,
                   const tl_routes *routes, tl_error *error) {
    tl_source source = {settings, routes, .place = place};
    source.name = source.path = path && strcmp(path, "-") != 0 ? path : NULL;
    tl_input input = {0};
    if (!source.path || !tl_is_folder(path)) {
        if (!tl_input_open(&input, path, error))
            return false;
        source.input = &input;
        source.name = input.name;
        if (!tl_messages_are_diverted())
            tl_input_show_progress(&input);
    }
    tl_parse_source(&source, error);
    tl_input_close(&input);
    return !error->failed;
}

bool tl_find_traces(tl_words words, const tl_parse_settings *settings, tl_operands *files,
                    tl_error *error) {
    if (tl_expand_operands(words, files, error))
        tl_survey_job(files, settings->are_job);
    return !error->failed;
}

bool tl_parse_operand(const tl_operands *files, size_t place, tl_parse_settings settings,
                      const tl_routes *routes, tl_error *error) {
    if (settings.rank < 0)
        settings.rank = files->items[place].rank;
    return tl_parse_file(files->items[place].path, place, &settings, routes, error);
}

bool tl_parse(tl_words files, tl_parse_settings settings, tl_words only, const char *output_path,
              tl_error *error) {
    tl_output output = {0};
    tl_routes routes = {tl_printing_sink(&output), .sheets = tl_printing_sink(&output),
                        .copy = &output};
    tl_operands found = {0};
    if (tl_choose_kinds(only, &settings.only, error) &&
        tl_find_traces(files, &settings, &found, error) &&
        tl_output_open_events(&output, output_path, error))
        for (size_t place = 0; place < found.count && !error->failed; place++)
            tl_parse_operand(&found, place, settings, &routes, error);
    tl_operands_free(&found);
    return tl_output_close(&output, error);
}

bool tl_list_traces(tl_words files, const tl_parse_settings *settings, const char *output_path,
                    tl_error *error) {
    tl_output output = {0};
    tl_operands found = {0};
    if (tl_find_traces(files, settings, &found, error) &&
        tl_output_open(&output, output_path, error)) {
        TL_EACH(file, found) {
            if (file->rank >= 0 || file->states_rank)
                tl_put_integer(&output.buffer, file->rank >= 0 ? file->rank : file->own_rank);
            else
                tl_put_char(&output.buffer, '-');
            tl_put_char(&output.buffer, '\t');
            tl_put_escaped(&output.buffer, tl_text_of(file->path));
            tl_put_char(&output.buffer, '\n');
        }
    }
    tl_operands_free(&found);
    return tl_output_close(&output, error);
}
