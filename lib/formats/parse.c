#include "formats/parse.h"

#include "base/process.h"
#include "formats/unknown.h"
#include "formats/unzip.h"
#include "stream/upstream.h"

#define TL_FORMAT(name) extern const tl_format tl_format_##name;
#include "formats.def"
#undef TL_FORMAT

static const tl_format *const formats[] = {
#define TL_FORMAT(name) &tl_format_##name,
#include "formats.def"
#undef TL_FORMAT
};

/* A stream needs no parsing, and its reader will check it. */
static bool copy_stream(tl_source *source, tl_error *error) {
    tl_input *input = source->input;
    do {
        tl_put(&source->output->buffer, tl_input_window(input));
        input->at = input->end;
    } while (tl_output_drain(source->output, error) && tl_input_more(input));
    const char *damage = tl_input_damage(input);
    return !error->failed && tl_input_check(input, error) &&
           (!damage || tl_fail(error, "%s: the stream is truncated: %s", source->name, damage));
}

bool tl_parse_source(tl_source *source, tl_error *error) {
    if (tl_text_trim(tl_source_head(source)).size && tl_stage_of(source->input) != TL_STAGE_RAW)
        return copy_stream(source, error);
    tl_claim best = TL_CLAIM_NONE;
    for (size_t i = 0; i < TL_COUNT_OF(formats) && best != TL_CLAIM_SURE; i++) {
        tl_claim claim = formats[i]->claim(source, tl_source_head(source));
        if (claim > best) {
            best = claim;
            source->format = formats[i];
        }
    }
    if (best != TL_CLAIM_SURE && tl_text_starts(tl_source_head(source), "PK\x03\x04"))
        return tl_unzip_traces(source, tl_parse_source, error);
    if (best == TL_CLAIM_NONE || (best != TL_CLAIM_SURE && source->input &&
                                  tl_is_unsupported_format(tl_source_head(source))))
        return tl_fail_unknown_format(source, tl_source_head(source), error);
    bool ok = source->format->read(source, error) && tl_source_end(source, error);
    tl_doubts_free(&source->doubts);
    return ok;
}

static bool fail_no_kind(const char *name, tl_error *error) {
    tl_buffer kinds = {0};
    for (tl_kind kind = 0; kind < TL_KIND_OTHER; kind++)
        tl_put_format(&kinds, "%s%s", kind ? ", " : "", tl_kind_name(kind));
    tl_fail_usage(error, "'%s' is no kind of event; the kinds are %s and %s", name,
                  tl_buffer_string(&kinds), tl_kind_name(TL_KIND_OTHER));
    tl_buffer_free(&kinds);
    return false;
}

static bool choose_kinds(tl_words names, unsigned *bits, tl_error *error) {
    TL_EACH(name, names) {
        tl_kind kind = tl_kind_named(tl_text_of(*name));
        if (kind == TL_KIND_COUNT)
            return fail_no_kind(*name, error);
        *bits |= 1U << kind;
    }
    return true;
}

static bool open_input(tl_source *source, tl_input *input, tl_error *error) {
    if (!tl_input_open(input, source->path, error))
        return false;
    source->input = input;
    source->name = input->name;
    tl_input_show_progress(input);
    if ((source->settings->threads ? source->settings->threads : tl_allowed_cpus()) > 1)
        tl_input_read_ahead(input);
    return true;
}

static void parse_file(tl_source source, const char *path, tl_error *error) {
    source.name = source.path = strcmp(path, "-") != 0 ? path : NULL;
    tl_input input = {0};
    if ((source.path && tl_is_folder(path)) || open_input(&source, &input, error))
        tl_parse_source(&source, error);
    tl_input_close(&input);
}

bool tl_parse(tl_words files, const tl_parse_settings *settings, tl_error *error) {
    tl_output output = {0};
    tl_source next = {settings, .output = &output};
    if (choose_kinds(settings->only, &next.only, error) &&
        tl_output_open(&output, settings->output, error))
        for (; next.place < TL_MAX(files.count, 1) && !error->failed; next.place++)
            parse_file(next, files.count ? files.items[next.place] : "-", error);
    return tl_output_close(&output, error);
}
