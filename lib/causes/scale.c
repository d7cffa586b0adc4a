#include "causes/scale.h"

#include <math.h>

#include "base/map.h"
#include "tree/names.h"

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

enum { UNTRIED, FITS, MISSES };

/* `verdicts` is by name, so that the glob is tried once on each. */
static bool node_fits(const tl_trace *trace, uint32_t node, const tl_scale *scale,
                      uint8_t *verdicts) {
    uint8_t *verdict = &verdicts[tl_node_at(trace, node)->name];
    if (*verdict == UNTRIED)
        *verdict = tl_name_fits(tl_node_name(trace, node), scale->glob) ? FITS : MISSES;
    return *verdict == FITS;
}

/* A call is chosen by its own name, or by that of any node above it. */
static size_t remove_waits(tl_scaling *change, const tl_scale *scale) {
    const tl_trace *trace = change->causes->account->trace;
    bool *chosen = TL_NEW(bool, trace->nodes.count);
    uint8_t *verdicts = TL_NEW(uint8_t, tl_strings_count(&trace->strings));
    size_t count = 0;
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        const tl_node *at = tl_node_at(trace, node);
        chosen[node] = (at->parent != TL_NONE && chosen[at->parent]) ||
                       node_fits(trace, node, scale, verdicts);
        count +=
            chosen[node] && at->kind == TL_KIND_API && tl_wait_kind_of(trace, node) != TL_WAIT_NONE;
    }
    tl_remove_waits(change, chosen);
    free(verdicts);
    free(chosen);
    return count;
}

static size_t scale_host(tl_scaling *change, const tl_scale *scale) {
    const tl_causes *causes = change->causes;
    const tl_trace *trace = causes->account->trace;
    if (!scale->glob[strspn(scale->glob, "*")]) {
        tl_scale_host(change, NULL, scale->factor);
        return causes->host_nodes.count / 2;
    }
    uint8_t *verdicts = TL_NEW(uint8_t, tl_strings_count(&trace->strings));
    bool *chosen = TL_NEW(bool, trace->nodes.count);
    size_t edges = 0;
    TL_EACH(node, causes->host_nodes) {
        chosen[*node] = node_fits(trace, *node, scale, verdicts);
        edges += chosen[*node];
    }
    tl_scale_host(change, chosen, scale->factor);
    free(verdicts);
    free(chosen);
    return edges / 2;
}

size_t tl_scale_apply(tl_scaling *change, const tl_scale *scale, tl_labeller *labeller) {
    if (scale->label == TL_LABEL_COUNT)
        return scale_host(change, scale);
    if (scale->label == TL_LABEL_WAIT)
        return remove_waits(change, scale);
    const tl_account *account = change->causes->account;
    tl_map fits_by_value = {0};
    size_t count = 0;
    for (uint32_t event = 0; event < account->trace->gpu.count; event++) {
        tl_id value = tl_label_of(labeller, scale->label, event);
        if (value == TL_NONE)
            continue;
        uint32_t fits = tl_map_get(&fits_by_value, value);
        if (fits == TL_NONE)
            tl_map_set(&fits_by_value, value,
                       fits = tl_text_matches(tl_string(&account->labels, value), scale->glob));
        if (fits)
            tl_scale_event(change, event, scale->factor);
        count += fits;
    }
    tl_map_free(&fits_by_value);
    return count;
}
