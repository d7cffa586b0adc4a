#include "formats/kineto/saved.h"

#include "formats/metadata.h"
#include "json/value.h"

static uint32_t rank_of(tl_source *source, tl_json saved) {
    int64_t rank = tl_json_integer(tl_json_member(saved, "rank"), -1);
    return rank >= 0 && rank < TL_ROOT && source->settings->rank < 0 ? (uint32_t)rank
                                                                     : source->rank;
}

static void restore_meta(tl_source *source, tl_json saved, tl_arena *arena) {
    tl_buffer *buffer = &source->feed.text.buffer;
    size_t start = buffer->size;
    tl_put_fact(buffer, TL_FACT_META, rank_of(source, saved));
    size_t bare = buffer->size;
    for (const char *const *key = TL_SAVED_NUMBERS; *key; key++)
        if (tl_json_integer(tl_json_member(saved, *key), 0) > 0)
            tl_put_tag_integer(buffer, *key, tl_json_integer(tl_json_member(saved, *key), 0));
    if (tl_text_is(tl_json_text(tl_json_member(saved, "count_unlinked"), arena), "true"))
        tl_put_tag(buffer, "count_unlinked", TL_TEXT("true"));
    if (buffer->size == bare)
        buffer->size = start;
    else
        tl_put_char(buffer, '\n');
}

/* Only what may pass as a device's properties is believed. */
static void restore_device(tl_source *source, tl_json saved) {
    tl_buffer screened = {0};
    tl_json_document document = {0};
    if (tl_put_harmless_member(&screened, TL_TEXT("deviceProperties"), tl_json_raw(saved))) {
        tl_buffer *buffer = &source->feed.text.buffer;
        tl_put_fact(buffer, TL_FACT_DEVICE, rank_of(source, saved));
        TL_JSON_EACH(member, tl_json_parse(&document, tl_buffer_text(&screened))) {
            tl_put_foreign_key(buffer, tl_json_key(member));
            tl_put(buffer, tl_json_raw(member));
        }
        tl_put_char(buffer, '\n');
    }
    tl_json_free(&document);
    tl_buffer_free(&screened);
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
    bool are_devices = tl_text_is(key, TL_SAVED_DEVICES);
    if (!are_warnings && !are_devices && !tl_text_is(key, TL_SAVED_META))
        return false;
    tl_json_document document = {0};
    tl_arena arena = {0};
    tl_json facts = tl_json_parse(&document, value);
    TL_JSON_EACH(saved, facts) {
        if (are_warnings)
            restore_warning(source, saved, &arena);
        else if (are_devices)
            restore_device(source, saved);
        else
            restore_meta(source, saved, &arena);
    }
    tl_arena_free(&arena);
    tl_json_free(&document);
    return true;
}
