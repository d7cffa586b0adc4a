#include "formats/source.h"

#include "base/process.h"
#include "formats/stranger.h"
#include "stream/upstream.h"

#define TL_FORMAT(name) extern const tl_format tl_format_##name;
#include "formats.def"
#undef TL_FORMAT

static const tl_format *const formats[] = {
#define TL_FORMAT(name) &tl_format_##name,
#include "formats.def"
#undef TL_FORMAT
};

/* N of the last "rankN", "rank_N", "rank-N", "rank[N" or "rank/N" in a path; or -1. */
static int64_t rank_in_path(tl_text path) {
    for (const char *word; (word = tl_text_find_last(path, "rank"));) {
        const char *digits = word + strlen("rank");
        digits += *digits && strchr("_-[/", *digits);
        int64_t rank = tl_value_integer((tl_text){digits, strspn(digits, "0123456789")}, -1);
        if (rank >= 0 &&
            (word == path.data || tl_lower(word[-1]) < 'a' || tl_lower(word[-1]) > 'z'))
            return rank;
        path = tl_text_between(path.data, word);
    }
    return -1;
}

static uint32_t settle_rank(const tl_source *source, int64_t stated_rank) {
    const int64_t candidates[] = {source->settings->rank, stated_rank,
                                  rank_in_path(tl_text_of(source->path)),
                                  tl_add(source->settings->default_rank, (int64_t)source->place)};
    for (size_t i = 0; i < TL_COUNT_OF(candidates); i++)
        if (candidates[i] >= 0 && candidates[i] < TL_ROOT)
            return (uint32_t)candidates[i];
    return 0;
}

bool tl_parse_kinds(tl_words names, unsigned *bits, tl_error *error) {
    TL_EACH(name, names) {
        tl_kind kind = tl_kind_named(tl_text_of(*name));
        if (kind == TL_KIND_COUNT)
            return tl_fail_usage(error,
                                 "'%s' is no kind of event; the kinds are op, py, api, kernel, "
                                 "memcpy, memset, range, gpurange, sync, mem and other",
                                 *name);
        *bits |= 1U << kind;
    }
    return true;
}

bool tl_source_wants(const tl_source *source, tl_kind kind) {
    const tl_parse_settings *settings = source->settings;
    if (settings->only)
        return settings->only >> kind & 1;
    return settings->raw ||
           (kind == TL_KIND_FRAME ? settings->frames : kind != TL_KIND_MEMORY || settings->memory);
}

void tl_source_begin(tl_source *source, int64_t stated_rank) {
    if (source->begun)
        return;
    source->begun = true;
    source->rank = settle_rank(source, stated_rank);
    tl_buffer *buffer = &source->output->buffer;
    tl_put_begin(buffer, source->rank);
    tl_put_fact(buffer, TL_FACT_META, source->rank);
    tl_put_tag_text(buffer, "file", tl_text_of(source->name));
    tl_put_tag(buffer, "format", tl_text_of(source->format->name));
    bool frames = tl_source_wants(source, TL_KIND_FRAME);
    bool memory = tl_source_wants(source, TL_KIND_MEMORY);
    if (!frames || !memory)
        tl_put_format(buffer, "\tleft_out=[%s%s%s]", frames ? "" : "\"frames\"",
                      frames || memory ? "" : ",", memory ? "" : "\"memory\"");
    tl_put_char(buffer, '\n');
}

static bool end_source(tl_source *source, tl_error *error) {
    tl_buffer *buffer = &source->output->buffer;
    const char *damage = source->input ? tl_input_damage(source->input) : NULL;
    if (source->input && !tl_input_check(source->input, error))
        return false;
    if (damage)
        tl_doubt(&source->doubts, TL_TRUST_TRUNCATED, 1, 0, "%s", damage);
    tl_source_begin(source, -1);
    bool doubted = false;
    for (tl_trust what = 0; what < TL_TRUST_COUNT; what++) {
        const tl_warning *warning = &source->doubts.warnings[what];
        if (warning->type)
            tl_warn(buffer, source->rank, tl_text_of(source->name), warning);
        doubted |= warning->type != NULL;
    }
    if (doubted && source->settings->strict)
        return tl_fail(error, "%s: the trace is damaged, which --strict forbids", source->name);
    if (source->next_uid) {
        tl_put_fact(buffer, TL_FACT_META, source->rank);
        tl_put_tag_integer(buffer, "next_uid", source->next_uid);
        tl_put_char(buffer, '\n');
    }
    tl_put_end(buffer);
    return tl_output_flush(source->output, error);
}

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

static tl_text head_of(tl_source *source) {
    return source->input ? tl_text_first(tl_input_peek(source->input, TL_HEAD_BYTES), TL_HEAD_BYTES)
                         : TL_ABSENT;
}

bool tl_parse_source(tl_source *source, tl_error *error) {
    if (tl_text_trim(head_of(source)).size && tl_stage_of(source->input) != TL_STAGE_RAW)
        return copy_stream(source, error);
    tl_claim best = TL_CLAIM_NONE;
    for (size_t i = 0; i < TL_COUNT_OF(formats) && best != TL_CLAIM_SURE; i++) {
        tl_claim claim = formats[i]->claim(source, head_of(source));
        if (claim > best) {
            best = claim;
            source->format = formats[i];
        }
    }
    if (best == TL_CLAIM_NONE ||
        (best != TL_CLAIM_SURE && source->input && tl_is_stranger(head_of(source))))
        return tl_refuse_stranger(source, head_of(source), error);
    bool ok = source->format->read(source, error) && end_source(source, error);
    tl_doubts_free(&source->doubts);
    return ok;
}

bool tl_parse_files(tl_words files, const tl_parse_settings *settings, tl_output *output,
                    tl_error *error) {
    int64_t threads = settings->threads ? settings->threads : tl_allowed_cpus();
    for (size_t place = 0; place < TL_MAX(files.count, 1) && !error->failed; place++) {
        const char *path = files.count ? files.items[place] : NULL;
        tl_source source = {settings, .name = path, .output = output, .place = place};
        source.path = path && strcmp(path, "-") != 0 ? path : NULL;
        tl_input input = {0};
        if (!source.path || !tl_is_folder(path)) {
            if (!tl_input_open(&input, path, error))
                break;
            source.input = &input;
            source.name = input.name;
            tl_input_show_progress(&input);
            if (threads > 1)
                tl_input_read_ahead(&input);
        }
        tl_parse_source(&source, error);
        tl_input_close(&input);
    }
    return !error->failed;
}
