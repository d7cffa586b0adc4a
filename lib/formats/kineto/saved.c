#include "formats/kineto/saved.h"

#include "json/value.h"

static uint32_t rank_of(tl_source *source, tl_json saved) {
    int64_t rank = tl_json_integer(tl_json_member(saved, "rank"), -1);
    return rank >= 0 && rank < TL_ROOT && source->settings->rank < 0 ? (uint32_t)rank
                                                                     : source->rank;
}

static void restore_meta(tl_source *source, tl_json saved, tl_arena *arena) {
    tl_buffer *buffer = &source->feed.text.buffer;
    int64_t steps = tl_json_integer(tl_json_member(saved, "steps"), 0);
    bool count_unlinked =
        tl_text_is(tl_json_text(tl_json_member(saved, "count_unlinked"), arena), "true");
    if (steps <= 0 && !count_unlinked)
        return;
    tl_put_fact(buffer, TL_FACT_META, rank_of(source, saved));
    if (steps > 0)
        tl_put_tag_integer(buffer, "steps", steps);
    if (count_unlinked)
        tl_put_tag(buffer, "count_unlinked", TL_TEXT("true"));
    tl_put_char(buffer, '\n');
}

/* NULL if there is no such member. */
static const char *string_of(tl_json saved, const char *key, tl_arena *arena) {
    tl_text text = tl_json_text(tl_json_member(saved, key), arena);
    return text.data ? tl_arena_format(arena, "%.*s", TL_SPELL(text)).data : NULL;
}

static bool is_code(const char *code) {
    return code && *code && !code[strspn(code, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

/* The row of the table for damage that tl-parse finds; else TL_FAULT_COUNT. */
static tl_fault damage_named(const char *code) {
    for (tl_fault what = 0; what < TL_FAULT_NO_GPU; what++)
        if (strcmp(code, tl_fault_warnings[what].code) == 0)
            return what;
    return TL_FAULT_COUNT;
}

static void restore_warning(tl_source *source, tl_json saved, tl_arena *arena) {
    tl_warning_type type = {string_of(saved, "code", arena), string_of(saved, "cause", arena),
                            string_of(saved, "unit", arena), string_of(saved, "remedy", arena)};
    if (!is_code(type.code) || !type.cause || !type.remedy)
        return;
    tl_warning warning = {&type, TL_MAX(tl_json_integer(tl_json_member(saved, "count"), 1), 0),
                          .detail = tl_json_text(tl_json_member(saved, "detail"), arena)};
    if (!tl_parse_time(tl_json_raw(tl_json_member(saved, "time")), &warning.time_ns))
        warning.time_ns = 0;
    tl_fault damage = damage_named(type.code);
    if (damage != TL_FAULT_COUNT && source->settings->strict) {
        tl_note_fault(&source->faults, damage, 1, 0, "in the trace that this was made from");
        return;
    }
    /* Events with unusable times were copied as they were, so they have just been counted again. */
    if (damage == TL_FAULT_NO_TIMESTAMP || damage == TL_FAULT_BAD_DURATION)
        source->faults.warnings[damage] = (tl_warning){0};
    tl_warn(&source->feed.text.buffer, rank_of(source, saved), tl_text_of(source->name), &warning);
}

bool tl_kineto_restore_facts(tl_source *source, tl_text key, tl_text value) {
    bool are_warnings = tl_text_is(key, TL_SAVED_WARNINGS);
    if (!are_warnings && !tl_text_is(key, TL_SAVED_META))
        return false;
    tl_json_document document = {0};
    tl_arena arena = {0};
    tl_json facts = tl_json_parse(&document, value);
    TL_JSON_EACH(saved, facts) {
        if (are_warnings)
            restore_warning(source, saved, &arena);
        else
            restore_meta(source, saved, &arena);
    }
    tl_arena_free(&arena);
    tl_json_free(&document);
    return true;
}
