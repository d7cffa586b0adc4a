#include "stream/warning.h"

enum { LONGEST_DETAIL = 200 };

void tl_put_warning(tl_buffer *buffer, uint32_t rank, const tl_warning *warning) {
    const tl_warning_type *type = warning->type;
    tl_put_fact(buffer, TL_FACT_WARNING, rank);
    tl_put_tag(buffer, "code", tl_text_of(type->code));
    tl_put_tag_text(buffer, "cause", tl_text_of(type->cause));
    if (type->unit) {
        tl_put_tag_integer(buffer, "count", warning->count);
        tl_put_tag_text(buffer, "unit", tl_text_of(type->unit));
    }
    if (warning->time_ns)
        tl_put_tag_time(buffer, "time", warning->time_ns);
    if (warning->detail.size)
        tl_put_tag_text(buffer, "detail", tl_text_characters(warning->detail, LONGEST_DETAIL));
    tl_put_tag_text(buffer, "remedy", tl_text_of(type->remedy));
    tl_put_char(buffer, '\n');
}

void tl_put_warning_sentence(tl_buffer *buffer, tl_text tags) {
    tl_arena arena = {0};
    tl_text unit = tl_tag_text(tags, "unit", &arena);
    tl_text detail = tl_tag_text(tags, "detail", &arena);
    tl_text remedy = tl_tag_text(tags, "remedy", &arena);
    int64_t count = tl_tag_integer(tags, "count", 0);
    double time_us = tl_tag_double(tags, "time", 0);
    tl_put(buffer, tl_tag_text(tags, "cause", &arena));
    size_t bare_size = buffer->size;
    if (unit.size)
        tl_put_format(buffer, " (%lld %.*s%s", (long long)count, TL_SPELL(unit),
                      count == 1                 ? ""
                      : tl_text_ends(unit, "ch") ? "es"
                                                 : "s");
    if (time_us != 0)
        tl_put_format(buffer, "%s%.3f ms", buffer->size > bare_size ? ", " : " (", time_us / 1e3);
    if (detail.size)
        tl_put_format(buffer, "%s%.*s", buffer->size > bare_size ? "; " : " (", TL_SPELL(detail));
    if (buffer->size > bare_size)
        tl_put_char(buffer, ')');
    if (remedy.size)
        tl_put_format(buffer, "; %.*s", TL_SPELL(remedy));
    tl_arena_free(&arena);
}

/* Like standard error itself, this belongs to the process. */
static bool is_silent;

void tl_print_warnings(bool wanted) {
    is_silent = !wanted;
}

void tl_warn(tl_buffer *buffer, uint32_t rank, tl_text file, const tl_warning *warning) {
    size_t start = buffer->size;
    tl_put_warning(buffer, rank, warning);
    if (is_silent)
        return;
    tl_buffer sentence = {0};
    tl_put_warning_sentence(&sentence, (tl_text){buffer->data + start, buffer->size - start - 1});
    tl_message("%.*s%swarning: %s", TL_SPELL(file), file.size ? ": " : "",
               tl_buffer_string(&sentence));
    tl_buffer_free(&sentence);
}
