#include "formats/source.h"

#include "formats/rank.h"

static uint32_t settle_rank(const tl_source *source, int64_t stated_rank) {
    const int64_t candidates[] = {source->settings->rank, stated_rank,
                                  tl_rank_in_path(source->path),
                                  tl_add(source->settings->default_rank, (int64_t)source->place)};
    for (size_t i = 0; i < TL_COUNT_OF(candidates); i++)
        if (candidates[i] >= 0 && candidates[i] < TL_ROOT)
            return (uint32_t)candidates[i];
    return 0;
}

tl_text tl_source_head(const tl_source *source) {
    return source->input ? tl_text_first(tl_input_peek(source->input, TL_HEAD_BYTES), TL_HEAD_BYTES)
                         : TL_ABSENT;
}

bool tl_source_wants(const tl_source *source, tl_kind kind) {
    const tl_parse_settings *settings = source->settings;
    if (settings->only)
        return settings->only >> kind & 1;
    return settings->raw ||
           (kind == TL_KIND_FRAME ? settings->frames : kind != TL_KIND_MEMORY || settings->memory);
}

bool tl_source_wants_only_gpu(const tl_source *source) {
    return source->settings->only && !(source->settings->only & ~(unsigned)TL_GPU_KINDS);
}

void tl_source_begin(tl_source *source, int64_t stated_rank) {
    if (source->begun)
        return;
    source->begun = true;
    source->rank = settle_rank(source, stated_rank);
    tl_put_begin(&source->feed.text.buffer, source->rank);
    tl_buffer *buffer = tl_source_begin_fact(source, TL_FACT_META);
    tl_put_tag_text(buffer, "file", tl_text_of(source->name));
    tl_put_tag(buffer, "format", tl_text_of(source->format->name));
    bool frames = tl_source_wants(source, TL_KIND_FRAME);
    bool memory = tl_source_wants(source, TL_KIND_MEMORY);
    if (!frames || !memory)
        tl_put_format(buffer, "\tleft_out=[%s%s%s]", frames ? "" : "\"frames\"",
                      frames || memory ? "" : ",", memory ? "" : "\"memory\"");
    tl_put_char(buffer, '\n');
}

tl_buffer *tl_source_begin_fact(tl_source *source, tl_fact_kind kind) {
    tl_put_fact(&source->feed.text.buffer, kind, source->rank);
    return &source->feed.text.buffer;
}

void tl_source_warn(tl_source *source, const tl_warning *warning) {
    tl_warn(&source->feed.text.buffer, source->rank, tl_text_of(source->name), warning);
}

bool tl_source_end(tl_source *source, tl_error *error) {
    tl_buffer *buffer = &source->feed.text.buffer;
    if (source->input && !tl_input_finish(source->input, error))
        return false;
    const char *damage = source->input ? tl_input_damage(source->input) : NULL;
    if (damage)
        tl_note_fault(&source->faults, TL_FAULT_TRUNCATED, 1, 0, "%s", damage);
    tl_source_begin(source, -1);
    bool is_damaged = false;
    for (tl_fault what = 0; what < TL_FAULT_COUNT; what++) {
        const tl_warning *warning = &source->faults.warnings[what];
        if (warning->type)
            tl_source_warn(source, warning);
        is_damaged |= warning->type != NULL;
    }
    if (is_damaged && source->settings->strict)
        return tl_fail(error, "%s: the trace is damaged, which --strict forbids", source->name);
    if (source->next_uid) {
        tl_put_tag_integer(tl_source_begin_fact(source, TL_FACT_META), "next_uid",
                           source->next_uid);
        tl_put_char(buffer, '\n');
    }
    tl_put_end(buffer);
    return true;
}
