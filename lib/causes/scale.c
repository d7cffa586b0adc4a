#include "causes/scale.h"

#include <math.h>

static bool fail_for_kind(const char *text, tl_text kind, tl_error *error) {
    tl_buffer kinds = {0};
    for (tl_label label = 0; label < TL_LABEL_COUNT; label++)
        if (label != TL_LABEL_WAIT)
            tl_put_format(&kinds, ", %s", tl_label_name(label));
    tl_fail_usage(error, "--scale %s: there is no kind '%.*s'; the kinds are host, sync%.*s", text,
                  TL_SPELL(kind), TL_SPELL(tl_buffer_text(&kinds)));
    tl_buffer_free(&kinds);
    return false;
}

/* A glob may hold both : and =. */
bool tl_scale_parse(const char *text, tl_scale *scale, tl_arena *arena, tl_error *error) {
    const char *colon = strchr(text, ':');
    const char *equals = strrchr(text, '=');
    if (!colon || !equals || equals <= colon + 1)
        return tl_fail_usage(error, "--scale %s: write KIND:GLOB=FACTOR, such as work:GEMM=0.5",
                             text);
    tl_text kind = tl_text_between(text, colon);
    *scale = (tl_scale){tl_label_named(kind),
                        tl_arena_copy(arena, tl_text_between(colon + 1, equals)).data};
    bool is_sync = tl_text_is(kind, "sync");
    if (scale->label == TL_LABEL_WAIT ||
        (scale->label == TL_LABEL_COUNT && !is_sync && !tl_text_is(kind, "host")))
        return fail_for_kind(text, kind, error);
    scale->label = is_sync ? TL_LABEL_WAIT : scale->label;
    char *end;
    scale->factor = strtod(equals + 1, &end);
    if (end == equals + 1 || *end || !isfinite(scale->factor) || signbit(scale->factor))
        return tl_fail_usage(error,
                             "--scale %s: the factor must be a number, 0 or more; 0.5 halves the "
                             "time, and 0 removes it",
                             text);
    return !is_sync || scale->factor == 0 ||
           tl_fail_usage(error, "--scale %s: a wait can only be removed, so the factor must be 0",
                         text);
}

size_t tl_scale_apply(tl_scaling *change, const tl_scale *scale, tl_labeller *labeller) {
    if (scale->label == TL_LABEL_COUNT)
        return tl_scale_host(change, scale->glob[strspn(scale->glob, "*")] ? scale->glob : NULL,
                             scale->factor);
    if (scale->label == TL_LABEL_WAIT)
        return tl_remove_waits(change, scale->glob);
    return tl_scale_events(change, labeller, scale->label, scale->glob, scale->factor);
}
